use std::io::{BufRead, BufReader};

use crate::{Folder, assert_holds};

const SMALL: &str = "--device cpu --steps 3 --set embedding_size=8 --set encoder_size=8 \
    --set decoder_size=16 --set max_target_tokens=30 --set beam=2 --test-samples 10 \
    --validation-samples 10";

#[test]
fn quickstart_runs_on_a_folder_and_resumes() {
    let folder = Folder::new();
    folder.write_corpus();
    let run = format!("study run quickstart --corpus corpus --out run {SMALL}");
    assert!(folder.succeeds(&run).contains("3 of 3 rows are done"));

    let json = folder.json(&format!("{run} --repr ast1"));
    assert_eq!((&json["reused"], &json["failed"]), (&3.into(), &0.into()));
    let added = &json["rows"][3];
    assert_eq!(added["source"], "AST1");
    let (model, data) = (&added["folder"], &added["data"]["folder"]);
    let [model, data] = [model, data].map(|path| path.as_str().unwrap());
    let scored = folder.json(&format!("eval run/{data} --model {model}/model --limit 10"));
    for system in ["system", "names_only"] {
        let [ours, theirs] =
            [&scored, &added["test"]].map(|report| &report["groups"][0][system]["top_1"]);
        assert!(ours["value"].is_number() && ours["value"] == theirs["value"]);
    }
}

#[test]
fn a_killed_study_keeps_its_finished_rows() {
    let folder = Folder::new();
    let rows = "rows = [{ name = 'short' }, { name = 'endless', steps = 1000000000 }]";
    folder.write("two.toml", rows);
    let run = format!("study run two.toml --data @data --bug swapped-operands --out run {SMALL}");
    let mut child = folder.spawn(&run);
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    let has_finished = notes.any(|line| line.unwrap().contains("short/0 is done"));
    child.kill().unwrap();
    assert!(has_finished && !child.wait().unwrap().success());

    folder.write("two.toml", rows.replace("1000000000", "2"));
    let json = folder.json(&run);
    assert_eq!((&json["reused"], &json["failed"]), (&1.into(), &0.into()));
}

#[test]
fn a_failed_row_is_an_error_once_the_others_are_done() {
    let folder = Folder::new();
    let rows = "rows = [{ name = 'bad', max_target_tokens = 1 }, { name = 'good' }]";
    folder.write("two.toml", rows);
    let run = format!("study run two.toml --data @data --bug swapped-operands --out run {SMALL}");
    let (stdout, stderr) = folder.exits(2, &run);
    assert_holds(&stdout, &["swapped-operands/good/0"]);
    assert!(stderr.contains("bad/0 failed") && stderr.contains("1 of 2 rows failed"));
    folder.fails(&format!("{run} --set protocol=paper"), &["data set's"]);
}

#[test]
fn plan_and_slurm_train_nothing() {
    let folder = Folder::new();
    folder.write_corpus();
    let options = format!("paper --corpus corpus --bug wrong-operator --out run {SMALL}");
    let plan = folder.json(&format!("study plan {options} --repeat E1"));
    assert_eq!(plan["rows"].as_array().unwrap().len(), 15 + 2);
    assert!(plan["seconds"].is_number() && !folder.path("run").exists());

    assert_eq!(folder.json(&format!("study slurm {options}"))["rows"], 15);
    let job = folder.read("run/slurm/stage-1-1.sbatch");
    assert_holds(&job, &[" study run --device cpu "]);
    assert!(!folder.path("run/rows").exists());
    folder.fails("study run paper --out run2", &["needs a corpus"]);
    folder.fails("study plan papers", &["papers", "hyperparameters"]);
}

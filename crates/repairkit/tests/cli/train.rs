//! `train`.

use std::fs;

use crate::{Folder, TINY, TINY_ANY, assert_holds};

#[test]
fn a_run_reports_its_figures_and_leaves_only_the_model() {
    let folder = Folder::new();
    let train = format!("train @data --repr wt2 --target-repr tf1 --steps 5 {TINY} --format json");
    let (stdout, stderr) = folder.exits(0, &format!("{train} --out full/"));
    let report: serde_json::Value = stdout.parse().unwrap();
    assert_eq!([&report["steps"], &report["pairs"]], [5, 400]);
    for key in ["seconds_per_step", "loss"] {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
    assert_holds(&stderr, &["device: cpu"]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);

    folder.succeeds(&format!("{train} --out half --half"));
    assert!(folder.weights("half").len() < folder.weights("full").len() * 6 / 10);
}

#[test]
fn a_model_of_edits_is_calibrated_unless_that_is_turned_off() {
    let folder = Folder::new();
    let train = format!(
        "train @data --repr CONTEXT --steps 150 --out edits {TINY} --set shared_vocabulary=false"
    );
    let report = folder.json(&train);
    let calibration = &report["calibration"];
    assert!((0.0..1.0).contains(&report["threshold"].as_f64().unwrap()));
    assert_eq!(calibration["warnings"], 0);
    assert_eq!(calibration["repaired"]["swapped-arguments"], 1.0);
    let names =
        ["arguments", "operands", "operator"].map(|name| &calibration["bugs"][name]["name"]);
    assert_eq!(
        names,
        ["swapped-arguments", "swapped-operands", "wrong-operator"]
    );

    let bare = folder.json(&format!("{train} --calibration-sites 0"));
    assert!(bare["calibration"].is_null() && bare["threshold"].is_null());
}

#[test]
fn a_model_is_calibrated_on_the_real_bugs_that_it_is_given() {
    let folder = Folder::new();
    for n in 0..20 {
        let [before, after] = ["before", "after"].map(|side| format!("pairs/{n}/{side}/a.js"));
        folder.write(&before, format!("poll(100, t{n});\n"));
        folder.write(&after, format!("poll(t{n}, 100);\n"));
    }
    folder.succeeds("dataset pairs pairs --language javascript --out lines");
    folder.succeeds("dataset sites lines --out real");
    folder.fails(
        "dataset sites @data --out other",
        &["holds no fixes of lines"],
    );
    let train = "train @data --corpus @corpus --from @model --steps 1 --device cpu --out model";
    let report = folder.json(&format!(
        "{train} --with real --corpus pairs --calibrate-on real"
    ));
    assert_eq!(
        report["calibration"]["repaired"]["swapped-arguments/real"],
        1.0
    );
}

#[test]
fn a_weight_repeats_the_buggy_samples_of_its_bug() {
    let pairs = |weights: &str| {
        let train = format!("train @data --bug wrong-operator --steps 1 --out model {TINY}");
        let report = Folder::new().json(&format!("{train} --calibration-sites 0 {weights}"));
        report["pairs"].as_u64().unwrap()
    };
    let plain = pairs("");
    assert_eq!(pairs("--weight Wrong-Operator=3"), 2 * plain);
    let only_uniform = pairs("--weight wrong-operator=0 --weight wrong-operator/uniform=1");
    assert!(plain / 2 < only_uniform && only_uniform < plain);
}

#[test]
fn training_goes_on_from_a_model_of_the_same_shape() {
    let folder = Folder::new();
    let further = "train @data --from @model --steps 1 --device cpu --out further";
    let fresh = folder.json(&format!("train @data --steps 1 --out fresh {TINY}"));
    assert!(
        folder.json(further)["loss"].as_f64().unwrap() < fresh["loss"].as_f64().unwrap() / 10.0
    );
    folder.fails(
        &format!("{further} --set decoder_size=8"),
        &["only training settings"],
    );
}

#[test]
fn a_transformer_trains_resumes_and_fixes() {
    let folder = Folder::new();
    let train = format!(
        "train @data --preset transformer --bug swapped-arguments {TINY_ANY} --set decay=none --keep-checkpoint"
    );
    folder.succeeds(&format!("{train} --steps 80 --out whole"));
    folder.succeeds(&format!("{train} --steps 40 --out parts"));
    let (_, stderr) = folder.exits(0, &format!("{train} --steps 80 --out parts"));
    assert_holds(&stderr, &["checkpoint at step 40"]);
    assert!(folder.weights("whole") == folder.weights("parts"));

    folder.write("app.js", "poll(100, a7);\n");
    let patch = folder.succeeds("fix app.js --model parts");
    assert_holds(&patch, &["+poll(a7, 100);"]);
    folder.fails(&format!("{train} --set heads=3 --out odd"), &["`heads`"]);
}

#[test]
fn each_embedding_method_gives_another_start() {
    let folder = Folder::new();
    let start = |option| {
        folder.succeeds(&format!(
            "train @data --steps 1 --limit 200 --out model {TINY} {option}"
        ));
        folder.weights("model")
    };
    let [random, cbow, again, glove] = [
        "",
        "--embeddings cbow",
        "--embeddings CBOW",
        "--embeddings glove",
    ]
    .map(start);
    assert!(cbow == again && cbow != random && cbow != glove);
}

#[test]
fn a_file_of_vectors_must_hold_the_tokens_that_the_model_reads() {
    let folder = Folder::new();
    folder.succeeds("embed @data --repr CONTEXT --dimensions 16 --epochs 1 --out factors.txt");
    assert!(!folder.read("factors.txt").contains('￨'));
    let train = format!("train @data --repr CONTEXT --steps 1 --out model {TINY} --embeddings");
    folder.succeeds(&format!("{train} factors.txt"));
    folder.write("other.txt", "1 2\nelsewhere 0.5 0.5\n");
    folder.fails(&format!("{train} other.txt"), &["none of the model's"]);
}

#[test]
fn bad_settings_and_destinations_are_refused() {
    let folder = Folder::new();
    folder.write("taken/notes.txt", "mine");
    for (options, parts) in [
        ("--set dropuot=0", &["`dropuot`", "dropout"][..]),
        ("--set dropout", &["NAME=VALUE"]),
        ("--preset large", &["`large`", "sequencer"]),
        (
            "--repr FS1",
            &["FS1 does not apply to a binary expression", "WT1"],
        ),
        ("--bug typo", &["`typo`", "swapped-operands"]),
        ("--set initial_forget_bias=1e39", &["`initial_forget_bias`"]),
        ("--steps 0", &["`steps`"]),
        ("--weight swap=2", &["`swap`", "wrong-operator/uniform"]),
        ("--weight swapped-operands", &["BUG=N"]),
        ("--lines-per-warning 0", &["at least 1"]),
    ] {
        let train = format!("train @data --device cpu --out model {options}");
        folder.fails(&train, parts);
    }
    folder.fails(
        "train @data --device cpu --out taken",
        &["taken", "other than a model"],
    );
    folder.fails(
        "train taken --device cpu --out model",
        &["taken", "not a data set"],
    );
    assert_eq!(folder.read("taken/notes.txt"), "mine");
    assert!(!folder.path("model").exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_a_checkpoint_that_resumes_exactly() {
    use std::io::{BufRead, BufReader};
    use std::process::Command;

    let folder = Folder::new();
    let train =
        format!("train @data {TINY} --set decay=none --set validate_every=3 --validation-pairs 8");
    let mut child = folder.spawn(&format!(
        "{train} --steps 1000000 --out model --format json"
    ));
    let mut notes = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(notes.any(|line| line.starts_with("step 3 ")));
    let signal = format!("kill -INT {}", child.id());
    let sent = Command::new("sh").args(["-c", &signal]).status();
    assert!(sent.unwrap().success());
    assert!(notes.any(|line| line.contains("saved model.checkpoint")));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(!folder.path("model").exists());

    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let stopped = report["steps"].as_u64().unwrap();
    let train = format!("{train} --steps {}", stopped + 10);
    for (other, cause) in [("--seed 1", "`seed`"), ("--limit 300", "training data")] {
        let resume = format!("{train} --out model {other}");
        folder.fails(&resume, &["cannot resume", cause]);
    }
    folder.fails(
        &format!("train @data {TINY} --steps 2 --out model"),
        &["past the limit of 2"],
    );
    let (_, stderr) = folder.exits(0, &format!("{train} --out model"));
    assert_holds(&stderr, &[&format!("checkpoint at step {stopped}")]);
    folder.succeeds(&format!("{train} --out unbroken"));
    assert!(folder.weights("model") == folder.weights("unbroken"));
}

#[test]
fn a_run_that_is_killed_while_saving_resumes_exactly() {
    let folder = Folder::new();
    let train = format!("train @data {TINY} --set decay=none --validation-pairs 8");
    let is_saving = || folder.path(".model.checkpoint.staged").exists();
    // A save that is left half done shows that the kill came in time.
    while !is_saving() {
        let endless = format!("{train} --steps 1000000 --set checkpoint_every=1 --out model");
        let mut command = folder.command(&endless);
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while !(folder.path("model.checkpoint").exists() && is_saving()) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }

    let (_, stderr) = folder.exits(0, &format!("{train} --steps 300 --out model"));
    assert_holds(&stderr, &["checkpoint at step"]);
    folder.succeeds(&format!("{train} --steps 300 --out unbroken"));
    assert!(folder.weights("model") == folder.weights("unbroken"));
}

#[test]
fn a_second_run_with_the_same_out_is_refused_at_its_start() {
    let folder = Folder::new();
    let train = format!("train @data --steps 10000000 --out model {TINY} --set checkpoint_every=1");
    let mut first = folder.spawn(&train);
    while !folder.path("model.checkpoint").exists() {
        assert_eq!(first.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let second = folder
        .command(&format!("train @data --steps 1 --out model {TINY}"))
        .output();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(String::from_utf8_lossy(&second.unwrap().stderr).contains("another process"));
    assert!(!folder.path("model").exists());
}

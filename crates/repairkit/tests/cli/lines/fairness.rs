//! Every system is searched equally wide, by whichever route it answers.

use repairkit::cli::Toolkit;
use repairkit::corpus::{Dataset, ReadOptions, Split};
use repairkit::propose::{Candidate, Error, Proposer, Request};
use repairkit::repair::{Repairer, Samples};
use repairkit::score::Prediction;
use repairkit::seq2seq::Device;
use repairkit::study::{RowSpec, Runner, Study};
use serde_json::{Value, json};

use super::{LINES, column};
use crate::{Folder, TINY};

/// Answers from `TOP.jsonl`, where `TOP` is the number of candidates that it is asked for.
const REPLAY: &str = r#"
while read -r request; do
  id=$(printf '%s' "$request" | sed 's/.*"id":"\([^"]*\)".*/\1/')
  top=$(printf '%s' "$request" | sed 's/.*"top":\([0-9]*\).*/\1/')
  grep -F "\"id\":\"$id\"" "$top.jsonl" || exit 1
done
"#;

/// A model that shows only what any proposer has.
struct Wrapped(Repairer);

impl Proposer for Wrapped {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        self.0.propose(request)
    }
}

fn wrapped(folder: &Folder) -> Wrapped {
    let (toolkit, device) = (Toolkit::builtin(), Device::cpu());
    let model = toolkit.catalog().repairer(&folder.path("model"), &device);
    Wrapped(model.unwrap())
}

#[test]
fn a_model_ties_with_itself_by_every_route() {
    // With so little training, the first candidates include some that the filter drops.
    for flags in ["", "--rules 1"] {
        let (folder, toolkit) = (Folder::new(), Toolkit::builtin());
        let data = format!("{}/data", *LINES);
        folder.succeeds(&format!(
            "train {data} --steps 40 --out model {TINY} --set min_count=15 \
             --set max_target_tokens=10 --set beam=25 {flags}"
        ));
        let (opened, model) = (Dataset::open(folder.path(&data)).unwrap(), wrapped(&folder));
        let mut answers = String::new();
        for split in Split::ALL {
            let all = ReadOptions::default();
            let samples = Samples::new(&opened, split, &all, &toolkit.front_ends).unwrap();
            let answer = |sample| {
                let answer = Prediction::from_proposer(&model, &sample, samples.front_end(), 18)?;
                answers += &format!("{}\n", json!(answer));
                Ok(())
            };
            samples.stream(Clone::clone, answer).unwrap();
        }
        folder.write("18.jsonl", answers);
        folder.write("replay.sh", REPLAY);

        let ranks = |system: &str, out: &str| {
            let eval =
                format!("eval {data} --split train --beam 3 --device cpu {system} --out {out}");
            let report = folder.json(&eval);
            assert_eq!(report["width"], 18);
            let judged = folder.read_json_lines(out).into();
            (column(&judged, "rank"), report["all"].clone())
        };
        let (native, all) = ranks("--model model", "native.jsonl");
        let hits = |kind: &str| all[kind]["3"]["count"].as_u64().unwrap();
        assert!(hits("filtered") > hits("unfiltered"), "{all}");
        for system in [
            "--model exec:sh~replay.sh",
            "--predictions 18.jsonl",
            "--predictions native.jsonl",
        ] {
            assert_eq!(ranks(system, "other.jsonl").0, native, "{system} {flags}");
        }

        let mut runner = Runner::new(toolkit.front_ends.clone(), Device::cpu());
        let model = std::sync::Arc::new(model);
        let open = move |_: &str, _: &_| Ok(Box::new(model.clone()) as _);
        runner.proposers.register("wrapped", open).unwrap();
        let program = format!("exec:cd '{}' && sh replay.sh", folder.path("").display());
        let mut study = Study::new("routes");
        study.set("beam", 3).data = Some(folder.path(&data));
        for name in [folder.path("model").to_str().unwrap(), "wrapped", &program] {
            study.rows.push(RowSpec::default().with("model", name));
        }
        let run = runner.run(&study, folder.path("run"), |_| {}).unwrap();
        let verdicts = Vec::from_iter(run.rows.iter().map(|row| row.verdicts().unwrap()));
        assert!(verdicts[0].iter().any(|verdict| verdict.rank.is_some()));
        assert_eq!([&verdicts[1], &verdicts[2]], [&verdicts[0]; 2]);
    }
}

#[test]
fn candidates_past_the_width_are_not_judged() {
    let folder = Folder::new();
    folder.write("p/A.java", "class A { Object f() {\nreturn x < y;\n} }\n");
    let row = json!({
        "id": "Dataset4/2", "project": "p", "file": "A.java", "line": 2,
        "test": "grep -F '<=' A.java", "fix": "return x <= y;",
    });
    folder.write("rows.jsonl", row.to_string());
    folder.write("replay.sh", REPLAY);
    for (broken, hits) in [(5, 1), (6, 0)] {
        let mut candidates = vec![Candidate::new("return x =< y;"); broken];
        candidates.push(Candidate::new("return x <= y;"));
        let answer = Prediction::from_text("Dataset4/2", candidates);
        folder.write_json_lines("6.jsonl", [json!(answer)]);
        let eval = format!("eval {}/data --predictions 6.jsonl --beam 1", *LINES);
        assert_eq!(folder.json(&eval)["all"]["filtered"]["1"]["count"], hits);
        assert!(folder.succeeds(&eval).contains("filtered from 6"));
        let benchmark = "benchmark rows.jsonl --model exec:sh~replay.sh --top 1 --out out";
        let report = folder.json(benchmark);
        assert_eq!([&report["width"], &report["bugs"]["identical"]], [6, hits]);
    }
}

#[test]
fn a_study_shows_the_plain_beam_and_adds_it_to_an_older_row_without_training() {
    let folder = Folder::new();
    folder.write("s.toml", "[[rows]]\nname = 'lstm'\nrepresentation = 'LINE'");
    let data = format!("{}/data", *LINES);
    let run = format!(
        "study run s.toml --data {data} --out run --steps 200 {TINY} --set min_count=15 \
         --set max_target_tokens=10"
    );
    let first = folder.json(&run);
    let row = first["rows"][0]["folder"].as_str().unwrap();
    let path = format!("{row}/row.json");
    let whole = folder.read_json(&path);
    let mut older = whole.clone();
    let test = &mut older["outcome"]["test"];
    test.as_object_mut().unwrap().remove("width");
    let group = test["groups"][0].as_object_mut().unwrap();
    group.remove("unfiltered");
    folder.write(&path, older.to_string());
    assert!(!folder.succeeds("study report --out run").contains("Plain"));

    assert!(folder.succeeds(&run).contains("plain beam"));
    // It has the first run's time, so it was not trained again.
    assert_eq!(folder.read_json(&path), whole);
    let shown = &folder.json("study report --out run")["tables"][0]["rows"][0];
    let evaluated = folder.json(&format!(
        "eval {data} --model {row}/model --beam 5 --device cpu"
    ));
    assert_eq!(shown["width"], 30);
    assert_eq!(
        shown["unfiltered_in_beam"],
        evaluated["all"]["unfiltered"]["5"]["share"]
    );
}

#[test]
fn the_right_tokens_miss_if_their_spacing_changes_a_string() {
    let folder = Folder::new();
    for n in 0..20 {
        for (side, added) in [("before", ""), ("after", "       <b>\n")] {
            let text = format!("const page{n} = `\n<a>\n{added}</a>`;\n");
            folder.write(
                &format!("pairs/{n}/{side}/a.js"),
                text.replace("<b>", &format!("<b{n}>")),
            );
        }
    }
    folder.succeeds("dataset pairs pairs --language javascript --max-lines 1 --out data");
    folder.succeeds("dataset export data --repr LINE --out text");
    let rows = folder.read_json_lines("text/train.jsonl");
    let answer = |row: &Value| json!({"id": row["id"], "candidates": [row["target"]]});
    folder.write_json_lines("theirs.jsonl", rows.iter().map(answer));
    let all = &folder.json("eval data --split train --predictions theirs.jsonl")["all"];
    assert!(all["tasks"].as_u64() > Some(10), "{all}");
    assert_eq!(all["filtered"]["1"]["count"], 0);
    assert_eq!(all["unfiltered"]["1"]["count"], 0);
}

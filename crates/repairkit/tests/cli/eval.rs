//! `eval`, and `dataset export` as another system's way in.

use serde_json::{Value, json};

use crate::{Folder, TINY, assert_holds, items};

const EVAL: &str = "eval @data --model @model --device cpu --resamples 20";

fn group<'a>(report: &'a Value, bug: &str, variant: Option<&str>) -> &'a Value {
    let mut groups = items(&report["groups"]);
    groups
        .find(|group| group["bug"] == bug && group["variant"] == json!(variant))
        .unwrap()
}

#[test]
fn strict_scores_stand_beside_the_baselines() {
    let report = Folder::new().json(EVAL);
    assert_eq!(report["samples"], 400);
    assert_eq!(report["compared_as"], "source");
    let groups = report["groups"].as_array().unwrap();
    let count = |subset: Value| {
        groups
            .iter()
            .filter(|group| group["subset"] == subset)
            .count()
    };
    let subsets = [
        json!(null),
        json!("two-argument calls"),
        json!("the paper's sites"),
    ];
    assert_eq!(subsets.map(count), [4, 1, 4]);

    for group in [
        group(&report, "swapped-arguments", None),
        group(&report, "wrong-operator", Some("confusable")),
    ] {
        let values = |name: &str| {
            ["system", "unchanged", "fixed_rule"]
                .map(|system| group[system][name]["value"].as_f64())
        };
        assert_eq!(values("top_1"), [1.0, 0.0, 1.0].map(Some));
        assert_eq!(values("false_alarms"), [0.0, 0.0, 1.0].map(Some));
        for name in ["auc", "recall_at_1_percent", "repair_at_1_percent"] {
            assert_eq!(values(name), [Some(1.0), None, None]);
        }
        let score = &group["system"]["top_1"];
        assert_eq!(score["interval"]["low"], 1.0);
        let signature = score["signature"].as_str().unwrap();
        assert_holds(signature, &["protocol:strict|target:WT1"]);
    }
}

#[test]
fn a_written_run_scores_the_same_when_read_back() {
    let folder = Folder::new();
    let ours = folder.json(&format!("{EVAL} --limit 100 --out run.jsonl"));
    assert_eq!(ours["samples"], 100);
    let mut again = folder.json("eval @data --predictions run.jsonl --limit 100 --resamples 20");
    // Only a file's candidates are counted so.
    again["undecodable"] = 0.into();
    assert_eq!(again, ours);
    assert_eq!(
        folder.json("eval @data --predictions run.jsonl --resamples 0")["missing"],
        300
    );

    folder.write("notes.txt", "mine");
    folder.fails(
        &format!("{EVAL} --out notes.txt"),
        &["notes.txt", "left as it is"],
    );
    folder.fails("eval @data --predictions notes.txt", &["notes.txt: line 1"]);
    folder.write("bare.jsonl", r#"{"id": "1", "candidates": []}"#);
    folder.fails("eval @data --predictions bare.jsonl", &["--repr"]);
    folder.fails(
        "eval @data --predictions run.jsonl --split train",
        &["none of its ids"],
    );
}

#[test]
fn another_system_is_scored_and_compared_through_an_export() {
    let folder = Folder::new();
    folder.succeeds("dataset export @data --repr TF1 --out text");
    // It gives the input back, and has the fix in second place.
    let samples = folder.read_json_lines("text/test.jsonl");
    let sources = folder.read("text/test.source.txt");
    let answer = |(row, source): (&Value, &str)| {
        let answer = json!({ "id": row["id"], "candidates": [source, row["target"]] });
        format!("{answer}\r\n")
    };
    let answers = samples.iter().zip(sources.lines()).map(answer);
    folder.write("theirs.jsonl", String::from_iter(answers));

    folder.succeeds(&format!("{EVAL} --out ours.jsonl"));
    let report = folder.json(
        "eval @data --predictions theirs.jsonl --repr tf1 --resamples 0 --compare ours.jsonl",
    );
    let scores = &group(&report, "swapped-arguments", None)["system"];
    for (name, value) in [
        ("top_1", 0.0),
        ("in_beam", 1.0),
        ("position", 2.0),
        ("first_change", 1.0),
        ("false_alarms", 0.0),
    ] {
        assert_eq!(scores[name]["value"], value, "{name}");
    }
    let first = &report["comparisons"][0];
    assert_eq!(first["measure"], "top_1");
    assert_eq!([&first["only_first"], &first["only_second"]], [0, 50]);
    assert!(first["p_value"].as_f64().unwrap() < 1e-10);
    folder.fails(
        &format!("{EVAL} --compare theirs.jsonl"),
        &["theirs.jsonl", "rank"],
    );
}

#[test]
fn tokens_that_hide_the_bug_pass_under_paper_and_miss_under_strict() {
    let folder = Folder::new();
    folder.write_corpus();
    for (protocol, expected) in [("paper", 1.0), ("strict", 0.0)] {
        folder.succeeds(&format!(
            "dataset mutate corpus --bug swapped-operands --protocol {protocol} --out data"
        ));
        folder.succeeds(&format!(
            "train data --repr AST4 --steps 40 --out {protocol} {TINY}"
        ));
        let report = folder.json(&format!(
            "eval data --model {protocol} --device cpu --resamples 0"
        ));
        assert_eq!(report["compared_as"], "tokens");
        assert_eq!(report["groups"][0]["system"]["in_beam"]["value"], expected);
        assert_eq!(report["groups"][0]["ceiling"], expected);
    }
    folder.fails(
        "eval data --model paper --device cpu",
        &["`paper`", "`strict`"],
    );
    folder.fails(
        "fix corpus/a/index.js --line 1 --model paper",
        &["`paper` protocol"],
    );
}

//! `eval`, and `dataset export` as another system's way in.

use serde_json::{Value, json};

use crate::{Folder, TINY};

const EVAL: &str = "eval @data --model @model --device cpu --resamples 20";

fn group<'a>(report: &'a Value, bug: &str, variant: Option<&str>) -> &'a Value {
    let mut groups = report["groups"].as_array().unwrap().iter();
    groups
        .find(|group| group["bug"] == bug && group["variant"] == json!(variant))
        .unwrap()
}

fn rows(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| line.parse().unwrap())
}

#[test]
fn strict_scores_stand_beside_the_baselines() {
    let report = Folder::new().json(EVAL);
    assert_eq!(
        (&report["samples"], &report["compared_as"]),
        (&json!(400), &json!("source"))
    );
    let groups = report["groups"].as_array().unwrap();
    let count = |subset: Value| groups.iter().filter(|it| it["subset"] == subset).count();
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
            ["system", "unchanged", "fixed_rule"].map(|it| group[it][name]["value"].as_f64())
        };
        assert_eq!(values("top_1"), [1.0, 0.0, 1.0].map(Some));
        assert_eq!(values("false_alarms"), [0.0, 0.0, 1.0].map(Some));
        for name in ["auc", "recall_at_1_percent", "repair_at_1_percent"] {
            assert_eq!(values(name), [Some(1.0), None, None]);
        }
        let score = &group["system"]["top_1"];
        assert_eq!(score["interval"]["low"], 1.0);
        assert!(
            score["signature"]
                .as_str()
                .unwrap()
                .contains("protocol:strict|target:WT1")
        );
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
    let (samples, sources) = (
        folder.read("text/test.jsonl"),
        folder.read("text/test.source.txt"),
    );
    let answer = |(row, source): (Value, &str)| {
        format!(
            "{}\r\n",
            json!({ "id": row["id"], "candidates": [source, row["target"]] })
        )
    };
    folder.write(
        "theirs.jsonl",
        rows(&samples)
            .zip(sources.lines())
            .map(answer)
            .collect::<String>(),
    );

    folder.succeeds(&format!("{EVAL} --out ours.jsonl"));
    let report = folder.json(
        "eval @data --predictions theirs.jsonl --repr tf1 --resamples 0 --compare ours.jsonl",
    );
    let scores = &group(&report, "swapped-arguments", None)["system"];
    let values = [
        "top_1",
        "in_beam",
        "position",
        "first_change",
        "false_alarms",
    ]
    .map(|name| &scores[name]["value"]);
    assert_eq!(
        values,
        [0.0, 1.0, 2.0, 1.0, 0.0].map(Value::from).each_ref()
    );
    let first = &report["comparisons"][0];
    assert_eq!(
        [
            &first["measure"],
            &first["only_first"],
            &first["only_second"]
        ],
        [json!("top_1"), json!(0), json!(50)].each_ref()
    );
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

use serde_json::{Value, json};

use super::{row, rows, with_run};
use crate::Folder;

/// The id and the suggestion of each question.
fn questions(folder: &Folder, options: &str) -> Vec<(String, String)> {
    folder.succeeds(&format!("study survey --out run {options}"));
    let between = |text: &str, start, end| {
        let (_, rest) = text.split_once(start).unwrap();
        rest.split(end).next().unwrap().to_owned()
    };
    let page = folder.read("run/survey.html");
    let fields = page.split("<fieldset>").skip(1);
    let question = |field| {
        let id = between(field, "name=\"", "\"");
        (id, between(field, "Suggestion</dt>", "</dd>"))
    };
    fields.map(question).collect()
}

fn answers(respondent: &str, scores: Value) -> Value {
    json!({ "format": "repairkit-answers", "version": 1, "respondent": respondent, "scores": scores })
}

#[test]
fn the_pool_has_each_sample_in_each_target_and_names_none() {
    let (folder, _) = with_run();
    let pool = questions(&folder, "--samples 2");
    // Three targets under one protocol, and two under the other.
    assert_eq!(pool.len(), 2 * (3 + 2));
    assert!(!folder.read("run/survey.html").contains("DB3"));
    assert_eq!(questions(&folder, "--samples 2"), pool);
    assert_ne!(questions(&folder, "--samples 2 --seed 1"), pool);
}

#[test]
fn answers_become_means_and_nothing_else_does() {
    let (folder, run) = with_run();
    let usefulness = |report: &Value| {
        let rows = ["paper", "strict"].map(|protocol| rows(report, "representations", protocol));
        let rows = rows.concat().into_iter();
        let rows = rows.filter(|row| row["usefulness"].is_number());
        let brief = |row: Value| json!([row["representation"], row["usefulness"], row["answers"]]);
        Value::from_iter(rows.map(brief))
    };
    let without = folder.json("study report --out run");
    assert_eq!(usefulness(&without), json!([]));
    assert_eq!(
        row(&without, "representations", "paper", "E15")["paper_usefulness"],
        3.7
    );

    let pool = questions(&folder, "");
    let (hint, _) = pool
        .iter()
        .find(|pair| pair.1.contains("ID unknown"))
        .unwrap();
    let first = answers("first", json!({ hint: 5 }));
    folder.write("back/first.json", first.to_string());
    folder.write("back/first (1).JSON", format!("\u{feff}{first:#}\r\n\r\n"));
    folder.write(
        "back/second.json",
        answers("second", json!({ hint: 2 })).to_string(),
    );
    folder.write("back/notes.txt", "not answers");
    let read = folder.json("study survey --out run --answers back");
    assert_eq!(
        json!([read["respondents"], read["usefulness"][0]["mean"]]),
        json!([2, 3.5])
    );
    let with = folder.json("study report --out run --answers back");
    assert_eq!(usefulness(&with), json!([["DB3", 3.5, 2]]));

    let later = || usefulness(&folder.json("study report --out run"));
    assert_eq!(later(), usefulness(&with));
    for row in &run.rows {
        let path = row.folder.join("examples.jsonl");
        let examples = std::fs::read_to_string(&path).unwrap();
        std::fs::write(path, examples.replace("unknown", "number")).unwrap();
    }
    assert_eq!(later(), json!([]));
}

#[test]
fn bad_answers_are_refused_by_file_and_cause() {
    let (folder, _) = with_run();
    let id = &questions(&folder, "")[0].0;
    folder.write("good.json", answers("first", json!({ id: 4 })).to_string());
    let mut newer = answers("second", json!({}));
    newer["version"] = 2.into();
    for (bad, cause) in [
        (answers("second", json!({ id: 6 })), "1, 2, 3, 4 or 5"),
        (answers("second", json!({ "7f": 1 })), "another run"),
        (
            answers("first", json!({ id: 1 })),
            "good.json are one respondent's",
        ),
        (newer, "format version 2"),
        (json!({ "name": "app" }), "not a file of answers"),
    ] {
        folder.write("bad.json", bad.to_string());
        folder.fails(
            "study survey --out run --answers good.json bad.json",
            &["bad.json", cause],
        );
    }
    folder.fails(
        "study survey --out run --answers run/rows",
        &["no .json file"],
    );
}

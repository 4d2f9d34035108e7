//! Parallel text: `dataset import`, `predict` and `score`.

use serde_json::json;

use crate::{Folder, TINY, assert_holds};

#[test]
fn parallel_text_is_imported_learned_predicted_and_scored() {
    let folder = Folder::new();
    let lines = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    folder.write(
        "src.txt",
        format!("\u{feff}{}\r\n", lines(|n| format!("x{n} = y{n}\r\n"))),
    );
    folder.write("tgt.txt", lines(|n| format!("y{n} = x{n}\n")));
    folder.succeeds("dataset import --source src.txt --target tgt.txt --out data");
    folder.succeeds(&format!("train data --steps 150 --out model {TINY}"));
    let report = folder.json("eval data --model model --device cpu");
    let top_1 = |system: &str| &report["groups"][0][system]["top_1"]["value"];
    assert_eq!([top_1("system"), top_1("unchanged")], [1.0, 0.0]);

    // More candidates than the beam of 5 is wide.
    folder.write("new.txt", "left = right\nup = down\n");
    let predictions = folder.succeeds("predict new.txt --model model --n-best 8 --device cpu");
    assert_eq!(
        predictions.lines().filter(|line| !line.is_empty()).count(),
        16
    );
    folder.write("predictions.txt", predictions);
    folder.write("references.txt", "right = left\ndown = up\n");
    let score =
        folder.json("score --references references.txt --predictions predictions.txt --n-best 8");
    assert_eq!(score["exact"], json!({ "1": 2, "5": 2, "8": 2 }));

    folder.write("app.js", "x = y;\n");
    folder.fails("fix app.js --model model", &["parallel text"]);
    folder.fails(
        "train data --repr WT1 --device cpu --out other",
        &["imported tokens"],
    );
    folder.fails(
        "dataset import --source src.txt --target new.txt --out other",
        &["200 lines", "new.txt has 2"],
    );
}

#[test]
fn score_counts_blank_lines_as_missing_candidates() {
    let folder = Folder::new();
    folder.write("references.txt", "a b c d\r\ne f g h\r\ni j\r\n\r\n");
    folder.write("predictions.txt", "\u{feff}a b c d\n\nx\ne f g h\n\n\n\n");
    let command = "score --references references.txt --predictions predictions.txt --n-best";
    let score = folder.json(&format!("{command} 2"));
    assert_eq!([&score["samples"], &score["position"]], [3.0, 1.5]);
    assert_eq!(score["exact"], json!({ "1": 1, "2": 2 }));
    // Precisions of 4/5, 1, 1 and 1, from 5 tokens for 10.
    let bleu = 100.0 * 0.8f64.powf(0.25) * (-1.0f64).exp();
    assert!((score["plain_bleu"].as_f64().unwrap() - bleu).abs() < 1e-9);
    folder.fails(&format!("{command} 3"), &["has 7 lines", "needs 9"]);
}

#[test]
fn a_blank_last_line_is_a_sample_if_the_other_file_has_one_there() {
    let folder = Folder::new();
    folder.write("references.txt", "a b\n\n");
    for (predictions, samples, exact) in [("a b\n\n", 2, 2), ("a b\nc\n", 2, 1), ("a b\n", 1, 1)] {
        folder.write("predictions.txt", predictions);
        let score = folder.json("score --references references.txt --predictions predictions.txt");
        assert_eq!([&score["samples"], &score["exact"]["1"]], [samples, exact]);
    }
    let predicted = folder.succeeds("predict references.txt --model @model --device cpu");
    assert_eq!(predicted.lines().count(), 2);
}

#[test]
fn a_study_runs_on_imported_text() {
    let folder = Folder::new();
    let lines = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    folder.write("src.txt", lines(|n| format!("x{n} = y{n}\n")));
    folder.write("tgt.txt", lines(|n| format!("y{n} = x{n}\n")));
    folder.succeeds("dataset import --source src.txt --target tgt.txt --out data");
    folder.write("s.toml", "[[rows]]\nvary.copy = [true, false]");
    let settings = format!("--data data --steps 150 {TINY}");
    let run = folder.json(&format!("study run s.toml {settings} --out run"));
    let top_1 = |row: usize| &run["rows"][row]["test"]["groups"][0]["system"]["top_1"]["value"];
    assert_eq!([top_1(0), top_1(1)], [1.0, 0.0]);
    assert_eq!(
        folder.json(&format!("study run s.toml {settings} --out run"))["reused"],
        2
    );

    let row = run["rows"][0]["folder"].as_str().unwrap();
    folder.write(
        "theirs.jsonl",
        folder.read(&format!("{row}/predictions.jsonl")),
    );
    let report = folder.succeeds("study report --out run --predictions theirs.jsonl");
    assert_holds(&report, &["theirs", "100.0"]);
    // Its three rows differ only in their representations.
    let run = folder.json(&format!("study run quickstart {settings} --out quick"));
    assert_eq!(run["rows"].as_array().unwrap().len(), 1);
}

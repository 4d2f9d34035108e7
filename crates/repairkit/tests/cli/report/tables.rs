use std::fs;

use repairkit::study::report::Report;
use repairkit::study::{Run, RunRow, Status};
use serde_json::{Value, json};

use super::{named, row, rows, with_run};
use crate::{assert_holds, items};

fn report(run: &Run) -> Value {
    json!(Report::of(run).unwrap())
}

fn predictions(row: &RunRow) -> String {
    fs::read_to_string(row.folder.join("predictions.jsonl")).unwrap()
}

/// Gives each seed of a row this accuracy, with as many of its first samples fixed.
fn pretend(run: &mut Run, name: &str, accuracies: &[f64]) {
    let seeds = run.rows.iter_mut().filter(|row| row.row.name == name);
    for (row, &accuracy) in seeds.zip(accuracies) {
        let mut verdicts = row.verdicts().unwrap();
        let fixed = (accuracy * verdicts.len() as f64) as usize;
        let mut text = String::new();
        for (index, verdict) in verdicts.iter_mut().enumerate() {
            verdict.rank = (index < fixed).then_some(1);
            text += &format!("{}\n", json!(verdict));
        }
        fs::write(row.folder.join("verdicts.jsonl"), text).unwrap();
        let Status::Done(results) = &mut row.status else {
            panic!("{:?}", row.status)
        };
        let scores = &mut results.test.groups[0].system;
        scores.get_mut("in_beam").unwrap().value = accuracy;
    }
}

#[test]
fn the_papers_figures_stand_only_beside_rows_like_its_own() {
    let report = report(&with_run().1);
    let papers = |name| row(&report, "scores", "paper", name)["paper_bleu"].as_f64();
    // DB3 is the paper's E5, whatever it is called here. The others copy, or have a narrow beam.
    let found = ["E1", "E15", "E2", "narrow"].map(papers);
    assert_eq!(found, [Some(18.1), Some(50.1), None, None]);
    for section in ["scores", "representations", "real-bugs"] {
        let rows = rows(&report, section, "strict");
        assert!(!rows.is_empty() && !json!(rows).to_string().contains("paper_"));
    }
}

#[test]
fn the_footnotes_go_wherever_the_papers_figures_do() {
    let (folder, _) = with_run();
    let text = folder.succeeds("study report --out run --section Real-Bugs");
    assert_holds(&text, &["(ab) 64.9"]);
    let files = ["report.html", "report.json", "report.tex", "real-bugs.csv"];
    let files = files.map(|name| folder.read(&format!("run/report/{name}")));
    for text in files.iter().chain([&text]) {
        assert_holds(text, &["NLTK", "22 of 37"]);
    }
    assert!(folder.read("run/report/scores.csv").contains("NLTK"));
}

#[test]
fn real_bugs_are_shown_with_their_interval() {
    let (_folder, run) = with_run();
    let real_bugs = run.rows[3].status.results().unwrap().real_bugs.as_ref();
    let interval = real_bugs.unwrap().groups[0].system["in_beam"].interval;
    let row = row(&report(&run), "real-bugs", "paper", "E15");
    assert_eq!(
        json!({"low": row["in_beam_low"], "high": row["in_beam_high"]}),
        json!(interval.unwrap())
    );
    assert_eq!(row["paper_accuracy"], 0.5946);
}

#[test]
fn baselines_are_rows_of_every_table_of_scores() {
    let report = report(&with_run().1);
    let baselines = |protocol| {
        let mut rows = rows(&report, "scores", protocol);
        rows.retain(|row| row["row"] == "baseline");
        rows
    };
    let paper = baselines("paper");
    let paper = paper
        .iter()
        .map(|row| json!([row["model"], row["in_beam"]]));
    let expected = json!([["input unchanged", 0.0], ["fixed rule", 1.0]]);
    assert_eq!(json!(paper.collect::<Vec<_>>()), expected);
    let strict = baselines("strict");
    let names_only = strict.iter().filter(|row| row["model"] == "names only");
    assert_eq!(names_only.filter(|row| row["auc"].is_number()).count(), 2);
}

#[test]
fn a_row_without_factors_is_the_control_of_the_others() {
    let (_folder, mut run) = with_run();
    let controls = |run: &Run| {
        let tests = ["E15", "narrow"].map(|name| row(&report(run), "paired", "paper", name));
        json!(tests.map(|test| json!([test["question"], test["against"]])))
    };
    assert_eq!(
        controls(&run),
        json!([["representation", "E1"], ["setting", "E1"]])
    );
    let base = run
        .rows
        .iter_mut()
        .find(|row| row.row.name == "E2")
        .unwrap();
    base.row.factors.clear();
    assert_eq!(
        controls(&run),
        json!([["representation", "E2"], ["setting", "E2"]])
    );
}

#[test]
fn a_difference_within_the_spread_of_seeds_is_a_tie() {
    let (_folder, mut run) = with_run();
    let mut outcome = |control: [f64; 3], ours: f64| {
        pretend(&mut run, "E1", &control);
        pretend(&mut run, "E15", &[ours]);
        let report = report(&run);
        let scores = row(&report, "scores", "paper", "E1");
        let test = row(&report, "paired", "paper", "E15");
        json!([
            scores["in_beam"],
            test["spread"],
            test["wins"],
            test["result"]
        ])
    };
    assert_eq!(
        outcome([0.0, 0.25, 0.5], 1.0),
        json!([0.25, 0.5, 20, "better"])
    );
    assert_eq!(outcome([0.0, 0.5, 1.0], 1.0), json!([0.5, 1.0, 20, "tie"]));
    assert_eq!(outcome([1.0; 3], 0.0), json!([1.0, 0.0, 0, "worse"]));
    // Five wins of five are not enough evidence.
    assert_eq!(outcome([0.0; 3], 0.25), json!([0.0, 0.0, 5, "tie"]));
}

#[test]
fn a_difference_that_the_thresholds_could_make_is_a_tie() {
    let (_folder, mut run) = with_run();
    let mut outcome = |margin: f64| {
        let rows = run.rows.iter_mut();
        for row in rows.filter(|row| ["words", "types"].contains(&&*row.row.name)) {
            let is_best = row.row.name == "types";
            let Status::Done(results) = &mut row.status else {
                panic!("{:?}", row.status)
            };
            results.test.groups.truncate(1);
            let group = &mut results.test.groups[0];
            let score = group.system.get_mut("repair_at_1_percent").unwrap();
            score.value = if is_best { 1.0 } else { 0.0 };
            let interval = score.interval.as_mut().unwrap();
            (interval.low, interval.high) = (score.value - margin, score.value + margin);
            let verdict = |n| {
                let (is_correct, rank) = (n >= 20, is_best.then_some(1));
                let verdict = json!({ "id": format!("{n}"), "variant": group.variant, "is_correct": is_correct,
                    "change_rank": rank, "suspicion": 20 - n });
                format!("{verdict}\n")
            };
            let verdicts: String = (0..40).map(verdict).collect();
            fs::write(row.folder.join("verdicts.jsonl"), verdicts).unwrap();
        }
        row(&report(&run), "paired", "strict", "types")["result"].clone()
    };
    assert_eq!([outcome(0.7), outcome(0.72)], ["better", "tie"]);
}

#[test]
fn another_system_with_a_rows_predictions_gets_that_rows_scores() {
    let (folder, run) = with_run();
    let text = predictions(named(&run, "words"));
    folder.write(
        "theirs.jsonl",
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
    );
    let report = folder.json("study report --out run --predictions theirs.jsonl --repr wt1");
    let [ours, theirs] = ["words", "theirs"].map(|name| row(&report, "scores", "strict", name));
    for score in ["repair_at_1_percent", "auc", "auc_low", "top_1", "ceiling"] {
        assert!(
            ours[score].is_number() && ours[score] == theirs[score],
            "{score}"
        );
    }
    let test = row(&report, "paired", "strict", "theirs");
    assert_eq!(
        json!([test["against"], test["wins"], test["losses"]]),
        json!(["words", 0, 0])
    );
}

#[test]
fn a_sample_without_a_prediction_is_a_miss() {
    let (folder, run) = with_run();
    let text = predictions(named(&run, "words"));
    let bug = &named(&run, "words").examples().unwrap()[0].id;
    let line = text.lines().find(|line| line.contains(bug)).unwrap();
    folder.write("one.jsonl", line);
    let report = folder.json("study report --out run --predictions one.jsonl --repr WT1");
    let note = "one has no prediction for 19 of the 20";
    assert_holds(&report.to_string(), &[note]);

    // The tests count the same bugs as the scores do, at 1% false alarms.
    let tables = items(&report["tables"]);
    let tables =
        tables.filter(|table| table["section"] == "paired" && table["protocol"] == "strict");
    let mut unequal = 0;
    for table in tables {
        let (bugs, _) = table["caption"].as_str().unwrap().split_once(' ').unwrap();
        for test in table["rows"].as_array().unwrap() {
            let [wins, losses, difference] =
                ["wins", "losses", "difference"].map(|key| test[key].as_f64().unwrap());
            assert!(
                (wins - losses - difference * bugs.parse::<f64>().unwrap()).abs() < 1e-9,
                "{test}"
            );
            unequal += usize::from(wins != losses);
        }
    }
    assert!(unequal > 0);
}

#[test]
fn bad_predictions_are_refused_by_cause() {
    let (folder, _) = with_run();
    let line = "{\"id\": \"7f\", \"candidates\": [\"a < b\"]}\n";
    let (twice, cut) = (line.repeat(2), format!("{line}{{"));
    for (text, more, parts) in [
        (line, "", &["theirs.jsonl", "names no representation"][..]),
        (line, "--repr WT9", &["WT9", "WT1"]),
        (line, "--repr WT1", &["theirs", "no id of a test sample"]),
        (&twice, "--repr WT1", &["two lines", "`7f`"]),
        (&cut, "--repr WT1", &["theirs.jsonl: line 2"]),
    ] {
        folder.write("theirs.jsonl", text);
        let report = format!("study report --out run --predictions theirs.jsonl {more}");
        folder.fails(&report, parts);
    }
    assert!(!folder.path("run/report").exists());
}

#[test]
fn an_unfinished_run_reports_what_it_has() {
    let (_folder, mut run) = with_run();
    let failed = r#"{"status": "failed", "error": "the loss is not finite"}"#;
    run.rows[0].status = serde_json::from_str(failed).unwrap();
    run.rows[3].status = Status::Pending;
    let text = Report::of(&run).unwrap().to_string();
    assert_holds(&text, &["7 of 9 models are finished"]);
    assert!(text.contains("wrong-operator/E1/0 failed: the loss is not finite"));
    assert_eq!(row(&report(&run), "scores", "paper", "E1")["seeds"], 2);

    (run.rows.iter_mut()).for_each(|row| row.status = Status::Pending);
    let page = Report::of(&run).unwrap().html().unwrap();
    assert!(page.contains("0 of 9 models") && !page.contains("<table"));
}

#[test]
fn the_arguments_of_the_run_name_it_and_others_are_refused() {
    let (folder, _) = with_run();
    folder.write("tiny.toml", super::STUDY);
    let plain = folder.succeeds("study report --out run");
    assert_eq!(folder.succeeds("study report tiny.toml --out run"), plain);
    folder.fails("study report strict --out run", &["`tiny`", "`strict`"]);
    folder.fails("study report --out .", &["not a run folder"]);
    folder.fails(
        "study report --out run --section all",
        &["all", "real-bugs"],
    );
}

#[test]
fn another_systems_row_stays_in_later_reports() {
    let (folder, run) = with_run();
    folder.write("theirs.v2.jsonl", predictions(named(&run, "words")));
    let first = folder.succeeds("study report --out run --predictions theirs.v2.jsonl --repr WT1");
    assert!(first.contains("theirs.v2"));
    fs::remove_file(folder.path("theirs.v2.jsonl")).unwrap();
    assert_eq!(folder.succeeds("study report --out run"), first);
    fs::remove_dir_all(folder.path("run/others/theirs.v2")).unwrap();
    assert!(!folder.succeeds("study report --out run").contains("theirs"));
}

//! `benchmark`.

use serde_json::{Value, json};

use super::toolchains::{LIMIT, LIMIT_TEST};
use super::{LINES, column};
use crate::Folder;
use crate::installed::has;

fn row(id: &str, build: &str, test: &str) -> Value {
    json!({
        "id": id, "project": "limit", "file": "Limit.java", "line": 3,
        "build": build, "test": test, "fix": "  return used<=most;",
    })
}

fn with_rows(rows: &[Value]) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("bugs/limit/Limit.java", LIMIT);
    folder.write("bugs/limit/LimitTest.java", LIMIT_TEST);
    let rows: String = rows.iter().map(|row| format!("{row}\r\n")).collect();
    folder.write("bugs/rows.jsonl", format!("\u{feff}{rows}\r\n"));
    let command = format!("benchmark bugs/rows.jsonl --model {}/model", *LINES);
    (folder, command)
}

fn counts(generated: u32, compilable: u32, plausible: u32, identical: u32) -> Value {
    json!({"generated": generated, "compilable": compilable, "plausible": plausible, "identical": identical})
}

#[test]
fn patches_are_counted_by_what_javac_and_java_say() {
    if !has("javac") {
        return;
    }
    let (folder, benchmark) = with_rows(&[row("limit", "javac *.java", "java -ea LimitTest")]);
    let benchmark = format!("{benchmark} --top 3 --out results");
    let report = folder.json(&benchmark);
    assert_eq!(report["patches"], counts(3, 2, 1, 1));
    assert_eq!(report["bugs"], counts(1, 1, 1, 1));
    assert_eq!(folder.read("bugs/limit/Limit.java"), LIMIT);

    let text = folder.succeeds(&benchmark);
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.ends_with("patches 3 2 1 1 bugs, of 1 1 1 1 1"),
        "{text}"
    );
}

#[test]
fn a_bad_row_loses_no_other_and_earns_no_plausible_patch() {
    let mut absent = row("absent", "true", "false");
    absent["file"] = "Absent.java".into();
    let (folder, benchmark) = with_rows(&[
        absent,
        row("unbuildable", "false", "false"),
        row("passing", "true", "true"),
        row("good", "true", "grep -F '<=' Limit.java"),
    ]);
    let (stdout, stderr) = folder.exits(0, &format!("{benchmark} --top 3 --out out --format json"));
    let report: Value = stdout.parse().unwrap();
    assert_eq!(report["bugs"], counts(3, 2, 1, 3));
    let already = column(&report["results"], "tests_already_pass");
    assert_eq!(already, json!([false, false, true, false]));
    assert!(stderr.contains("Absent.java") && stderr.contains("unbuildable: before any patch"));
}

#[test]
fn a_stopped_run_tries_only_the_patches_that_are_left() {
    let log = Folder::new();
    let [lines, stop] = ["lines.txt", "stop"].map(|name| log.path(name).display().to_string());
    // The second patch waits until the test has stopped the run.
    let waits =
        format!("grep -F '>' Limit.java && test ! -e '{stop}' && touch '{stop}' && sleep 60");
    let test = format!("grep -o 'used . most\\|<=' Limit.java >> '{lines}'; {waits}; false");
    let (folder, benchmark) = with_rows(&[row("limit", "true", &test)]);
    let benchmark = format!("{benchmark} --allow-write {}", log.path("").display());
    let three = format!("{benchmark} --top 3 --out out");
    let mut child = folder.command(&three).spawn().unwrap();
    while !log.path("stop").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    folder.fails(&three, &["out", "another process"]);
    let mut kill = std::process::Command::new("sh");
    kill.args(["-c", &format!("kill -INT {}", child.id())]);
    assert!(kill.status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));

    log.write("lines.txt", "");
    assert_eq!(folder.json(&three)["patches"], counts(3, 3, 0, 1));
    assert_eq!(log.read("lines.txt"), "used < most\nused > most\n<=\n");

    let saved = folder.read("out/results.json");
    let two = format!("{benchmark} --top 2 --out out");
    folder.fails(&two, &["`limit` was tried with another"]);
    assert_eq!(folder.read("out/results.json"), saved);
}

#[test]
fn bad_rows_and_folders_are_named() {
    let good = row("limit", "true", "false");
    let mut misspelt = good.clone();
    misspelt["biuld"] = "make".into();
    for (rows, out, parts) in [
        (vec![], "out", ["rows.jsonl", "lists no bug"]),
        (vec![misspelt], "out", ["line 1", "`biuld`"]),
        (vec![good.clone(); 2], "out", ["line 2", "the id `limit`"]),
        (vec![good], "bugs", ["bugs", "holds something other"]),
        (
            vec![row("a", "false", "false")],
            "out",
            ["`false`", "no bug could be tried"],
        ),
    ] {
        let (folder, benchmark) = with_rows(&rows);
        folder.fails(&format!("{benchmark} --top 1 --out {out}"), &parts);
    }
}

#[test]
fn verdicts_are_reached_again_under_another_time_limit_or_other_tests() {
    let (folder, benchmark) = with_rows(&[row("limit", "true", "sh test.sh")]);
    let benchmark = format!("{benchmark} --top 3 --out bugs/limit/out");
    folder.write("bugs/limit/test.sh", "grep -F '<=' Limit.java && sleep 3");
    let text = folder.succeeds(&format!("{benchmark} --timeout 1.5"));
    assert!(text.contains("1 patches ran out of time"), "{text}");
    let longer = format!("{benchmark} --timeout 60");
    assert_eq!(folder.json(&longer)["patches"], counts(3, 3, 1, 1));
    folder.write("bugs/limit/test.sh", "echo Failures: 1");
    assert_eq!(
        folder.json(&longer)["results"][0]["tests_already_pass"],
        true
    );
    let report = folder.json(&format!("{longer} --fail-on Failures"));
    assert_eq!(report["results"][0]["tests_already_pass"], false);
}

#[test]
fn verdicts_are_reached_again_when_a_hidden_ignored_or_installed_file_changes() {
    for name in [".testrc", "built/test.sh", "node_modules/runner/test.sh"] {
        let (folder, benchmark) = with_rows(&[row("limit", "true", &format!("sh {name}"))]);
        folder.write("bugs/limit/.ignore", "built");
        for (test, plausible) in [("false", 0), ("grep -F '<=' Limit.java", 1)] {
            folder.write(&format!("bugs/limit/{name}"), test);
            let report = folder.json(&format!("{benchmark} --top 3 --out out"));
            assert_eq!(report["patches"]["plausible"], plausible, "{name}");
        }
    }
}

/// The `value` at each `k`.
fn rates(report: &Value, criterion: &str) -> Value {
    let scores = report["pass_at_k"][criterion].as_object().unwrap();
    let rounded = |score: &Value| (score["value"].as_f64().unwrap() * 1e6).round() / 1e6;
    (scores.iter().map(|(k, score)| (k.clone(), rounded(score)))).collect()
}

#[test]
fn pass_at_k_is_counted_for_a_ranked_list_and_estimated_for_samples() {
    let (folder, with_model) = with_rows(&[
        row("limit", "true", "grep -E '<=|>=' Limit.java"),
        row("unanswered", "true", "false"),
    ]);
    let candidates = json!([
        "return used > most ;",
        "return used < most ;",
        "return <unk> ;",
        "return used <",
        "return most >= used ;",
        "return used > most ;",
        "return used <= most ;",
        "return used <= most ; // again",
    ]);
    folder.write_json_lines(
        "theirs.jsonl",
        [json!({"id": "limit", "candidates": candidates})],
    );
    let benchmark = "benchmark bugs/rows.jsonl --predictions theirs.jsonl --top 10";

    let ranked = folder.json(&format!("{benchmark} --out ranked"));
    assert_eq!(ranked["pass_at_k"]["estimator"], "ranked");
    assert_eq!(
        rates(&ranked, "plausible"),
        json!({"1": 0.0, "5": 0.5, "10": 0.5})
    );

    // Three of eight pass and two are the fix. The bug without an answer halves each chance.
    let sampled = format!("{benchmark} --independent --out sampled");
    let report = folder.json(&sampled);
    assert_eq!(
        column(&report["results"][0]["patches"], "samples"),
        json!([2, 1, 2])
    );
    assert_eq!(
        rates(&report, "plausible"),
        json!({"1": 0.1875, "5": 0.491071, "8": 0.5})
    );
    assert_eq!(
        rates(&report, "identical"),
        json!({"1": 0.125, "5": 0.446429, "8": 0.5})
    );
    let again = folder.json(&format!("{sampled} --assume-unchanged"));
    assert_eq!(again["pass_at_k"], report["pass_at_k"]);
    crate::assert_holds(
        &folder.succeeds(&sampled),
        &["unbiased estimator", "18.75%"],
    );

    folder.fails(
        &format!("{with_model} --independent --out beam"),
        &["ranked list"],
    );
}

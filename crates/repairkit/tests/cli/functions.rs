//! `repair` with a server or a program that rewrites whole functions.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::Folder;
use crate::mock::{Mock, replies};

const TEST: &str = "--test sh~check.sh";
const REPLY: &str =
    "```js\nfunction one() {\n  return 1;\n}\n```\n```js\nfunction two() {\n  return 2;\n}\n```";

/// Only a change to both files passes.
fn project() -> Folder {
    let folder = Folder::new();
    folder.write("p/a.js", "function one() {\n  return 0;\n}\n");
    folder.write("p/b.js", "function two() {\n  return 0;\n}\n");
    folder.write("p/check.sh", "grep -q 'return 1' a.js && grep -q 'return 2' b.js || { echo at a.js:2; echo at b.js:2; false; }");
    folder
}

#[test]
fn a_server_is_asked_several_times_at_once_and_its_patch_has_edits() {
    // The first call is never answered, so any answer shows that another ran beside it.
    let (mock, folder) = (
        Mock::new(|call| replies([REPLY]).filter(|_| call.index > 0)),
        project(),
    );
    let model = format!(
        "--model {} --model-name m --model-field reasoning_effort=low",
        mock.url
    );
    let report = folder.json(&format!("repair p {TEST} {model} --model-only --apply"));
    let edit =
        |path, new_line| json!({"path": path, "line": 2, "end_line": 2, "new_line": new_line});
    assert_eq!(
        report["patches"][0]["edits"],
        json!([edit("p/a.js", "  return 1;"), edit("p/b.js", "  return 2;")])
    );
    assert_eq!(
        report["patches"][0]["diff"]
            .as_str()
            .unwrap()
            .matches("+++ ")
            .count(),
        2
    );
    assert!(folder.read("p/b.js").contains("return 2"));
    assert!(
        report["requests"].as_u64() > Some(1) && report["tokens"].as_u64() > Some(300),
        "{report}"
    );

    let body = &mock.calls()[0].body;
    assert_eq!(body["reasoning_effort"], "low");
    let prompt = body["messages"][2]["content"].as_str().unwrap();
    for part in [
        "a.js, from line 1",
        "function two() {\n  return 0;\n}",
        "at b.js:2",
        "`` return 0; ``",
    ] {
        assert!(prompt.contains(part), "{prompt}");
    }
}

#[test]
fn a_search_keeps_to_its_tokens() {
    let has_feedback = std::sync::Arc::new(AtomicBool::new(false));
    let seen = has_feedback.clone();
    let mock = Mock::new(move |call| {
        seen.fetch_or(
            call.body["messages"][4]["content"]
                .to_string()
                .contains("fails"),
            Ordering::SeqCst,
        );
        replies([REPLY.replace("return 2", &format!("return -{}", call.index))])
    });
    let words = format!(
        "repair p {TEST} --model {} --model-name m --model-only --model-tokens 5000 --format json",
        mock.url
    );
    let (stdout, stderr) = project().exits(1, &words);
    let report: Value = stdout.parse().unwrap();
    assert!(
        stderr.contains("limit of 5000 tokens") && report["tokens"].as_u64() <= Some(5000),
        "{stderr}{report}"
    );
    assert_eq!(report["requests"], mock.calls().len());
    assert!(has_feedback.load(Ordering::SeqCst));
}

#[test]
fn a_program_can_ask_for_functions_in_a_benchmark() {
    let folder = project();
    let answer = json!({"id": "functions:1", "candidates": [{"text": REPLY}]});
    folder.write("answer.json", format!("{answer}\n"));
    let row = json!({"id": "a", "project": "p", "file": "a.js", "test": "sh check.sh", "fix": "return 1;"});
    folder.write("rows.jsonl", row.to_string());
    let report = folder.json(
        "benchmark rows.jsonl --model exec:functions:head~-n1~>request;cat~answer.json --out out",
    );
    assert_eq!(
        (&report["bugs"]["plausible"], &report["bugs"]["identical"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(report["results"][0]["search"]["usage"]["requests"], 1);
    let expected = json!({
        "path": "a.js", "language": "javascript", "name": "one", "line": 1, "end_line": 3,
        "text": "function one() {\n  return 0;\n}", "suspicious_lines": [2, 1], "values": {},
    });
    assert_eq!(
        folder.read("request").parse::<Value>().unwrap()["functions"][0],
        expected
    );
}

//! Training on mined changes, and ranking with rules and a model of sites.

use std::fs;

use serde_json::{Value, json};

use super::{LINES, column};
use crate::{Folder, TINY, items};

/// A data set of one hunk for each of `lines` lines, in 20 files.
fn hunks(folder: &Folder, name: &str, lines: usize) {
    for file in 0..20 {
        for (side, operator) in [("before", "<"), ("after", "<=")] {
            let line =
                |n| format!("function {name}{file}_{n}() {{\nreturn a {operator} {n};\n}}\n");
            folder.write(
                &format!("{name}-pairs/{file}/{side}/a.js"),
                (0..lines / 20).map(line).collect::<String>(),
            );
        }
    }
    folder.succeeds(&format!(
        "dataset pairs {name}-pairs --language javascript --max-lines 1 --out {name}"
    ));
}

fn lines_of(report: &Value) -> Vec<String> {
    serde_json::from_value(column(&report["patches"], "new_line")).unwrap()
}

#[test]
fn a_large_data_set_is_encoded_once_and_gives_the_same_model() {
    let folder = Folder::new();
    hunks(&folder, "data", 12_000);
    let train = |flags: &str| {
        folder.succeeds(&format!(
            "train data --repr LINE --steps 5 --validation-pairs 0 --out model {TINY} {flags}"
        ));
        folder.weights("model")
    };
    let fresh = train("--no-cache");
    assert!(!folder.path("data/.encoded").exists());
    assert!(train("") == fresh);

    let mut entries = fs::read_dir(folder.path("data/.encoded")).unwrap();
    let kept = entries.next().unwrap().unwrap().path();
    let written = || fs::metadata(&kept).unwrap().modified().unwrap();
    let first = written();
    assert!(train("") == fresh && written() == first);

    let mut bytes = fs::read(&kept).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&kept, bytes).unwrap();
    assert!(train("") == fresh);
}

#[test]
fn other_data_sets_and_weights_add_pairs() {
    let folder = Folder::new();
    hunks(&folder, "one", 200);
    hunks(&folder, "two", 100);
    let pairs = |flags| {
        folder.json(&format!(
            "train one --repr rk-SCOPE --steps 1 --out model {TINY} {flags}"
        ))["pairs"]
            .clone()
    };
    assert_eq!(
        ["", "--with two", "--with two --weight hunk/replace-line=2"].map(pairs),
        [180, 270, 540].map(|count| json!(count))
    );
}

#[test]
fn rules_add_what_the_beam_lacks() {
    let folder = Folder::new();
    folder.write(
        "A.java",
        "class A { Object f(int a1, int b1, int limit) {\nreturn a1 < b1;\n} }\n",
    );
    let lines = |rules| {
        lines_of(&folder.json(&format!(
            "fix A.java --line 2 --model {}/model --top 12 --rules {rules}",
            *LINES
        )))
    };
    let (own, ranked) = (lines("off"), lines("50"));
    let with_limit = "return a1 < limit;".to_owned();
    assert!(
        !own.contains(&with_limit) && ranked.contains(&with_limit),
        "{own:?} {ranked:?}"
    );
    assert_eq!(lines("-50")[0], own[0]);
}

#[test]
fn a_model_of_lines_is_merged_with_one_of_sites() {
    let folder = Folder::new();
    hunks(&folder, "data", 400);
    folder.succeeds(&format!(
        "train data --repr EDIT --steps 200 --out lines {TINY}"
    ));
    folder.write("app.js", "function f() {\nreturn a < poll(100, tick);\n}\n");
    let lines =
        |flags| lines_of(&folder.json(&format!("fix app.js --line 2 --model lines {flags}")));
    let (own, merged) = (lines(""), lines("--site-model @model"));
    let swapped = "return a < poll(tick, 100);".to_owned();
    assert!(
        !own.contains(&swapped) && merged.contains(&swapped) && merged.contains(&own[0]),
        "{own:?} {merged:?}"
    );
    folder.fails(
        "fix app.js --line 1 --model @model --site-model lines",
        &["lines"],
    );
}

#[cfg(unix)]
#[test]
fn whole_fixes_of_one_line_are_reported_apart() {
    let folder = Folder::new();
    let commit = |name: &str, line: &str, message: &str| {
        let text = format!("function {name}() {{\n{line}\n}}\n");
        folder.write(&format!("history/{name}.js"), text);
        for words in ["init", "add .", &format!("commit -m '{message}'")] {
            folder.git(&format!("-C history {words}"));
        }
    };
    for (name, fixed, message) in [
        ("bound", "f(a <= b, 'x');", "Fix a bound"),
        ("again", "f(a <= b, 'x');", "Fix the same bound"),
        ("text", "f(a < b, 'y');", "Fix a message"),
        ("feature", "g(a < b, 'x');", "Use g"),
    ] {
        commit(name, "f(a < b, 'x');", "Start");
        commit(name, fixed, message);
    }
    folder.succeeds("dataset mine history --max-lines 1 --test-from 2000-01-01 --out data");
    let subsets = &folder.json("eval data --model rk-rules")["subsets"];
    let tasks = |name: &str| {
        &items(subsets)
            .find(|subset| subset["name"] == name)
            .unwrap()["tasks"]
    };
    assert_eq!(tasks("bug fixes of one line"), 3);
    assert_eq!(tasks("of those, distinct and not of strings alone"), 1);
}

#[test]
fn a_model_that_is_trained_further_keeps_its_rule_bonus() {
    let folder = Folder::new();
    let bonus = |from: &str, flags, out: &str| {
        folder.succeeds(&format!(
            "train {}/data --from {from} --steps 1 --device cpu {flags} --out {out}",
            *LINES
        ));
        let saved = folder.read_json(&format!("{out}/model.json"));
        saved["metadata"]["repairer"]["rule_bonus"].as_f64()
    };
    assert_eq!(
        bonus(&format!("{}/model", *LINES), "--rules 2.5", "parent"),
        Some(2.5)
    );
    assert_eq!(bonus("parent", "", "child"), Some(2.5));
    assert_eq!(bonus("parent", "--rules off", "child"), None);
}

#[test]
fn kept_tokens_are_not_read_once_the_corpus_is_edited() {
    let folder = Folder::new();
    for project in ["a", "b", "c"] {
        for file in 0..50 {
            let calls = (0..101).map(|n| format!("poll({project}{file}_{n}, 100);\n"));
            folder.write(
                &format!("corpus/{project}/{file}.js"),
                String::from_iter(calls),
            );
        }
    }
    folder.succeeds("dataset mutate corpus --bug swapped-arguments --out data");
    let kept_files = || {
        folder.succeeds(&format!(
            "train data --corpus corpus --steps 1 --validation-pairs 0 --calibration-sites 0 --out model {TINY}"
        ));
        fs::read_dir(folder.path("data/.encoded")).unwrap().count()
    };
    let first = kept_files();
    assert_eq!(kept_files(), first);
    folder.write("corpus/a/poll.js", "export function poll(task, delay) {}\n");
    assert!(kept_files() > first);
}

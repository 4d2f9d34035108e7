//! Models of whole lines, on generated Java.

#[cfg(unix)]
mod benchmark;
mod eval;
#[cfg(unix)]
mod fairness;
#[cfg(unix)]
mod proposers;
mod study;
#[cfg(unix)]
mod toolchains;
mod training;

use std::sync::LazyLock;

use serde_json::Value;

use crate::{Folder, TINY, items};

/// As a word of a command, a folder with `data` and a `model`. The model turns `return a < b;` into
/// the same with `+`, `>` or `<=`, in that order.
static LINES: LazyLock<String> = LazyLock::new(|| {
    let folder = Folder::new();
    for n in 0..120 {
        let operator = ["+", "+", "+", ">", ">", "<="][n % 6];
        let (a, b) = (format!("a{}", n / 6), format!("b{}", n / 6));
        let change = [format!("{a} < {b}"), format!("{a} {operator} {b}")];
        task(&folder, 1, n, "training", &format!("int n{n};"), change);
    }
    let long = "f();".repeat(25);
    for (n, project, filler, change) in [
        (1, "one", "", ["a1 < b1", "a1 + b1"]),
        (2, "one", "", ["x < y", "x <= y"]),
        (3, "one", &long, ["x < y", "x <= y"]),
        (4, "two", "", ["x < y", "x < limit"]),
    ] {
        task(&folder, 4, n, project, filler, change.map(String::from));
    }
    folder.succeeds("dataset codrep tasks --train-on 1 --out data");
    let settings = "--steps 200 --set min_count=15 --set max_target_tokens=10";
    folder.succeeds(&format!(
        "train data --repr LINE --out model {TINY} {settings}"
    ));

    folder.keep("", "cli-lines");
    "../cli-lines".into()
});

/// A task in CodRep's layout, whose line 3 returns an expression.
fn task(folder: &Folder, set: u32, n: usize, project: &str, filler: &str, change: [String; 2]) {
    let [buggy, fixed] = change;
    let start = format!("package {project};\nclass A {{ Object f() {{ {filler}");
    let text = format!("return {fixed};\n\n{start}\nreturn {buggy};\n}} }}\n");
    folder.write(&format!("tasks/Dataset{set}/Tasks/{n}.txt"), text);
    folder.write(&format!("tasks/Dataset{set}/Solutions/{n}.txt"), "3");
}

/// One field of each item of a list.
fn column(list: &Value, key: &str) -> Value {
    items(list).map(|item| item[key].clone()).collect()
}

#[cfg(feature = "model-java")]
#[test]
fn the_bundled_model_offers_fifty_diffs() {
    let folder = Folder::new();
    let text = include_str!("../../../../../examples/java/history/History.java");
    folder.write("History.java", text);
    let diffs = folder.succeeds("fix History.java --line 13");
    assert_eq!(diffs.matches("\n+++ b/History.java\n").count(), 50);
}

#[test]
fn lines_get_a_representation_that_fits_them() {
    let (folder, data) = (Folder::new(), format!("{}/data", *LINES));
    let exported = folder.json(&format!("dataset export {data} --out text"));
    assert_eq!(exported["representation"], "LINE");
    folder.succeeds(&format!("train {data} --steps 1 --out model {TINY}"));
    assert!(folder.read("model/model.json").contains("\"LINE\""));
}

#[test]
fn a_localisers_classes_are_found_below_their_source_root() {
    let folder = Folder::new();
    let text = "package shop;\nclass Gate { Object f() {\n  f();\n  return a1 < b1;\n} }\n";
    folder.write("src/main/java/shop/Gate.java", text);
    let fix = format!("fix --locations list --model {}/model --top 1", *LINES);
    for list in [
        "name;suspiciousness_value\nshop$Gate#f(int,int):4;1.0\nnonsense\n",
        "shop.Gate@4\nnonsense",
        "nonsense\nshop/Gate@-@4,1.0",
    ] {
        folder.write("list", list);
        let (stdout, stderr) = folder.exits(0, &fix);
        let first = "# 1. src/main/java/shop/Gate.java:4,";
        assert!(stdout.starts_with(first), "{stdout}");
        assert!(
            stderr.starts_with("skipped list: line ") && stderr.contains("nonsense"),
            "{stderr}"
        );
    }
}

#[test]
fn a_line_inside_a_string_is_refused() {
    let folder = Folder::new();
    folder.write(
        "A.java",
        "class A { String s = \"\"\"\n  return a < b;\n  \"\"\"; }\n",
    );
    folder.write("a.js", "s = `\n  return a < b;\n`;\n");
    for file in ["A.java --line 2", "a.js --line 2", "A.java --line 2-2"] {
        folder.fails(
            &format!("fix {file} --model rk-rules"),
            &["line 2", "not code"],
        );
    }
}

#[test]
fn a_model_that_cannot_find_bugs_asks_for_a_line_or_a_test() {
    let folder = Folder::new();
    folder.write("A.java", "class A {}\n");
    folder.fails(
        &format!("fix A.java --model {}/model", *LINES),
        &["--line", "repairkit repair"],
    );
}

#[test]
fn an_audit_measures_what_a_model_reads_and_writes() {
    let audit = format!(
        "dataset audit {}/data --repr LINE --repr ABC --repr EDIT",
        *LINES
    );
    let reports = &Folder::new().json(&audit)["representations"];
    let figures = |key| -> [f64; 3] { serde_json::from_value(column(reports, key)).unwrap() };
    let [line, context, edit] = figures("mean_length");
    assert!(line == 5.0 && context > 15.0 && edit > 15.0, "{reports}");
    // `return a + b ;` and `@2 + @3`.
    assert_eq!(figures("target_mean_length"), [5.0, 5.0, 3.0]);
    assert!(figures("vocabulary")[2] > figures("target_vocabulary")[2]);
    assert!(figures("target_vocabulary")[2] > 3.0);
}

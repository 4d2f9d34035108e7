//! Models of whole lines, on generated Java.

#[cfg(unix)]
mod benchmark;
mod eval;
#[cfg(unix)]
mod proposers;
mod study;
#[cfg(unix)]
mod toolchains;
mod training;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use crate::{Folder, TINY};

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

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli-lines");
    let _ = fs::remove_dir_all(&path);
    fs::rename(folder.path(""), path).unwrap();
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
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[key].clone()).collect()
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

//! Reports and surveys of one tiny run.

mod formats;
mod survey;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use repairkit::study::{Run, RunRow};
use serde_json::Value;

use crate::{Folder, items};

const STUDY: &str = r#"
name = "tiny"
description = "<b>Bold</b> claims"
corpus = "corpus"
real_bugs = "real.jsonl"
bugs = ["wrong-operator"]
repeat = ["E1"]
rows = [
    { name = "E1", representation = "WT1" },
    { name = "E15", representation = "DB3" },
    { name = "=1+1_50%<b>", representation = "TF1" },
    { name = "E2", representation = "WT1", copy = true },
    { name = "narrow", representation = "WT1", n_best = 5 },
    { name = "words", representation = "WT1", protocol = "strict", copy = true },
    { name = "types", representation = "DB3", protocol = "strict" },
]
samples = { validation = 10, test = 20 }

[base]
protocol = "paper"
embedding = "cbow"
copy = false
steps = 80
batch_size = 16
warmup_steps = 5
learning_rate = 0.03
validate_every = 40
embedding_size = 16
encoder_size = 16
decoder_size = 32
max_target_tokens = 8
"#;

/// The folder of the run. No test changes it.
static RUN: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Folder::new();
    for n in 0..90 {
        let code = format!("if (tag{n} === '</script>') stop();\n");
        folder.write(&format!("corpus/project{}/{n}.js", n % 3), code);
    }
    let name = r#"{"name": "a", "kind": "ID", "type": "unknown"}"#;
    let site = |symbol| format!(r#"{{"left": {name}, "operator": "{symbol}", "right": {name}}}"#);
    let (buggy, fixed) = (site("&"), site("&&"));
    let bug = format!(r#"{{"bug": "wrong-operator", "buggy": {buggy}, "fixed": {fixed}}}"#);
    folder.write("real.jsonl", (bug + "\n").repeat(37));
    folder.write("tiny.toml", STUDY);
    folder.succeeds("study run tiny.toml --out run --device cpu");
    folder.keep("run", "report")
});

/// A folder with a copy of the run in `run`.
fn with_run() -> (Folder, Run) {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            match entry.path().is_dir() {
                true => copy(&entry.path(), &to.join(entry.file_name())),
                false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
            }
        }
    }
    let folder = Folder::new();
    copy(&RUN, &folder.path("run"));
    let run = Run::open(folder.path("run")).unwrap();
    (folder, run)
}

/// The first seed of a row.
fn named<'a>(run: &'a Run, name: &str) -> &'a RunRow {
    run.rows.iter().find(|seed| seed.row.name == name).unwrap()
}

/// The rows of the tables of one section and protocol.
fn rows(report: &Value, section: &str, protocol: &str) -> Vec<Value> {
    let tables = items(&report["tables"]);
    let tables =
        tables.filter(|table| table["section"] == section && table["protocol"] == protocol);
    (tables.flat_map(|table| table["rows"].as_array().unwrap().clone())).collect()
}

#[track_caller]
fn row(report: &Value, section: &str, protocol: &str, name: &str) -> Value {
    let mut rows = rows(report, section, protocol).into_iter();
    rows.find(|row| row["row"] == name).unwrap()
}

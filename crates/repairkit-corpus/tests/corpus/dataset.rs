use std::fs;

use repairkit_core::Protocol::Strict;
use repairkit_core::Sample;
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Folder, assert_says, options};

fn small() -> Folder {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    folder.mutate(&options("all", Strict)).unwrap();
    folder
}

fn change_manifest(folder: &Folder, pointer: &str, value: Value) {
    let mut manifest: Value =
        serde_json::from_slice(&fs::read(folder.path("data/manifest.json")).unwrap()).unwrap();
    *manifest.pointer_mut(pointer).unwrap() = value;
    folder.write("data/manifest.json", manifest.to_string());
}

fn replace_train(folder: &Folder, line: &str) {
    folder.write("data/train.jsonl", line);
    change_manifest(folder, "/splits/train/bytes", line.len().into());
    let fingerprint = format!("{:016x}", xxh3_64(format!("{}\n", line.trim()).as_bytes()));
    change_manifest(folder, "/splits/train/fingerprint", fingerprint.into());
}

#[test]
fn the_saved_form_is_pinned() {
    let line = fs::read_to_string(small().path("data/train.jsonl")).unwrap();
    let sample = json!({
        "id": "bb8a1af6f3ad0373",
        "bug": "swapped-arguments",
        "span": [0, 7],
        "edit": { "span": [2, 6], "replacement": "b, a" },
        "correct_id": "54817e15e30c5649",
    });
    let file = json!({ "path": "a@1/index.js", "project": "a@1", "text": "f(a, b);", "samples": [sample] });
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), file);
}

#[test]
fn a_split_saved_another_way_gives_the_same_samples() {
    let folder = small();
    let texts = || -> Vec<_> {
        let samples = folder.samples(Split::Train).into_iter();
        samples
            .map(|it| it.buggy.text().unwrap().to_owned())
            .collect()
    };
    let clean = fs::read_to_string(folder.path("data/train.jsonl")).unwrap();
    for saved in [
        format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")),
        clean.trim_end().to_owned(),
    ] {
        folder.write("data/train.jsonl", saved);
        assert_eq!(texts(), ["f(b, a)", "f(a, b)"]);
    }
}

#[test]
fn a_line_with_its_fix_is_a_sample() {
    let folder = small();
    let sample = json!({ "id": "1", "bug": "real", "line": 2, "fix": { "span": [5, 6], "replacement": "g" } });
    replace_train(
        &folder,
        &json!({ "path": "a.js", "text": "x;\n  f(a); // c", "samples": [sample] }).to_string(),
    );
    let sample = &folder.samples(Split::Train)[0];
    assert_eq!(
        (sample.buggy.text(), sample.fixed.text()),
        (Some("f(a);"), Some("g(a);"))
    );
}

#[test]
fn a_limit_draws_from_the_whole_split_in_order() {
    let folder = Folder::with_projects();
    folder.mutate(&options("all", Strict)).unwrap();
    let dataset = Dataset::open(folder.path("data")).unwrap();
    let read =
        |options: &ReadOptions| dataset.map(Split::Train, &JavaScript, options, |s| s.id.clone());
    let all = read(&ReadOptions::default()).unwrap();
    let places = |limit, seed| -> Vec<usize> {
        let ids = read(&ReadOptions::limited(Some(limit), seed)).unwrap();
        ids.iter()
            .map(|id| all.iter().position(|other| other == id).unwrap())
            .collect()
    };
    let drawn = places(41, 1);
    assert!(drawn.len() == 41 && drawn.is_sorted() && drawn[40] > all.len() / 2);
    assert!(drawn == places(41, 1) && drawn != places(41, 2));
    assert_eq!(places(1_000_000, 1).len(), all.len());

    let mut one_bug = ReadOptions::limited(Some(10), 0);
    one_bug.bug = Some("swapped-operands".into());
    let bugs = dataset
        .map(Split::Train, &JavaScript, &one_bug, |s| s.bug.to_string())
        .unwrap();
    assert_eq!(bugs, ["swapped-operands"; 10]);
    one_bug.bug = Some("typo".into());
    assert_says(read(&one_bug), &["`typo`", "swapped-operands"]);
}

#[test]
fn a_data_set_that_cannot_be_read_says_why() {
    let folder = small();
    let open = || Dataset::open(folder.path("data"));
    let read = |split| open()?.map(split, &JavaScript, &ReadOptions::default(), Sample::clone);
    assert_says(read(Split::Test), &["test.jsonl", "no samples"]);
    assert_says(
        open().unwrap().pairs(Split::Train, &ReadOptions::default()),
        &["needs a representation"],
    );
    assert_says(
        Dataset::open(folder.path("corpus")),
        &["corpus: is not a data set"],
    );

    let line = fs::read_to_string(folder.path("data/train.jsonl")).unwrap();
    folder.write("data/train.jsonl", &line[..20]);
    assert_says(open(), &["train.jsonl: is truncated"]);
    folder.write("data/train.jsonl", line.replace("f(a", "g(a"));
    assert_says(read(Split::Train), &["train.jsonl: has changed"]);
    replace_train(&folder, &line[..20]);
    assert_says(read(Split::Train), &["train.jsonl: line 1 is damaged"]);
    replace_train(&folder, &line.replace("[0,7]", "[1,900]"));
    assert_says(
        read(Split::Train),
        &["a@1/index.js", "no site has its span"],
    );
    change_manifest(&folder, "/language", "java".into());
    assert_says(read(Split::Train), &["holds java"]);
    change_manifest(&folder, "/version", 3.into());
    assert_says(open(), &["manifest.json", "version 3 is newer"]);
}

#[test]
fn a_planted_sample_gets_its_project_from_the_corpus() {
    let folder = Folder::with_splits("import { f } from './f'; f(a, b);", "g(c, d);", "h(e, f);");
    folder.write("corpus/a@1/f.js", "export function f(task) {}");
    folder.mutate(&options("all", Strict)).unwrap();
    let found = |corpora: &[&str]| {
        let mut options = ReadOptions::default();
        options
            .corpora
            .extend(corpora.iter().map(|it| folder.path(it)));
        let data = Dataset::open(folder.path("data")).unwrap();
        data.map(Split::Train, &JavaScript, &options, |it| {
            it.buggy.project().lookup("f").len()
        })
    };
    assert_eq!(found(&[]).unwrap(), [0, 0]);
    assert_eq!(found(&["data", "corpus"]).unwrap(), [1, 1]);
    assert_says(
        found(&["data"]),
        &["a@1/index.js is in none of the given corpora"],
    );
    assert_says(found(&["missing"]), &["missing"]);
}

use repairkit_core::Sample;
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_js::JavaScript;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Folder, assert_says};

fn small() -> Folder {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    folder.plant("all");
    folder
}

fn change_manifest(folder: &Folder, pointer: &str, value: Value) {
    let mut manifest: Value = folder.read("data/manifest.json").parse().unwrap();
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
    let line = small().read("data/train.jsonl");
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
    let clean = folder.read("data/train.jsonl");
    for saved in [
        format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n")),
        clean.trim_end().to_owned(),
    ] {
        folder.write("data/train.jsonl", saved);
        assert_eq!(folder.inputs(Split::Train), ["f(b, a)", "f(a, b)"]);
    }
}

#[test]
fn a_line_with_its_fix_is_a_sample() {
    let folder = small();
    let sample = json!({ "id": "1", "bug": "real", "line": 2, "fix": { "span": [5, 6], "replacement": "g" } });
    let file = json!({ "path": "a.js", "text": "x;\n  f(a); // c", "samples": [sample] });
    replace_train(&folder, &file.to_string());
    let sample = &folder.samples(Split::Train)[0];
    assert_eq!(sample.buggy.text(), Some("f(a);"));
    assert_eq!(sample.fixed.text(), Some("g(a);"));
}

#[test]
fn a_limit_draws_from_the_whole_split_in_order() {
    let folder = Folder::with_projects();
    folder.plant("all");
    let data = folder.dataset();
    let read = |options: &ReadOptions| data.map(Split::Train, &JavaScript, options, Sample::clone);
    let all = folder.samples(Split::Train);
    let places = |limit, seed| -> Vec<usize> {
        let drawn = read(&ReadOptions::limited(Some(limit), seed)).unwrap();
        let place = |sample: &Sample| all.iter().position(|other| other.id == sample.id).unwrap();
        drawn.iter().map(place).collect()
    };
    let drawn = places(41, 1);
    assert!(drawn.len() == 41 && drawn.is_sorted() && drawn[40] > all.len() / 2);
    assert!(drawn == places(41, 1) && drawn != places(41, 2));
    assert_eq!(places(1_000_000, 1).len(), all.len());

    let mut one_bug = ReadOptions::limited(Some(10), 0);
    one_bug.bug = Some("swapped-operands".into());
    let bugs = (read(&one_bug).unwrap().into_iter()).map(|sample| sample.bug.to_string());
    assert_eq!(Vec::from_iter(bugs), ["swapped-operands"; 10]);
    one_bug.bug = Some("typo".into());
    assert_says(read(&one_bug), "`typo` … swapped-operands");
}

#[test]
fn a_data_set_that_cannot_be_read_says_why() {
    let folder = small();
    let open = || Dataset::open(folder.path("data"));
    let read = |split| open()?.map(split, &JavaScript, &ReadOptions::default(), Sample::clone);
    assert_says(read(Split::Test), "test.jsonl … no samples");
    let pairs = (folder.dataset()).pairs(Split::Train, &ReadOptions::default());
    assert_says(pairs, "needs a representation");
    let corpus = Dataset::open(folder.path("corpus"));
    assert_says(corpus, "corpus: is not a data set");

    let line = folder.read("data/train.jsonl");
    folder.write("data/train.jsonl", &line[..20]);
    assert_says(open(), "train.jsonl: is truncated");
    folder.write("data/train.jsonl", line.replace("f(a", "g(a"));
    assert_says(read(Split::Train), "train.jsonl: has changed");
    replace_train(&folder, &line[..20]);
    assert_says(read(Split::Train), "train.jsonl: line 1 is damaged");
    replace_train(&folder, &line.replace("[0,7]", "[1,900]"));
    assert_says(read(Split::Train), "a@1/index.js … no site has its span");
    change_manifest(&folder, "/language", "java".into());
    assert_says(read(Split::Train), "holds java");
    change_manifest(&folder, "/version", 3.into());
    assert_says(open(), "manifest.json … version 3 is newer");
}

#[test]
fn a_planted_sample_gets_its_project_from_the_corpus() {
    let folder = Folder::with_splits("import { f } from './f'; f(a, b);", "g(c, d);", "h(e, f);");
    folder.write("corpus/a@1/f.js", "export function f(task) {}");
    folder.plant("all");
    let found = |corpora: &[&str]| {
        let mut options = ReadOptions::default();
        options.corpora = corpora.iter().map(|name| folder.path(name)).collect();
        let declarations = |sample: &Sample| sample.buggy.project().lookup("f").len();
        (folder.dataset()).map(Split::Train, &JavaScript, &options, declarations)
    };
    assert_eq!(found(&[]).unwrap(), [0, 0]);
    assert_eq!(found(&["data", "corpus"]).unwrap(), [1, 1]);
    assert_says(
        found(&["data"]),
        "a@1/index.js is in none of the given corpora",
    );
    assert_says(found(&["missing"]), "missing");
}

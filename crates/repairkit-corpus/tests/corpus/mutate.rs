use std::collections::BTreeSet;
use std::fs;

use repairkit_core::Protocol::{Paper, Strict};
use repairkit_core::{MAX_FILE_BYTES, Sample};
use repairkit_corpus::Split;
use repairkit_files::{WalkOptions, walk};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says, names_in, options};

fn inputs(samples: &[Sample]) -> Vec<&str> {
    samples
        .iter()
        .map(|sample| sample.buggy.text().unwrap())
        .collect()
}

#[test]
fn the_seed_fixes_the_bytes_at_any_thread_count() {
    let folder = Folder::with_projects();
    let bytes = |threads, seed| {
        let mut options = options("all", Strict);
        options.seed = seed;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| folder.mutate(&options)).unwrap();
        let data = folder.path("data");
        names_in(&data)
            .iter()
            .map(|name| fs::read(data.join(name)).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(bytes(1, 7) == bytes(5, 7));
    assert!(bytes(1, 7) != bytes(1, 8));
}

#[test]
fn strict_splits_by_project_and_paper_by_file() {
    let folder = Folder::with_projects();
    let files = |protocol| {
        let manifest = folder.mutate(&options("all", protocol)).unwrap();
        Split::ALL.map(|split| manifest.splits[&split].files)
    };
    assert_eq!(files(Paper), [36, 4, 20]);
    assert!(
        folder
            .samples(Split::Train)
            .iter()
            .all(|s| !s.is_correct && s.fixed.is_paper_site())
    );

    assert_eq!(files(Strict), [48, 6, 6]);
    let samples = Split::ALL.map(|split| folder.samples(split));
    let project = |sample: &Sample| {
        sample
            .buggy
            .file()
            .unwrap()
            .path()
            .iter()
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        samples
            .each_ref()
            .map(|s| s.iter().map(project).collect::<BTreeSet<_>>().len()),
        [8, 1, 1]
    );
    let ids: BTreeSet<_> = samples.iter().flatten().map(|sample| &sample.id).collect();
    assert_eq!(ids.len(), samples.iter().flatten().count());
}

#[test]
fn duplicates_stay_in_training_only() {
    let folder = Folder::with_splits(
        "f(a, b); f(a, b);",
        "f(x.a, b); g(a, b); g(a, b);",
        "f(a, b); g(a, b); h(a, b);",
    );
    folder.write("corpus/c@1/same.js", "\u{feff}f(a, b); f(a, b);\r\n");
    let manifest = folder
        .mutate(&options("swapped-arguments", Strict))
        .unwrap();
    assert_eq!(
        inputs(&folder.samples(Split::Train)),
        ["f(b, a)", "f(a, b)", "f(b, a)", "f(a, b)"]
    );
    assert_eq!(
        inputs(&folder.samples(Split::Validation)),
        ["g(b, a)", "g(a, b)"]
    );
    assert_eq!(inputs(&folder.samples(Split::Test)), ["h(b, a)", "h(a, b)"]);
    assert_eq!(
        manifest.splits[&Split::Test].bugs[0].left_out["duplicate"],
        2
    );
    assert_eq!(
        manifest.skipped[0].reason,
        "has the same text as a@1/index.js"
    );
}

#[test]
fn repeats_in_training_can_be_limited() {
    let folder = Folder::with_splits("f(a, b); f(a, b); g(a, b); f(x.a, b);", "f(a, b);", "");
    let mut options = options("swapped-arguments", Strict);
    options.max_repeats = Some(2);
    let splits = folder.mutate(&options).unwrap().splits;
    let counts = |split| {
        let bug = &splits[&split].bugs[0];
        (bug.buggy, bug.left_out["duplicate"])
    };
    assert_eq!(counts(Split::Train), (3, 1));
    assert_eq!(counts(Split::Validation), (0, 1));
}

#[test]
fn the_manifest_accounts_for_every_site() {
    let folder = Folder::with_projects();
    for protocol in [Paper, Strict] {
        for (split, counts) in folder.mutate(&options("all", protocol)).unwrap().splits {
            assert_eq!(folder.samples(split).len() as u64, counts.samples);
            assert_eq!(counts.bugs.len(), if protocol == Paper { 3 } else { 4 });
            for bug in &counts.bugs {
                assert_eq!(
                    bug.buggy + bug.left_out.values().sum::<u64>(),
                    2 * counts.files
                );
            }
        }
    }
}

#[test]
fn how_files_were_saved_changes_no_sample() {
    let describe = |text| {
        let folder = Folder::with_splits(text, "v;", "t;");
        folder.mutate(&options("all", Strict)).unwrap();
        let samples = folder.samples(Split::Train).into_iter();
        samples
            .map(|s| (s.buggy.text().unwrap().to_owned(), s.buggy.position(), s.id))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        describe("\u{feff}f(é, b);\r\nx = a < b\r\n\r\n"),
        describe("f(é, b);\nx = a < b")
    );
}

#[test]
fn a_bad_file_is_skipped_with_its_reason() {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    folder.write("corpus/a@1/broken.js", "ok();\nf(a,;");
    folder.write(
        "corpus/a@1/deep.js",
        "[\n".repeat(50_000) + &"]\n".repeat(50_000),
    );
    folder.write("corpus/a@1/huge.js", "\n".repeat(MAX_FILE_BYTES + 1));
    folder.write("corpus/a@1/latin.js", b"f('\xe9', b);");
    folder.write("corpus/a@1/lib.min.js", "f(a, b);");
    folder.write("corpus/a@1/long.js", "f(a, b);".repeat(30));
    folder.write("corpus/a@1/node_modules/x/index.js", "(");
    folder.write("corpus/a@1/notes.txt", "(");
    let manifest = folder.mutate(&options("all", Strict)).unwrap();
    let kinds: Vec<_> = manifest
        .skipped
        .iter()
        .map(|skipped| skipped.kind.as_str())
        .collect();
    assert_eq!(
        kinds,
        [
            "does not parse",
            "too deep",
            "too large",
            "not UTF-8",
            "minified",
            "minified"
        ]
    );
    assert_eq!(manifest.skipped[0].path, "a@1/broken.js");
    assert!(manifest.skipped[0].reason.contains("line 2, column 5"));
    assert_eq!(
        (
            manifest.skipped_counts["minified"],
            manifest.splits[&Split::Train].samples
        ),
        (2, 2)
    );
}

#[test]
fn a_walk_honours_gitignore_when_asked() {
    let folder = Folder::new();
    folder.write(".gitignore", "dist\n");
    let paths = ["dist/a.js", "src/b.ts"].map(|name| folder.write(name, ""));
    let mut options = WalkOptions::default();
    assert_eq!(
        walk(folder.0.path(), &JavaScript, &options).unwrap().paths,
        paths
    );
    options.honours_gitignore = true;
    assert_eq!(
        walk(folder.0.path(), &JavaScript, &options).unwrap().paths,
        paths[1..]
    );
}

#[test]
fn a_corpus_that_cannot_serve_says_why() {
    let (folder, options) = (Folder::new(), options("all", Strict));
    assert_says(folder.mutate(&options), &["corpus"]);
    folder.write("corpus/README.md", "");
    assert_says(
        folder.mutate(&options),
        &["corpus: holds no javascript file"],
    );
    folder.write("corpus/all/a/a.js", "(");
    folder.write("corpus/all/b/b.js", "b;");
    assert_says(folder.mutate(&options), &["three projects", "has 2"]);
    folder.write("corpus/all/c/c.js", "c;");
    assert_says(
        folder.mutate(&options),
        &["none of its 3 files", "all/a/a.js: syntax error"],
    );
    assert_eq!(names_in(folder.0.path()), ["corpus"]);
}

#[test]
fn an_output_folder_with_something_else_is_left_alone() {
    let (folder, options) = (Folder::with_projects(), options("all", Paper));
    folder.mutate(&options).unwrap();
    let notes = folder.write("data/notes.txt", "mine");
    assert_says(
        folder.mutate(&options),
        &["data holds something other than a data set"],
    );
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");

    fs::remove_dir_all(folder.path("data")).unwrap();
    folder.write("data/train.jsonl", "mine");
    assert_says(folder.mutate(&options), &["holds something other"]);
    fs::remove_dir_all(folder.path("data")).unwrap();
    folder.write("data", "a file");
    assert_says(folder.mutate(&options), &["holds something other"]);
}

#[test]
fn a_folder_that_a_fetched_corpus_does_not_list_is_counted() {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    folder.write("corpus/mine/app.js", "g(c, d);");
    let manifest = folder.mutate(&options("all", Strict)).unwrap();
    assert_eq!(manifest.skipped[0].path, "mine/app.js");
}

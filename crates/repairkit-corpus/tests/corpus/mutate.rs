use std::collections::BTreeSet;
use std::fs;

use repairkit_core::MAX_FILE_BYTES;
use repairkit_core::Protocol::{Paper, Strict};
use repairkit_corpus::Split;
use repairkit_files::{WalkOptions, walk};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says, names_in, options};

#[test]
fn the_seed_fixes_the_bytes_at_any_thread_count() {
    let folder = Folder::with_projects();
    let bytes = |threads, seed| {
        let mut options = options("all", Strict);
        options.seed = seed;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| folder.mutate(&options)).unwrap();
        let names = names_in(&folder.path("data")).into_iter();
        Vec::from_iter(names.map(|name| folder.read(&format!("data/{name}"))))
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
    for sample in folder.samples(Split::Train) {
        assert!(!sample.is_correct && sample.fixed.is_paper_site());
    }

    assert_eq!(files(Strict), [48, 6, 6]);
    let samples = Split::ALL.map(|split| folder.samples(split));
    for (samples, count) in samples.iter().zip([8, 1, 1]) {
        let paths = samples
            .iter()
            .map(|sample| sample.buggy.file().unwrap().path());
        let projects: BTreeSet<_> = paths.map(|path| path.iter().next()).collect();
        assert_eq!(projects.len(), count);
    }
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
    let manifest = folder.plant("swapped-arguments");
    let [train, validation, test] = Split::ALL.map(|split| folder.inputs(split));
    assert_eq!(train, ["f(b, a)", "f(a, b)", "f(b, a)", "f(a, b)"]);
    assert_eq!(validation, ["g(b, a)", "g(a, b)"]);
    assert_eq!(test, ["h(b, a)", "h(a, b)"]);
    let left_out = &manifest.splits[&Split::Test].bugs[0].left_out;
    assert_eq!(left_out["duplicate"], 2);
    let reason = &manifest.skipped[0].reason;
    assert_eq!(reason, "has the same text as a@1/index.js");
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
                let left_out: u64 = bug.left_out.values().sum();
                assert_eq!(bug.buggy + left_out, 2 * counts.files);
            }
        }
    }
}

#[test]
fn how_files_were_saved_changes_no_sample() {
    let describe = |text| {
        let folder = Folder::with_splits(text, "v;", "t;");
        folder.plant("all");
        let samples = folder.samples(Split::Train).into_iter();
        let places = Vec::from_iter(samples.map(|sample| (sample.buggy.position(), sample.id)));
        (folder.inputs(Split::Train), places)
    };
    assert_eq!(
        describe("\u{feff}f(é, b);\r\nx = a < b\r\n\r\n"),
        describe("f(é, b);\nx = a < b")
    );
}

#[test]
fn a_bad_file_is_skipped_with_its_reason() {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    let deep = "[\n".repeat(50_000) + &"]\n".repeat(50_000);
    let huge = "\n".repeat(MAX_FILE_BYTES + 1);
    let long = "f(a, b);".repeat(30);
    let bad: [(_, &[u8], _); 6] = [
        ("broken.js", b"ok();\nf(a,;", "does not parse"),
        ("deep.js", deep.as_bytes(), "too deep"),
        ("huge.js", huge.as_bytes(), "too large"),
        ("latin.js", b"f('\xe9', b);", "not UTF-8"),
        ("lib.min.js", b"f(a, b);", "minified"),
        ("long.js", long.as_bytes(), "minified"),
    ];
    for (name, bytes, _) in bad {
        folder.write(&format!("corpus/a@1/{name}"), bytes);
    }
    folder.write("corpus/a@1/node_modules/x/index.js", "(");
    folder.write("corpus/a@1/notes.txt", "(");
    let manifest = folder.plant("all");
    let kinds = Vec::from_iter(manifest.skipped.iter().map(|it| &it.kind));
    assert_eq!(kinds, bad.map(|(.., kind)| kind));
    assert_eq!(manifest.skipped[0].path, "a@1/broken.js");
    assert!(manifest.skipped[0].reason.contains("line 2, column 5"));
    assert_eq!(manifest.skipped_counts["minified"], 2);
    assert_eq!(manifest.splits[&Split::Train].samples, 2);
}

#[test]
fn a_walk_honours_gitignore_when_asked() {
    let folder = Folder::new();
    folder.write(".gitignore", "dist\n");
    let paths = ["dist/a.js", "src/b.ts"].map(|name| folder.write(name, ""));
    for (honours_gitignore, expected) in [(false, &paths[..]), (true, &paths[1..])] {
        let mut options = WalkOptions::default();
        options.honours_gitignore = honours_gitignore;
        let found = walk(folder.0.path(), &JavaScript, &options).unwrap();
        assert_eq!(found.paths, expected);
    }
}

#[test]
fn a_corpus_that_cannot_serve_says_why() {
    let folder = Folder::new();
    let refuses = |cause| assert_says(folder.mutate(&options("all", Strict)), cause);
    refuses("corpus");
    folder.write("corpus/README.md", "");
    refuses("corpus: holds no javascript file");
    folder.write("corpus/all/a/a.js", "(");
    folder.write("corpus/all/b/b.js", "b;");
    refuses("three projects … has 2");
    folder.write("corpus/all/c/c.js", "c;");
    refuses("none of its 3 files … all/a/a.js: syntax error");
    assert_eq!(names_in(folder.0.path()), ["corpus"]);
}

#[test]
fn an_output_folder_with_something_else_is_left_alone() {
    let (folder, options) = (Folder::with_projects(), options("all", Paper));
    folder.mutate(&options).unwrap();
    let refuses = || {
        assert_says(
            folder.mutate(&options),
            "data holds something other than a data set",
        )
    };
    folder.write("data/notes.txt", "mine");
    refuses();
    assert_eq!(folder.read("data/notes.txt"), "mine");

    fs::remove_dir_all(folder.path("data")).unwrap();
    folder.write("data/train.jsonl", "mine");
    refuses();
    fs::remove_dir_all(folder.path("data")).unwrap();
    folder.write("data", "a file");
    refuses();
}

#[test]
fn a_folder_that_a_fetched_corpus_does_not_list_is_counted() {
    let folder = Folder::with_splits("f(a, b);", "v;", "t;");
    folder.write("corpus/mine/app.js", "g(c, d);");
    let manifest = folder.plant("all");
    assert_eq!(manifest.skipped[0].path, "mine/app.js");
}

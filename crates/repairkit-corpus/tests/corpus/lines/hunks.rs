use repairkit_core::{FrontEnd, Shape};
use repairkit_corpus::{ImitateOptions, LineOptions, Split, file_pairs, imitate};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::{class, left_out, samples};
use crate::{Folder, assert_says};

const BEFORE: &str = "\
function f(a) {
  one(a);
  keep(1);
  two(a);
  keep(2);
  keep(3);
  three(a);
  keep(4);
  four(); // old
  keep(5);
}
function untouched() {
  return `a`;
}
function g() {
  five();
}
end();
";

const AFTER: &str = "\
function f(a) {
  one(a, b);
  keep(1);
  keep(2);
  // A guard.
  if (!a) return;
  keep(3);
  three(a,
    b);
  keep(4);
  four(); // new
  keep(5);
  a;
  b;
  c;
}
function untouched() {
  return `a`;
}
function g() { try {
  five();
} finally {} }
end();
last();
";

/// `variant lines: buggy -> fixed` for each sample.
fn hunks(folder: &Folder, front_end: &dyn FrontEnd) -> Vec<String> {
    let describe = |sample: repairkit_core::Sample| {
        let Shape::Hunk(lines) = sample.buggy.shape() else {
            panic!("{} is no hunk", sample.id);
        };
        let [buggy, fixed] = [&sample.buggy, &sample.fixed].map(|site| {
            let lines = site.text().unwrap().lines();
            Vec::from_iter(lines.map(str::trim)).join("|")
        });
        let variant = sample.variant.as_ref().unwrap();
        format!("{variant} {lines:?}: {buggy} -> {fixed}")
    };
    let samples = samples(folder, front_end, &Split::ALL);
    samples.into_iter().map(describe).collect()
}

/// The hunks of one line between two scripts.
fn between(before: &str, after: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write_pair("c", "js", before, after);
    folder.read_pairs(&JavaScript, Some(1)).unwrap();
    hunks(&folder, &JavaScript)
}

#[test]
fn every_small_hunk_is_a_sample_however_the_files_were_saved() {
    let ways: [fn(&str) -> String; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().into(),
    ];
    let pairs = ways.map(|first| ways.map(|second| (first(BEFORE), second(AFTER))));
    for (before, after) in pairs.as_flattened() {
        let folder = Folder::new();
        folder.write_pair("c", "js", before, after);
        let manifest = folder.read_pairs(&JavaScript, Some(2)).unwrap();
        assert_eq!(
            hunks(&folder, &JavaScript),
            [
                "replace-line 2..3: one(a); -> one(a, b);",
                "delete 4..5: two(a); -> ",
                "insert 6..6:  -> if (!a) return;",
                "replace-lines 7..8: three(a); -> three(a,|b);",
                "insert 19..19:  -> last();",
            ]
        );
        assert_eq!(
            left_out(&manifest, &Split::ALL),
            [
                "only a comment changes: 1",
                "the hunk does not parse alone: 2",
                "the hunk is too long: 1"
            ]
        );
        let counts = manifest.splits[&Split::Train].bugs.iter();
        assert!(counts.map(|it| it.buggy).eq([0, 1, 1, 2, 1]));
        let second = &samples(&folder, &JavaScript, &Split::ALL)[1];
        assert_eq!(second.id, "c/before.js:4");
    }
}

#[test]
fn a_hunk_that_needs_another_is_left_out() {
    let before = "async function f() {\n  a();\n  await b();\n}\n";
    let found = between(before, "function f() {\n  a();\n  b();\n}\n");
    assert_eq!(found, ["replace-line 3..4: await b(); -> b();"]);
}

#[test]
fn an_insertion_is_never_inside_a_comment() {
    let before = "/**\n * B.\n */\nb();\n";
    let found = between(before, &format!("/**\n * A.\n */\na();\n{before}"));
    assert_eq!(found, ["insert 1..1:  -> a();"]);
}

#[test]
fn the_manifest_says_whether_a_data_set_holds_hunks() {
    let folder = Folder::new();
    folder.write_pair("c", "java", &class("p", "a();"), &class("p", "b();"));
    let json = || folder.read("data/manifest.json");

    assert!(folder.read_pairs(&Java, Some(1)).unwrap().has_hunks);
    assert!(json().contains("\"version\": 2") && json().contains("\"has_hunks\": true"));
    assert_eq!(hunks(&folder, &Java), ["replace-line 4..5: a(); -> b();"]);
    let (data, out) = (folder.dataset(), folder.path("planted"));
    let planted = imitate(&data, &Java, &ImitateOptions::default(), &out, |_| {});
    assert_says(planted, "holds hunks");

    assert!(!folder.read_pairs(&Java, None).unwrap().has_hunks);
    assert!(!json().contains("\"has_hunks\": true"));
}

#[test]
fn a_file_that_changes_in_too_many_places_is_left_out() {
    let folder = Folder::new();
    for (commit, after) in [
        ("two", "f(1);\nkeep();\nf(2);\n"),
        ("one", "f(3);\nkeep();\nf();\n"),
    ] {
        folder.write(&format!("in/{commit}/before/a.js"), "f();\nkeep();\nf();\n");
        folder.write(&format!("in/{commit}/after/a.js"), after);
    }
    let mut options = LineOptions::default();
    (options.max_lines, options.max_hunks) = (Some(1), Some(1));
    let (pairs, data) = (folder.path("in"), folder.path("data"));
    file_pairs(&pairs, &JavaScript, &options, &data, |_| {}).unwrap();
    let found = hunks(&folder, &JavaScript);
    assert_eq!(found, ["replace-line 1..2: f(); -> f(3);"]);
}

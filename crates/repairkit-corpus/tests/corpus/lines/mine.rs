use repairkit_core::{FrontEnd, Sample};
use repairkit_corpus::{Exclusion, Manifest, MineOptions, Split, mine};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::history::History;
use super::{assert_fixes, class, left_out, of_hunks, samples};
use crate::{Folder, assert_says};

const SCRIPT: &str = "src/a é.js";

fn repository() -> Folder {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    let (buggy, fixed) = (class("p", "return 1;"), class("p", "return 2;"));
    let files = |script, java, text| [(SCRIPT, script), ("A.java", java), ("x.txt", text)];
    history.commit("Start", &files("a();\nb();\n", &*buggy, "a"));
    let fix = files("a(1);\nb();\n", &fixed, "b");
    history.commit("Fix a BUG\n\n1\t1\tx", &fix);
    history.commit("", &[(SCRIPT, "a(1);\nc();\n")]);
    history.commit("Solve an issue", &[(SCRIPT, "d();\ne();\n")]);
    folder
}

fn mine_in(folder: &Folder, front_ends: &[&dyn FrontEnd], options: &MineOptions) -> Manifest {
    let (repository, data) = (folder.path("my app"), folder.path("data"));
    mine(&[repository], front_ends, options, &data, |_| {}).unwrap()
}

#[track_caller]
fn assert_scripts(folder: &Folder, expected: &[&str]) {
    assert_fixes(folder, &JavaScript, &Split::ALL, expected);
}

#[test]
fn the_language_with_the_most_fixes_is_mined() {
    let folder = repository();
    let manifest = mine_in(&folder, &[&Java, &JavaScript], &MineOptions::default());
    assert_scripts(&folder, &["my app: a(); -> a(1);", "my app: b(); -> c();"]);
    let id = &samples(&folder, &JavaScript, &Split::ALL)[0].id;
    assert!(id.starts_with("my app/") && id.ends_with(SCRIPT));
    assert_eq!(
        left_out(&manifest, &Split::ALL),
        ["in another language: 1", "not a replacement of one line: 1"]
    );

    mine_in(&folder, &[&Java], &MineOptions::default());
    let expected = ["my app: return 1; -> return 2;"];
    assert_fixes(&folder, &Java, &Split::ALL, &expected);
}

#[test]
fn hunks_are_mined_from_commits_that_change_several_lines() {
    let folder = repository();
    mine_in(&folder, &[&Java, &JavaScript], &of_hunks(2));
    let expected = [
        "my app: a();\n -> a(1);\n",
        "my app: a(1);\nc();\n -> d();\ne();\n",
        "my app: b();\n -> c();\n",
    ];
    assert_scripts(&folder, &expected);
}

#[test]
fn the_filter_keeps_commits_that_name_a_fix() {
    let (folder, mut options) = (repository(), MineOptions::default());
    options.only_fix_messages = true;
    let manifest = folder.mine("my app", &options).unwrap();
    assert_scripts(&folder, &["my app: a(); -> a(1);"]);
    assert!(left_out(&manifest, &Split::ALL).contains(&"the message names no fix: 1".into()));
}

#[test]
fn a_history_without_fixes_is_an_error() {
    let folder = Folder::new();
    let refuses = |cause| assert_says(folder.mine("my app", &MineOptions::default()), cause);
    let history = History::new(&folder, "my app");
    refuses("my app … git cannot read its history");
    history.commit("Start", &[(SCRIPT, "a();\n")]);
    history.commit("Break", &[(SCRIPT, "a(;\n")]);
    refuses("no one-line fix in javascript … the fixed file does not parse: 1");
}

/// The fixed lines in some splits, in alphabetical order.
fn fixed(folder: &Folder, splits: &[Split]) -> Vec<String> {
    let line = |sample: &Sample| sample.fixed.text().unwrap().trim().to_owned();
    let mut lines = Vec::from_iter(samples(folder, &JavaScript, splits).iter().map(line));
    lines.sort();
    lines
}

#[test]
fn a_sample_knows_its_commit() {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    let files = |a, b, c| [("a.js", a), ("b.js", b), ("test/c.js", c)];
    let start = files("a();\n// x\nm();\n// y\nz();\n", "b();\n", "c();\n");
    let one = files("a(1);\n// x\nm();\n// Y\nz();\n", "b();\n", "c(1);\n");
    let two = files("a(2);\n// x\nm();\n// Y\nz();\n", "b(2);\n", "c(1);\n");
    let twice = [("a.js", "a(3);\n// x\nm();\n// Y\nz(3);\n")];
    history.commit("Start", &start);
    let sole = history.commit_on("2020-02-03", "Fix the call", &one);
    history.commit("Fix two files", &two);
    history.commit("Fix two places", &twice);
    history.commit("Add a file", &[("b.js", "b(4);\n"), ("d.js", "d();\n")]);
    let mut options = of_hunks(2);
    folder.mine("my app", &options).unwrap();
    for sample in samples(&folder, &JavaScript, &Split::ALL) {
        let (commit, line) = (sample.commit.unwrap(), sample.fixed.text().unwrap().trim());
        assert_eq!(commit.is_sole_change, line == "a(1);", "{line}");
        assert_eq!(commit.is_fix, line != "b(4);", "{line}");
        let is_first = commit.hash == sole && commit.date == "2020-02-03";
        assert_eq!(is_first, line.contains('1'));
    }
    assert_eq!(fixed(&folder, &Split::ALL).len(), 7);

    (options.only_fixes, options.max_files) = (true, Some(1));
    folder.mine("my app", &options).unwrap();
    let kept = fixed(&folder, &Split::ALL);
    assert_eq!(kept, ["a(1);", "a(3);", "c(1);", "z(3);"]);
}

#[test]
fn each_kind_of_change_can_be_left_out() {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    let all = |n| {
        let paths = [
            "a.js",
            "a.test.js",
            "vendor/b.js",
            "dist/c.js",
            "parser.js",
            "Editor/d.js",
        ];
        let header = |path| match path {
            "parser.js" => "// @generated\n",
            _ => "",
        };
        paths.map(|path| (path, format!("{}f('{path}', {n});\n", header(path))))
    };
    history.commit("Start", &all(0));
    history.commit("Change all", &all(1));
    history.commit("v1.0.1", &[("a.js", "version();\n")]);
    let wrong = history.commit("Try this", &[("a.js", "wrong();\n")]);
    let revert = format!("Revert it\n\nThis reverts commit {wrong}.");
    history.commit(&revert, &[("a.js", "version();\n")]);
    let mut options = of_hunks(2);
    folder.mine("my app", &options).unwrap();
    assert_eq!(fixed(&folder, &Split::ALL).len(), 9);

    (options.leave_out, options.excluded_paths) = (Exclusion::ALL.into(), vec!["editor/".into()]);
    let manifest = folder.mine("my app", &options).unwrap();
    assert_eq!(fixed(&folder, &Split::ALL), ["f('a.js', 1);"]);
    let expected = [
        "a generated file: 2",
        "a revert, or reverted: 2",
        "a test: 1",
        "a vendored file: 1",
        "a version bump: 1",
        "an excluded path: 1",
    ];
    assert_eq!(left_out(&manifest, &Split::ALL), expected);
}

#[test]
fn the_test_split_can_be_the_commits_from_a_day_on() {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    for day in 1..=12 {
        let files = [("a.js", format!("f({day});\n"))];
        history.commit_on(&format!("2024-03-{day:02}"), "Change", &files);
    }
    let mut options = MineOptions::default();
    options.test_from = Some("2024-3-11".parse().unwrap());
    folder.mine("my app", &options).unwrap();
    assert_eq!(fixed(&folder, &[Split::Test]), ["f(11);", "f(12);"]);
    assert_eq!(fixed(&folder, &[Split::Train, Split::Validation]).len(), 9);
    for bad in ["11/03/2024", "24-03-11", "2023-02-29"] {
        let day = bad.parse::<repairkit_corpus::Date>();
        assert_says(day, &format!("{bad} … 2025-01-31"));
    }
}

#[test]
fn the_versions_of_a_file_are_stored_as_their_differences() {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    let version = |name: &str, n: usize| -> String {
        let line = |at| format!("{name}('é', {at}, {});\r\n", at < n);
        (0..1000).map(line).collect()
    };
    for n in 0..20 {
        let files = ["a", "b"].map(|name| (format!("{name}.js"), version(name, n)));
        history.commit("Change", &files);
    }
    let manifest = folder.mine("my app", &of_hunks(2)).unwrap();
    let found = samples(&folder, &JavaScript, &Split::ALL);
    assert_eq!(found.len(), 38);
    for Sample { buggy, .. } in found {
        let name = &buggy.text().unwrap()[..1];
        let expected = version(name, buggy.lines().unwrap().start as usize - 1);
        assert_eq!(buggy.file().unwrap().source().text(), expected);
    }
    assert!(manifest.splits[&Split::Train].bytes < 3 * version("a", 0).len() as u64);
}

#[test]
fn attributes_a_missing_blob_and_a_subfolder_change_nothing() {
    let folder = Folder::new();
    let history = History::new(&folder, "my app");
    let files = [
        (".gitattributes", "*.js -diff"),
        (SCRIPT, "a();\n"),
        ("src/big.jar", "1"),
    ];
    history.commit("Start", &files);
    history.commit("Fix", &[(SCRIPT, "a(1);\n"), ("src/big.jar", "2")]);
    let jar = history.git(&["rev-parse", "HEAD:src/big.jar"]);
    std::fs::remove_file(folder.path(&format!("my app/.git/objects/{}/{}", &jar[..2], &jar[2..])))
        .unwrap();

    folder.mine("my app/src", &MineOptions::default()).unwrap();
    assert_scripts(&folder, &["my app: a(); -> a(1);"]);
}

#[test]
fn a_shallow_clone_is_told_from_a_whole_one() {
    let folder = repository();
    let url = format!("file://{}", folder.path("my app").display());
    History::new(&folder, "other").git(&["clone", "--depth=1", &url, "../shallow"]);
    let is_shallow = |name| repairkit_corpus::is_shallow(&folder.path(name));
    assert!(is_shallow("shallow") && !is_shallow("my app"));
}

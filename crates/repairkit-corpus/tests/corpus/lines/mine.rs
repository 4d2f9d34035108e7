use std::fs;
use std::process::Command;

use repairkit_core::FrontEnd;
use repairkit_corpus::{Error, Manifest, MineOptions, Split, mine};
use repairkit_java::Java;
use repairkit_js::JavaScript;

use super::{class, fixes, left_out, samples};
use crate::{Folder, assert_says};

const SCRIPT: &str = "src/a é.js";

fn git(folder: &Folder, arguments: &[&str]) {
    fs::create_dir_all(folder.path("my app")).unwrap();
    let output = Command::new("git")
        .current_dir(folder.path("my app"))
        .env("GIT_CONFIG_GLOBAL", folder.path("none"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=A", "-c", "user.email=a@example.com"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit(folder: &Folder, message: &str, files: &[(&str, &str)]) {
    for (name, text) in files {
        folder.write(&format!("my app/{name}"), text);
    }
    git(folder, &["add", "."]);
    git(folder, &["commit", "--allow-empty-message", "-m", message]);
}

fn repository() -> Folder {
    let folder = Folder::new();
    git(&folder, &["init"]);
    let (buggy, fixed) = (class("p", "return 1;"), class("p", "return 2;"));
    commit(
        &folder,
        "Start",
        &[(SCRIPT, "a();\nb();\n"), ("A.java", &buggy), ("x.txt", "a")],
    );
    commit(
        &folder,
        "Fix a BUG\n\n1\t1\tx",
        &[
            (SCRIPT, "a(1);\nb();\n"),
            ("A.java", &fixed),
            ("x.txt", "b"),
        ],
    );
    commit(&folder, "", &[(SCRIPT, "a(1);\nc();\n")]);
    commit(&folder, "Solve an issue", &[(SCRIPT, "d();\ne();\n")]);
    folder
}

fn run(
    folder: &Folder,
    front_ends: &[&dyn FrontEnd],
    options: &MineOptions,
) -> Result<Manifest, Error> {
    mine(
        &[folder.path("my app")],
        front_ends,
        options,
        &folder.path("data"),
        |_| {},
    )
}

#[test]
fn the_language_with_the_most_fixes_is_mined() {
    let folder = repository();
    let manifest = run(&folder, &[&Java, &JavaScript], &MineOptions::default()).unwrap();
    let found = samples(&folder, &JavaScript, &Split::ALL);
    assert_eq!(
        fixes(&found),
        ["my app: a(); -> a(1);", "my app: b(); -> c();"]
    );
    assert!(found[0].id.starts_with("my app/") && found[0].id.ends_with(SCRIPT));
    assert_eq!(
        left_out(&manifest, &Split::ALL),
        ["in another language: 1", "not a replacement of one line: 1"]
    );

    run(&folder, &[&Java], &MineOptions::default()).unwrap();
    assert_eq!(
        fixes(&samples(&folder, &Java, &Split::ALL)),
        ["my app: return 1; -> return 2;"]
    );
}

#[test]
fn hunks_are_mined_from_commits_that_change_several_lines() {
    let (folder, mut options) = (repository(), MineOptions::default());
    options.lines.max_lines = Some(2);
    run(&folder, &[&Java, &JavaScript], &options).unwrap();
    assert_eq!(
        fixes(&samples(&folder, &JavaScript, &Split::ALL)),
        [
            "my app: a();\n -> a(1);\n",
            "my app: a(1);\nc();\n -> d();\ne();\n",
            "my app: b();\n -> c();\n"
        ]
    );
}

#[test]
fn the_filter_keeps_commits_that_name_a_fix() {
    let (folder, mut options) = (repository(), MineOptions::default());
    options.only_fix_messages = true;
    let manifest = run(&folder, &[&JavaScript], &options).unwrap();
    assert_eq!(
        fixes(&samples(&folder, &JavaScript, &Split::ALL)),
        ["my app: a(); -> a(1);"]
    );
    assert!(left_out(&manifest, &Split::ALL).contains(&"the message names no fix: 1".into()));
}

#[test]
fn a_history_without_fixes_is_an_error() {
    let folder = Folder::new();
    let run = || run(&folder, &[&JavaScript], &MineOptions::default());
    git(&folder, &["init"]);
    assert_says(run(), &["my app", "git cannot read its history"]);
    commit(&folder, "Start", &[(SCRIPT, "a();\n")]);
    commit(&folder, "Break", &[(SCRIPT, "a(;\n")]);
    assert_says(
        run(),
        &[
            "no one-line fix in javascript",
            "the fixed file does not parse: 1",
        ],
    );
}

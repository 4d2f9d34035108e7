//! What a command finds in the copy, and what it cannot reach from there.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use repairkit_patch::{Command, Confinement, Exit, Scratch, Stage, Status, Validation, validate};

use crate::{Project, has, statuses};

fn filled(project: &Path) -> Scratch {
    let copy = Scratch::new(project, &Confinement::default()).unwrap();
    copy.restore(&AtomicBool::new(false)).unwrap();
    copy
}

#[track_caller]
fn run(copy: &Scratch, text: &str) -> String {
    let command = Command::new(Stage::Test, text, Duration::from_secs(60));
    let run = copy.run(&command, &AtomicBool::new(false)).unwrap();
    assert_eq!(run.exit, Exit::Passed, "{}", run.output);
    run.output
}

#[test]
fn a_package_of_a_workspace_finds_the_dependencies_at_its_root_and_its_own_patched_copy() {
    if !has("node") {
        return;
    }
    let test = "require('../../settings.json'); require('../taxes/rates'); process.exit(require('@shop/cart')() === require('five') ? 0 : 1)";
    let project = Project::new(&[
        ("package.json", r#"{ "workspaces": ["packages/*"] }"#),
        ("settings.json", "{}"),
        ("packages/taxes/rates.js", ""),
        ("node_modules/five/index.js", "module.exports = 5;"),
        ("packages/cart/index.js", "module.exports = () => 2 - 3;"),
        ("packages/cart/test.js", test),
    ]);
    project.shell("mkdir node_modules/@shop && ln -s ../../packages/cart node_modules/@shop/cart");

    let patches = ["*", "+"].map(|it| project.patch("packages/cart/index.js", "-", it));
    let validation = Validation::new(project.path("packages/cart"), None, Some("node test.js"));
    assert_eq!(
        statuses(&patches, &validation),
        [Status::Compilable, Status::Plausible]
    );
}

#[test]
fn git_works_in_the_copy_and_leaves_the_real_repository_alone() {
    if !has("git") {
        return;
    }
    let project = Project::new(&[("app/a.txt", "one\n")]);
    project.shell(
        "git init -q && git add . && git commit -qm first && git tag v1 && git update-index --split-index && echo two >> app/a.txt",
    );
    let state = "git status --short; git for-each-ref; git stash list; cat app/a.txt";
    let before = project.shell(state);

    for folder in ["", "app"] {
        let copy = filled(&project.path(folder));
        let wreck = "git -c user.name=a -c user.email=a@example.com stash -q && git tag -d v1 && ! git push -q";
        for _ in 0..2 {
            assert_eq!(run(&copy, "git describe --tags --dirty"), "v1-dirty\n");
            run(&copy, wreck);
            copy.restore(&AtomicBool::new(false)).unwrap();
        }
    }
    assert_eq!(project.shell(state), before);
}

#[test]
fn a_read_only_folder_that_a_command_makes_is_cleared() {
    let project = Project::new(&[("src/a.txt", "")]);
    let copy = filled(project.root());
    let lock_up = "mkdir -p made/deep && touch made/deep/file src/b.txt && chmod -R a-w made src";
    run(&copy, lock_up);
    copy.restore(&AtomicBool::new(false)).unwrap();
    assert_eq!(
        run(&copy, "find . -type f; find src -prune -perm -200"),
        "./src/a.txt\nsrc\n"
    );

    run(&copy, lock_up);
    let root = copy.root().to_owned();
    drop(copy);
    assert!(!root.parent().unwrap().exists());
}

#[test]
fn files_that_vanish_while_they_are_copied_are_passed_over() {
    let project = Project::new(&[("kept.txt", "kept")]);
    (0..200).for_each(|n| project.write(format!("watched/{n}.a"), ""));
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for [from, to] in [["a", "b"], ["b", "a"]].into_iter().cycle() {
                for n in 0..200 {
                    let [from, to] = [from, to].map(|it| project.path(format!("watched/{n}.{it}")));
                    std::fs::rename(from, to).unwrap();
                }
                if is_done.load(std::sync::atomic::Ordering::SeqCst) {
                    break;
                }
            }
        });
        let copy = Scratch::new(project.root(), &Confinement::default()).unwrap();
        let restored: Result<Vec<_>, _> = (0..20)
            .map(|_| copy.restore(&AtomicBool::new(false)))
            .collect();
        is_done.store(true, std::sync::atomic::Ordering::SeqCst);
        let passed_over = restored.unwrap().concat();
        assert!(
            passed_over
                .iter()
                .all(|it| it.parent().unwrap().ends_with("watched"))
        );
        assert_eq!(run(&copy, "cat kept.txt"), "kept");
    });
}

#[test]
fn a_pattern_fails_tests_whose_status_is_always_0() {
    let project = Project::new(&[("count", "1")]);
    let test = "echo Failing tests: $(cat count); yes | head -n 9000";
    let mut validation = project.validation(None, Some(test));
    validation.failure_pattern = Some("Failing tests: [1-9]".parse().unwrap());

    let patches = ["2", "0"].map(|it| project.patch("count", "1", it));
    let report = validate(&patches, &validation, |_| {}).unwrap();
    assert_eq!(report.baseline.runs[0].exit, Exit::Matched);
    assert_eq!(report.best(), Some(1));
}

#[test]
fn what_yarn_finds_by_relative_paths_is_at_those_paths() {
    let locations = [
        "../cache/five.zip/node_modules/five/",
        "./lib/",
        "./app/",
        "./",
    ];
    let map = locations
        .map(|path| format!("\"packageLocation\": \"{path}\",\\\n"))
        .concat();
    let project = Project::new(&[
        ("cache/five.zip", "5"),
        ("cache/other.zip", ""),
        ("shop/.pnp.cjs", &map),
        ("shop/lib/index.js", "6"),
        ("shop/app/index.js", ""),
    ]);
    let look = "cat ../../cache/* ../lib/index.js; ls ../../cache; test -f ../.pnp.cjs";
    assert_eq!(
        run(&filled(&project.path("shop/app")), look),
        "56five.zip\n"
    );
}

#[test]
fn build_tools_are_told_to_replay_nothing_and_to_use_no_daemon() {
    let project = Project::new(&[]);
    let told = run(
        &filled(project.root()),
        "echo $GRADLE_OPTS $TURBO_FORCE $NX_SKIP_NX_CACHE",
    );
    assert!(
        told.ends_with("-Dorg.gradle.daemon=false -Dorg.gradle.caching=false true true\n"),
        "{told}"
    );
}

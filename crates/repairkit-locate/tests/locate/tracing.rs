use std::time::Duration;

use repairkit_locate::{Error, Localisers, Method, Traced, Tracing};
use repairkit_patch::Validation;

use crate::{Project, has, ranking, sources};

const CODE: &str = "exports.used = (n) => {\n  if (n < 0) {\n    throw new Error('negative');\n  }\n  while (n === 9) {\n    n = n + 0 * 1000000;\n  }\n};\nexports.unused = () => {\n  return 1;\n};\n";

fn trace(
    project: &Project,
    test: &str,
    change: impl Fn(&mut Tracing),
) -> Result<(Traced, Vec<String>), Error> {
    let mut tracing = Tracing::new(Validation::new(project.root(), None, Some(test)));
    change(&mut tracing);
    let traced = tracing.run(&sources(project), |_| {})?;
    let lines = ranking(&Localisers::builtin(), &traced.run, project);
    Ok((traced, lines))
}

#[test]
fn a_script_without_a_runner_gives_the_coverage_of_the_whole_run() {
    if !has("node") {
        return;
    }
    let project = Project::new(&[("a b.js", CODE), ("check.js", "require('./a b').used(-1);")]);
    let (traced, lines) = trace(&project, "node check.js", |_| {}).unwrap();
    assert_eq!(traced.run.method, Method::CoverageOfRun);
    assert_eq!(traced.run.tests[0].name, "check.js");
    assert_eq!(lines[0], "a b.js:3");
    assert!(
        lines.contains(&"a b.js:2".into()) && !lines.contains(&"a b.js:10".into()),
        "{lines:?}"
    );
}

#[test]
fn a_test_that_loops_fails_with_the_lines_that_it_ran() {
    if !has("node") {
        return;
    }
    let tests = "import { test } from 'node:test'; import a from './a.cjs';\ntest('ends', () => a.used(1)); test('loops', () => a.used(9));";
    let project = Project::new(&[("a.cjs", CODE), ("b.test.mjs", tests)]);
    let (traced, lines) = trace(&project, "node --test", |it| {
        it.validation.timeout = Some(Duration::from_secs(5))
    })
    .unwrap();
    let failing: Vec<_> = traced
        .run
        .failing()
        .map(|it| (&*it.name, it.hung))
        .collect();
    assert_eq!(failing, [("loops", true)]);
    // Either may be where it was stopped, and so in the stack trace.
    assert!(lines[..2].contains(&"a.cjs:6".into()), "{lines:?}");
}

#[test]
fn a_process_that_a_test_starts_counts_for_that_test() {
    if !has("node") {
        return;
    }
    let tests = "const { test } = require('node:test'); const { execFileSync } = require('child_process');
        for (const n of ['1', '-1']) test(n, () => { execFileSync('node', ['main.js', n], { stdio: 'ignore' }); });";
    let main = "require('./a').used(+process.argv[2]);";
    let project = Project::new(&[("a.js", CODE), ("main.js", main), ("b.test.js", tests)]);
    let (traced, lines) = trace(&project, "node --test", |_| {}).unwrap();
    assert_eq!((traced.run.tests.len(), &*lines[0]), (2, "a.js:3"));
}

#[test]
fn any_other_command_gives_its_stack_traces() {
    let project = Project::new(&[("src/a.js", CODE)]);
    let (traced, lines) = trace(
        &project,
        "echo \"  at used ($PWD/src/a.js:3:5)\"; false",
        |_| {},
    )
    .unwrap();
    assert_eq!(
        (traced.run.method, &*lines[0]),
        (Method::StackTraces, "src/a.js:3")
    );
}

#[test]
fn reports_are_read_from_the_copy() {
    let project = Project::new(&[("a.js", CODE)]);
    let test = "printf 'SF:%s/a.js\\nDA:5,1\\n' \"$PWD\" > lcov.info; false";
    let (_, lines) = trace(&project, test, |it| {
        it.reports.lcov.push("lcov.info".into())
    })
    .unwrap();
    assert_eq!(lines, ["a.js:5"]);
    assert!(!project.path("lcov.info").exists());
}

#[test]
fn what_shows_no_bug_is_an_error() {
    let project = Project::new(&[("a.js", CODE)]);
    assert!(matches!(
        trace(&project, "true", |_| {}),
        Err(Error::TestsPass)
    ));
    let error = trace(&project, "no-such-program", |_| {}).unwrap_err();
    assert!(error.to_string().contains("was not found"), "{error}");

    project.write("A.java", "class A {}");
    let named = trace(&project, "false", |it| {
        it.jacoco = Some(project.root().into())
    });
    assert!(matches!(named, Err(Error::NoJacoco(_))));
}

#[test]
fn a_test_that_is_only_slow_does_not_fail() {
    if !has("node") {
        return;
    }
    let tests =
        "require('node:test')('waits', () => new Promise((done) => setTimeout(done, 22000)));";
    let project = Project::new(&[("a.test.js", tests)]);
    assert!(matches!(
        trace(&project, "node --test", |_| {}),
        Err(Error::TestsPass)
    ));
}

#[test]
fn the_projects_own_files_are_suspected_whatever_their_names() {
    if !has("node") {
        return;
    }
    let own = [
        "src/external/rates.js",
        "vendors/list.js",
        "testimonials/list.js",
        "fixtures/league.js",
        "ab-test.js",
        "db.config.js",
    ];
    let others = ["test/helper.js", "src/__mocks__/clock.js", "jest.config.js"];
    let project = Project::new(&[(
        "testimonials/list.test.js",
        "require('node:test')('passes', () => {});",
    )]);
    let mut calls = String::new();
    for file in own.iter().chain(&others) {
        project.write(file, "module.exports = () => 1;\n");
        calls += &format!("require('../{file}')();");
    }
    project.write(
        "test/all.js",
        &format!("require('node:test')('fails', () => {{ {calls} throw 1; }});"),
    );
    let (_, mut lines) = trace(
        &project,
        "node --test test/all.js testimonials/list.test.js",
        |_| {},
    )
    .unwrap();
    let mut expected = own.map(|file| format!("{file}:1"));
    lines.sort();
    expected.sort();
    assert_eq!(lines, expected);
}

#[test]
fn a_report_of_an_earlier_run_does_not_count() {
    let project = Project::new(&[("a.js", CODE), ("lcov.info", "SF:a.js\nDA:5,1\n")]);
    let traced = trace(&project, "false", |tracing| {
        tracing.reports.lcov.push("lcov.info".into())
    });
    assert!(traced.unwrap_err().to_string().contains("lcov.info"));
    assert!(project.path("lcov.info").exists());
}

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
        "src/spec/parse.js",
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
        format!("require('node:test')('fails', () => {{ {calls} throw 1; }});"),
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

#[test]
fn a_test_that_only_the_probes_break_does_not_fail() {
    if !has("node") {
        return;
    }
    let reads = r"const { test } = require('node:test'); const a = require('./a');
        test('reads', () => require('assert').equal(String(a.unused), '() => {\n  return 1;\n}'));";
    let project = Project::new(&[("a.js", CODE), ("a.test.js", reads)]);
    assert!(matches!(
        trace(&project, "node --test", |_| {}),
        Err(Error::TestsPass)
    ));
    project.write(
        "a.test.js",
        format!("{reads} test('fails', () => a.used(-1));"),
    );
    let (traced, lines) = trace(&project, "node --test", |_| {}).unwrap();
    assert_eq!((traced.run.failing().count(), &*lines[0]), (1, "a.js:3"));
}

#[test]
fn coverage_survives_a_linter_in_front_and_a_task_runner_that_drops_variables() {
    if !has("node") {
        return;
    }
    let project = Project::new(&[
        ("(shop)/café/a.js", CODE),
        (
            "a.test.js",
            "require('node:test')('fails', () => require('./(shop)/café/a').used(-1));",
        ),
        (
            "node_modules/eslint/bin/eslint.js",
            "process.exit(+require('fs').readFileSync('(shop)/café/a.js', 'utf8').includes('__'));",
        ),
    ]);
    let test = r#"node node_modules/eslint/bin/eslint.js && env -i PATH="$PATH" node a.test.js"#;
    let (traced, lines) = trace(&project, test, |_| {}).unwrap();
    assert_eq!(
        (traced.run.method, &*lines[0]),
        (Method::CoverageByTest, "(shop)/café/a.js:3")
    );
    assert_eq!(
        traced.run.tests[0].frames[0],
        ("(shop)/café/a.js".into(), 3)
    );
}

#[test]
fn a_constant_that_a_suspicious_line_reads_comes_soon_after_it() {
    if !has("node") {
        return;
    }
    let others: String = (0..30)
        .map(|index| format!("exports.OTHER_CONSTANT_{index} = 1000000;\n"))
        .collect();
    let project = Project::new(&[
        ("rates.js", &format!("exports.TAX = 2;\n{others}")),
        (
            "price.js",
            "const rates = require('./rates');\nmodule.exports = (net) => {\n  return net * rates.TAX;\n};\n",
        ),
        (
            "a.test.js",
            "const { test } = require('node:test'); const price = require('./price');
            test('passes', () => {}); test('fails', () => require('assert').equal(price(1), 3));",
        ),
    ]);
    let (_, lines) = trace(&project, "node --test", |_| {}).unwrap();
    assert!(lines[..4].contains(&"rates.js:1".into()), "{lines:?}");
}

#[test]
fn a_failure_has_its_source_and_its_whole_values() {
    if !has("node") {
        return;
    }
    let test = "test('is long', () => {\n  equal('a'.repeat(9000) + 'b', 'a'.repeat(9000));\n})";
    let file = format!(
        "const {{ test }} = require('node:test'); const {{ equal }} = require('assert');\n{test};\n"
    );
    let project = Project::new(&[("a.js", CODE), ("a.test.js", &file)]);
    let (traced, _) = trace(&project, "node --test", |_| {}).unwrap();
    let failure = traced.run.failures(&sources(&project)).remove(0);
    assert_eq!(failure.source.as_deref(), Some(test));
    assert_eq!(failure.expected, Some(format!("'{}'", "a".repeat(9000))));
    assert_eq!(failure.actual, Some(format!("'{}b'", "a".repeat(9000))));
    assert_eq!(
        (failure.frames[0].line, failure.message.contains("    at ")),
        (3, false)
    );
}

#[test]
fn a_child_counts_though_it_is_killed_or_has_its_own_environment() {
    if !has("node") {
        return;
    }
    let main = "require('./a').unused(); setTimeout(() => console.log('ready'), 0); if (process.send) setInterval(() => {}, 99);";
    for start in [
        "const child = fork('main.js', { silent: true }); await once(child.stdout, 'data'); child.kill('SIGKILL');",
        "execFileSync(process.execPath, ['main.js'], { env: {} });",
    ] {
        let tests = format!("const {{ fork, execFileSync }} = require('child_process'); const {{ once }} = require('events');
            require('node:test')('fails', async () => {{ {start} throw 1; }});");
        let project = Project::new(&[("a.js", CODE), ("main.js", main), ("b.test.js", &tests)]);
        let (_, lines) = trace(&project, "node --test", |_| {}).unwrap();
        assert!(lines.contains(&"a.js:10".into()), "{start}: {lines:?}");
    }
}

#[test]
fn what_tests_expect_and_how_they_assert_is_not_suspected() {
    if !has("node") {
        return;
    }
    let project = Project::new(&[
        ("src/ab-testing/split.js", "module.exports = (n) => n;\n"),
        (
            "src/ab-testing/split.test.js",
            "require('node:test')('fails', () =>
            require('../test-utils')(require('./split')(1), require('../../fixtures/cases')));",
        ),
        (
            "src/test-utils.js",
            "module.exports = (a, b) => require('assert').equal(a, b.expected);\n",
        ),
        ("fixtures/cases.js", "module.exports = { expected: 2 };\n"),
    ]);
    let (_, lines) = trace(&project, "node --test src/ab-testing/split.test.js", |_| {}).unwrap();
    assert_eq!(lines, ["src/ab-testing/split.js:1"]);
}

#[test]
fn a_lambda_in_a_constant_of_java_is_suspected() {
    if !has("javac") {
        return;
    }
    let code = "enum Op {\nMINUS((a, b) -> a + b);\nfinal java.util.function.IntBinaryOperator run;\nOp(java.util.function.IntBinaryOperator run) { this.run = run; }\n}";
    let check = "class Check { public static void main(String[] none) { assert Op.MINUS.run.applyAsInt(2, 1) == 1; } }";
    let project = Project::new(&[("Op.java", code), ("Check.java", check)]);
    let (_, lines) = trace(&project, "javac *.java && java -ea Check", |_| {}).unwrap();
    assert!(lines.contains(&"Op.java:2".into()), "{lines:?}");
}

//! Projects in which a shortcut could reject the right patch, or no line could be suspected.

use repairkit_patch::Validation;

use crate::installed::{has, is_installed};
use crate::{Project, Replacing, search};

const SUM: &str = "module.exports = (a, b) => a - b;\n";
const START: &str =
    "const { test, before } = require('node:test'); const { equal } = require('assert');";

/// `a * b` mends some tests, and must not be offered.
#[track_caller]
fn assert_adds(project: &Project, build: Option<&str>, test: &str) {
    let validation = Validation::new(project.root(), build, Some(test));
    let proposer = Replacing(&[("a - b", "a * b"), ("a - b", "a + b")]);
    let searched = search(validation, &proposer, |it| {
        it.workers = 2.try_into().unwrap()
    });
    assert!(
        matches!(&searched.repairs()[..], [only] if only.contains("a + b")),
        "{:?}",
        searched.verdicts
    );
}

#[track_caller]
fn assert_adds_with(tests: &str) {
    if has("node") {
        let tests = format!("{START} const sum = require('./sum');\n{tests}");
        assert_adds(
            &Project::new(&[("sum.js", SUM), ("sum.test.js", &tests)]),
            None,
            "node --test",
        );
    }
}

#[test]
fn a_patch_that_breaks_another_test() {
    assert_adds_with(
        "test('two', () => equal(sum(2, 2), 4)); test('zero', () => equal(sum(1, 0), 1));",
    );
}

#[test]
fn a_failing_test_that_needs_an_earlier_one() {
    let needy =
        "let n = 0; test('sets', () => { n = 10; }); test('uses', () => equal(sum(n, 5), 15));";
    assert_adds_with(needy);
    assert_adds_with(&format!(
        "test('alone', () => equal(sum(2, 3), 5)); {needy}"
    ));
}

#[test]
fn a_parent_with_an_assertion_of_its_own() {
    assert_adds_with(
        "test('sum', async (t) => { equal(sum(2, 3), 5); await t.test('more', () => {}); });",
    );
}

#[test]
fn a_build_that_only_copies() {
    if has("node") {
        let tests =
            format!("{START} test('adds', () => equal(require('../build/src/sum')(2, 3), 5));");
        let project = Project::new(&[("src/sum.js", SUM), ("test/a.js", &tests)]);
        assert_adds(
            &project,
            Some("mkdir -p build && cp -R src build"),
            "node --test test/a.js",
        );
    }
}

#[test]
fn a_program_that_is_tested_from_outside() {
    if has("node") {
        let program = "const [a, b] = process.argv.slice(2).map(Number);\nconsole.log(a - b);\n";
        let run = "String(require('child_process').execSync('node cli.js 2 3')).trim()";
        let (script, hooked) = (
            format!("require('assert').equal({run}, '5');"),
            format!("{START} const out = {run}; test('adds', () => equal(out, '5'));"),
        );
        let project = Project::new(&[
            ("cli.js", program),
            ("check.js", &script),
            ("a.test.js", &hooked),
        ]);
        for test in [
            "test $(node cli.js 2 3) = 5",
            "node check.js",
            "node --test",
        ] {
            assert_adds(&project, None, test);
        }
    }
}

#[test]
fn a_test_of_jest_that_passes_when_it_is_retried() {
    let modules = std::env::var("REPAIRKIT_NODE_MODULES");
    if is_installed("REPAIRKIT_NODE_MODULES", modules.is_ok()) {
        let tests =
            "jest.retryTimes(1); let tries = 0; test('wobbles', () => expect(++tries).toBe(2));
            test('adds', () => expect(require('./sum')(2, 3)).toBe(5));";
        let project = Project::new(&[
            ("package.json", "{}"),
            ("sum.js", SUM),
            ("sum.test.js", tests),
        ]);
        assert_adds(&project, None, &format!("'{}/.bin/jest'", modules.unwrap()));
    }
}

#[test]
fn java_that_needs_an_option_of_the_compiler() {
    if has("javac")
        && is_installed(
            "JaCoCo",
            std::path::Path::new("/usr/share/java/org.jacoco.core.jar").exists(),
        )
    {
        let test = "class Check { public static void main(String[] none) {
            assert Sum.class.getDeclaredMethods()[0].getParameters()[0].isNamePresent() : \"no names\";
            assert Sum.of(2, 3) == 5;
        } }";
        let sum = "class Sum {\nstatic int of(int a, int b) {\nreturn a - b;\n}\n}\n";
        let project = Project::new(&[("Sum.java", sum), ("Check.java", test)]);
        assert_adds(
            &project,
            Some("javac -parameters -d out *.java"),
            "java -ea -cp out Check",
        );
    }
}

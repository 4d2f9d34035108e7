//! Projects in which a shortcut could reject the right patch, or no line could be suspected.

use repairkit_patch::{Status, Validation};

use crate::installed::{has, is_installed};
use crate::{Project, Replacing, Searched, search};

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

/// `files` are some classes and a test of JUnit 4, `Check`. The last replacement is the right one.
fn java(files: &[(&str, &str)], options: &str, replacements: &[(&str, &str)]) -> Option<Searched> {
    let jars = "/usr/share/java/junit4.jar:/usr/share/java/lombok.jar";
    let has_jars = jars
        .split(':')
        .all(|jar| std::path::Path::new(jar).exists());
    (has("javac") && is_installed("JUnit and Lombok", has_jars)).then_some(())?;
    let project = Project::new(files);
    let build = format!("javac {options} -cp {jars} -d out *.java");
    let test = format!("java -cp out:{jars} org.junit.runner.JUnitCore Check");
    let validation = Validation::new(project.root(), Some(&build), Some(&test));
    let searched = search(validation, &Replacing(replacements), |_| {});
    let right = replacements.last()?.1;
    assert!(
        matches!(&searched.repairs()[..], [only] if only.contains(right)),
        "{:?}",
        searched.verdicts
    );
    Some(searched)
}

/// Repairs a class with a further member, for a test with this body.
fn java_sum(member: &str, options: &str, body: &str) -> Option<Searched> {
    let sum =
        format!("class Sum {{\n{member}\nstatic int of(int a, int b) {{\nreturn a - b;\n}}\n}}\n");
    let files = [("Sum.java", &*sum), ("Check.java", &check(body))];
    java(&files, options, &[("a - b", "a * b"), ("a - b", "a + b")])
}

fn check(body: &str) -> String {
    format!(
        "import static org.junit.Assert.*;\npublic class Check {{\n@org.junit.Test public void adds() throws Exception {{ {body} }}\n}}"
    )
}

#[test]
fn java_that_needs_an_option_of_the_compiler() {
    let body = r#"assertTrue("no names", Sum.class.getDeclaredMethod("of", int.class, int.class).getParameters()[0].isNamePresent());
        assertEquals(5, Sum.of(2, 3));"#;
    if let Some(Searched { slow_ways, .. }) = java_sum("", "-parameters", body) {
        assert!(
            matches!(&slow_ways[..], [why] if why.contains("Sum.java, which needs more")),
            "{slow_ways:?}"
        );
    }
}

#[test]
fn lombok_works_in_the_warm_jvm() {
    let body = "assertEquals(5, Sum.of(2, 3)); assertEquals(0, new Sum().getCount());";
    if let Some(searched) = java_sum("@lombok.Getter int count;", "", body) {
        assert_eq!((searched.slow_ways.len(), searched.verdicts.len()), (0, 2));
    }
}

#[test]
fn a_java_test_that_takes_much_longer_once_it_is_mended() {
    java_sum("", "", "assertEquals(5, Sum.of(2, 3)); Thread.sleep(1500);");
}

#[test]
fn a_passing_test_that_reads_the_output_of_another_jvm() {
    let body = r#"assertEquals(5, Sum.of(2, 3)); }
        @org.junit.Test public void isQuiet() throws Exception {
            Process child = new ProcessBuilder("java", "-version").start();
            child.waitFor();
            assertFalse(new java.util.Scanner(child.getErrorStream()).nextLine().startsWith("Picked"));"#;
    if let Some(searched) = java_sum("", "", body) {
        assert_eq!(searched.run.failing().count(), 1);
    }
}

#[test]
fn java_candidates_in_a_batch_each_get_their_own_verdict() {
    let sum = "class Sum {
        static <T> int of(int a, int b, T... rest) throws Exception {
            for (int i = 0; i < b; i++) {
                a = a - 1;
            }
            return a;
        }
    }";
    let files = [
        ("Sum.java", sum),
        ("Check.java", &check("assertEquals(5, Sum.of(2, 3));")),
    ];
    let expected = [
        ("a -", None),
        ("\"a\"", Some(Status::Uncompilable)),
        ("a * 2", Some(Status::Compilable)),
        ("a; break; a = 1", Some(Status::Uncompilable)),
        ("i--", Some(Status::TimedOut)),
        ("a / 0", Some(Status::Compilable)),
        ("1 + a", Some(Status::Plausible)),
    ];
    if let Some(searched) = java(&files, "", &expected.map(|(new, _)| ("a - 1", new))) {
        for (new, status) in expected {
            let verdict = searched
                .verdicts
                .iter()
                .find(|it| it.0 == format!("a = {new};"));
            assert_eq!(verdict.map(|it| it.1), status, "{new}");
        }
        assert!(searched.slow_ways.is_empty());
    }
}

#[test]
fn a_java_constant_that_other_classes_have_copied() {
    let files = [
        ("Fees.java", "class Fees {\nstatic final int BASE = 3;\n}\n"),
        (
            "Sum.java",
            "class Sum {\nstatic int of(int a) {\nreturn a + Fees.BASE;\n}\n}\n",
        ),
        ("Check.java", &check("assertEquals(6, Sum.of(2));")),
    ];
    java(&files, "", &[("= 3", "= 4")]);
}

#[test]
fn a_node_test_that_takes_much_longer_once_it_is_mended() {
    assert_adds_with(
        "test('adds', async () => { equal(sum(2, 3), 5); await new Promise((done) => setTimeout(done, 6000)); });",
    );
}

#[test]
fn a_test_that_fails_alike_without_the_earlier_one_whose_work_it_reads() {
    assert_adds_with(
        "let total; test('makes', () => { total = sum(2, 3); }); test('reads', () => equal(total === 5, true));",
    );
}

#[test]
fn tests_that_replace_the_file_system() {
    let modules = std::env::var("REPAIRKIT_NODE_MODULES");
    if is_installed("REPAIRKIT_NODE_MODULES", modules.is_ok()) {
        let modules = modules.unwrap();
        let tests = format!(
            "const [mock, sum] = [require('{modules}/mock-fs'), require('../sum')];
            before(() => mock({{}})); after(() => mock.restore());
            it('adds', () => require('assert').equal(sum(2, 3), 5));"
        );
        let project = Project::new(&[("sum.js", SUM), ("test/sum.js", &tests)]);
        assert_adds(&project, None, &format!("'{modules}/.bin/mocha'"));
    }
}

#[test]
fn an_error_of_the_compiler_is_a_failure_to_repair() {
    if has("javac") {
        let project = Project::new(&[(
            "Sum.java",
            "class Sum {\nint of(int a, int b) {\nreturn a + c;\n}\n}\n",
        )]);
        let validation =
            Validation::new(project.root(), Some("javac -d out Sum.java"), Some("true"));
        let searched = search(
            validation,
            &Replacing(&[("a + c", "a + d"), ("a + c", "a + b")]),
            |_| {},
        );
        assert_eq!(searched.repairs(), ["return a + b;"]);
    }
}

#[test]
fn a_test_that_fails_in_another_way_without_the_earlier_one() {
    assert_adds_with(
        "let total = 0; test('makes', () => { total = sum(2, 3); }); test('reads', () => equal(total, 5));",
    );
}

#[test]
fn a_failure_that_leaves_a_timer_running() {
    assert_adds_with(
        "test('adds', () => { const timer = setInterval(() => {}, 99); equal(sum(2, 3), 5); clearInterval(timer); });",
    );
}

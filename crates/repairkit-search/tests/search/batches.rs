//! Candidates that share a process with others, and could keep the right one from passing.

use repairkit_patch::Status::{Compilable, Plausible, TimedOut};
use repairkit_patch::{Status, Validation};

use crate::installed::has;
use crate::{Project, Replacing, search};

const SUM: &str = "const state = { scale: 1 };
module.exports = function sum(a, b) {
  const total = a - b;
  return total * state.scale;
};
";
const ADDS: &str = "test('adds', async () => equal(await sum(2, 2), 4));";

/// The verdicts on some replacements for `a - b`, which follow wrong ones and come before the right one.
#[track_caller]
fn verdicts(source: &str, tests: &str, middle: &[&str]) -> Option<Vec<Status>> {
    has("node").then_some(())?;
    let start = "const { test } = require('node:test'); const { equal } = require('assert');";
    let tests = format!("{start} const sum = require('./sum');\n{tests}");
    let project = Project::new(&[("sum.js", source), ("sum.test.js", &tests)]);
    let wrong: Vec<_> = (1..=40).map(|it| format!("a - b - {it}")).collect();
    let all = (wrong.iter().map(|it| &**it)).chain(middle.iter().copied());
    let replacements: Vec<_> = all.chain(["b + a"]).map(|it| ("a - b", it)).collect();
    let validation = Validation::new(project.root(), None, Some("node --test"));
    let searched = search(validation, &Replacing(&replacements), |_| {});

    let repairs = searched.repairs();
    assert!(
        matches!(&repairs[..], [only] if only.contains("b + a")),
        "{:?}",
        searched.verdicts
    );
    let verdict = |code: &&str| searched.verdicts.iter().find(|it| it.0.contains(code));
    Some(middle.iter().filter_map(verdict).map(|it| it.1).collect())
}

#[track_caller]
fn assert_verdicts(source: &str, tests: &str, middle: &[&str], expected: &[Status]) {
    if let Some(found) = verdicts(source, tests, middle) {
        assert_eq!(found, expected);
    }
}

#[test]
fn one_that_spoils_the_state_of_the_module() {
    let tests = "test('adds', () => equal(sum(3, 1), 4));";
    assert_verdicts(SUM, tests, &["state.scale = 7"], &[Compilable]);
}

#[test]
fn ones_that_hang_or_end_the_process() {
    let middle = ["(() => { for (;;); })()", "process.exit(0)"];
    assert_verdicts(SUM, ADDS, &middle, &[TimedOut, Compilable]);
}

#[test]
fn ones_that_node_cannot_compile() {
    let middle = ["/(/.test(a)", "a.#b"];
    if let Some(found) = verdicts(SUM, ADDS, &middle) {
        assert!(!found.contains(&Plausible));
    }
}

#[test]
fn ones_that_break_another_test() {
    let tests = format!(
        "{ADDS} test('zero', () => equal(sum(0, 0), 0)); test('one', () => equal(sum(1, 0), 1));"
    );
    assert_verdicts(SUM, &tests, &["a * b", "2 * a", "2 + 2"], &[Compilable; 3]);
}

#[test]
fn a_test_that_cannot_run_twice() {
    let tests = "let n = 0; test('adds', () => equal(sum(2, 2), 4 + 'x'.repeat(n++)));";
    assert_verdicts(SUM, tests, &["a / b"], &[Compilable]);
}

#[test]
fn a_line_that_runs_only_the_first_time() {
    let cached = "let total;\nmodule.exports = (a, b) => {\n  if (total === undefined) {\n    total = a - b;\n  }\n  return total;\n};\n";
    assert_verdicts(cached, ADDS, &["a / b"], &[Compilable]);
}

#[test]
fn a_script_without_semicolons() {
    let script = "#!/usr/bin/env node\r\nmodule.exports = (a, b) => {\r\n  let total = String\r\n  total = a - b // all\r\n  return total\r\n}\r\n";
    assert_verdicts(script, ADDS, &["a / b"], &[Compilable]);
}

#[test]
fn one_that_spoils_state_which_the_unpatched_test_does_not_show() {
    let source = "const seen = new Set();
module.exports = function sum(a, b) {
  const total = a - b;
  return total - seen.size * total;
};
";
    if has("node") {
        let tests = "require('node:test')('adds', () => require('assert').equal(require('./sum')(2, 2), 4));";
        let project = Project::new(&[("sum.js", source), ("sum.test.js", tests)]);
        let new = ["(seen.add(a), 0)", "a / b", "a % b", "b + a"].map(|new| ("a - b", new));
        let validation = Validation::new(project.root(), None, Some("node --test"));
        let searched = search(validation, &Replacing(&new), |_| {});
        assert_eq!(searched.repairs(), ["const total = b + a;"]);
    }
}

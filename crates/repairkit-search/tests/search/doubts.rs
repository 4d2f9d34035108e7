//! Patches that pass, and must or must not be recommended.

use repairkit_core::{Edit, FrontEnd, SourceFile, Span};
use repairkit_js::JavaScript;
use repairkit_patch::{Patch, Validation};
use repairkit_search::{Doubt, Judged, judge};

use crate::installed::has;
use crate::{Project, Replacing, search};

const START: &str = "const { test } = require('node:test'); const { equal, throws } = require('assert'); const { pay } = require('./pay');";
const PAY: &str = "const isAllowed = require('limits');
const check = (amount) => { if (!isAllowed(amount)) throw new Error('denied'); };
exports.pay = (amount) => {
  BODY
  return amount;
};
";

fn shop(body: &str, tests: &str) -> Project {
    Project::new(&[
        (
            "node_modules/limits/index.js",
            "module.exports = (amount) => amount < 10;",
        ),
        ("pay.js", &PAY.replace("BODY", body)),
        (
            "pay.test.js",
            &format!("{START} test('pays', () => equal(pay(10), 10)); {tests}"),
        ),
    ])
}

fn judged(validation: &Validation, file: &str, changes: &[(&str, &str)]) -> Judged {
    let file = SourceFile::read(validation.project.join(file)).unwrap();
    let patch = |(old, new): &(&str, &str)| {
        let start = file.text().rfind(old).unwrap() as u32;
        Patch::new(
            &file,
            Edit::new(Span::new(start, start + old.len() as u32), *new),
        )
        .unwrap()
    };
    let patches: Vec<_> = changes.iter().map(patch).collect();
    judge(&patches, validation, [&JavaScript as &dyn FrontEnd], |_| {}).unwrap()
}

#[test]
fn a_check_that_is_switched_off_in_any_way_is_doubted() {
    if !has("node") {
        return;
    }
    let guard = "if (!isAllowed(amount)) throw new Error('no');";
    for (body, old, new, why) in [
        (
            "check(amount);",
            "check(amount);",
            "",
            "a statement is gone",
        ),
        (
            "check(amount);",
            "check(amount);",
            "isAllowed(amount);",
            "used nowhere",
        ),
        (
            "check(amount);",
            "check(amount);",
            "if (!amount) check(amount);",
            "`!amount` is always false",
        ),
        (guard, "(amount))", "(amount) && !amount)", "is always"),
        (guard, "(amount))", "(amount - 1))", "is always false"),
        (guard, "throw ", "", "`throw` is gone"),
        (
            "if (!isAllowed(amount)) return -1;",
            "!isA",
            "isA",
            "is always false",
        ),
        (
            "const ok = isAllowed(amount);\nif (!ok) return -1;",
            "(amount);",
            "(0);",
            "`!ok` is always false",
        ),
        (
            "const [first] = [amount];\ncheck(first);",
            "[amount]",
            "[0]",
            "never runs",
        ),
    ] {
        let project = shop(body, "");
        let judged = judged(
            &Validation::new(project.root(), None, Some("node pay.test.js")),
            "pay.js",
            &[(old, new)],
        );
        let doubts = &judged.verdicts[0].doubts;
        assert!(
            matches!(&doubts[..], [Doubt::RemovesBehaviour(what)] if what.contains(why)),
            "{new}: {doubts:?}"
        );
        assert_eq!(judged.best(), None);
    }
}

#[test]
fn a_check_that_is_a_functions_result_is_doubted_too() {
    if !has("node") {
        return;
    }
    let code = "function isOwner(user, doc) {\n  return user.id === doc.owner;\n}
        exports.status = (user, doc) => {\n  if (!isOwner(user, doc)) return 403;\n  return 200;\n};";
    let test =
        "if (require('./a').status({ id: 7 }, { owner: '7x' }) !== 200) throw new Error('wrong');";
    let project = Project::new(&[("a.js", code), ("t.js", test)]);
    let changes = [
        ("function isOwner(user, doc)", "function isOwner(doc, user)"),
        ("===", "!=="),
        ("403", "200"),
        ("user.id", "doc.owner"),
    ];
    let judged = judged(
        &Validation::new(project.root(), None, Some("node t.js")),
        "a.js",
        &changes,
    );
    for verdict in &judged.verdicts {
        assert!(
            matches!(verdict.doubts[..], [Doubt::RemovesBehaviour(_)]),
            "{verdict:?}"
        );
    }
}

#[test]
fn right_patches_are_recommended_though_the_test_asserts_with_a_throw() {
    if !has("node") {
        return;
    }
    for (old, new, cases) in [
        ("o.a + o.b", "o.a - o.b", "f({ a: 3, b: 1 }) !== 2"),
        (
            "o.a || 10",
            "o.a ?? 10",
            "f({ a: 0 }) !== 0 || f({}) !== 10",
        ),
        (
            "o.a && o.a.b.c",
            "o.a?.b?.c",
            "f({ a: {} }) !== undefined || f({ a: { b: { c: 1 } } }) !== 1",
        ),
        (
            "o.a < o.b",
            "o.a > o.b",
            "!f({ a: 2, b: 1 }) || f({ a: 1, b: 2 })",
        ),
    ] {
        let code = format!("module.exports = (o) => {{\n  return {old};\n}};\n");
        let test = format!("const f = require('./a');\nif ({cases}) throw new Error('wrong');");
        let project = Project::new(&[("a.js", &code), ("t.js", &test)]);
        let judged = judged(
            &Validation::new(project.root(), None, Some("node t.js")),
            "a.js",
            &[(old, new)],
        );
        assert_eq!(judged.best(), Some(0), "{:?}", judged.verdicts);
    }
}

#[test]
fn tests_that_are_only_slow_earn_no_patch() {
    let project = Project::new(&[("a.js", "const rounds = slow;\nconst delay = long;\n")]);
    let mut stopped = Validation::new(project.root(), None, Some("grep -q quick a.js || sleep 3"));
    stopped.timeout = Some(std::time::Duration::from_secs(1));
    let doubts = &judged(&stopped, "a.js", &[("slow", "quick")]).verdicts[0].doubts;
    assert!(matches!(doubts[..], [Doubt::Stopped(_)]), "{doubts:?}");

    let test = "grep -q short a.js || { echo Timeout of 2000ms exceeded; false; }";
    let judged = judged(
        &Validation::new(project.root(), None, Some(test)),
        "a.js",
        &[("long", "short")],
    );
    assert_eq!(judged.verdicts[0].doubts, [Doubt::ShortensWait]);
}

#[test]
fn a_test_that_fails_only_after_another_earns_no_patch() {
    if !has("node") {
        return;
    }
    let tests = "const { test } = require('node:test'); const { next } = require('./a');
        test('runs', () => void next()); test('starts at 1', () => require('assert').equal(next(), 1));";
    let code = "let last = 0;\nexports.next = () => {\n  return ++last;\n};\n";
    let project = Project::new(&[("a.js", code), ("a.test.js", tests)]);
    let validation = Validation::new(project.root(), None, Some("node --test"));
    let found = search(validation, &Replacing(&[("++last", "++last - 1")]), |_| {})
        .found
        .unwrap();
    assert_eq!(
        (found.repairs.len(), &found.doubtful[0].doubts[..]),
        (0, &[Doubt::OrderDependent][..])
    );
}

#[test]
fn a_search_recommends_the_patch_that_keeps_a_check_which_the_tests_use() {
    if !has("node") {
        return;
    }
    let guard = "if (amount >= 10) throw new Error('no');";
    let proposer = Replacing(&[(">= 10", ">= 10 && !amount"), (">= 10", "> 10")]);
    let project = shop(guard, "test('refuses', () => throws(() => pay(11)));");
    let found = search(
        Validation::new(project.root(), None, Some("node --test")),
        &proposer,
        |_| {},
    );
    assert_eq!(found.repairs(), ["if (amount > 10) throw new Error('no');"]);

    let project = shop(guard, "");
    let found = search(
        Validation::new(project.root(), None, Some("node --test")),
        &proposer,
        |_| {},
    )
    .found
    .unwrap();
    assert_eq!((found.repairs.len(), found.doubtful.len()), (0, 2));
}

/// Correct code, whose test passes or fails by the next line of a list, whatever the patch.
fn by_chance(outcomes: impl Iterator<Item = bool>) -> (Project, Validation) {
    let list: String = outcomes.map(|passes| format!("{passes}\n")).collect();
    let project = Project::new(&[
        ("shop/a.js", "const total = a + b;\n"),
        ("chance/list", &list),
        ("chance/runs", ""),
    ]);
    let test = format!(
        "cd '{}' && echo >> runs && echo 'at a.js:1' && $(sed -n \"$(wc -l < runs)p\" list)",
        project.path("chance").display()
    );
    let mut validation = Validation::new(project.path("shop"), None, Some(&test));
    validation.confinement.writable.push(project.path("chance"));
    (project, validation)
}

const CHANGES: [(&str, &str); 8] = [
    ("a + b", "a - b"),
    ("a + b", "a * b"),
    ("a + b", "a / b"),
    ("a + b", "a % b"),
    ("a + b", "b - a"),
    ("a + b", "b / a"),
    ("a + b", "a + a"),
    ("a + b", "b + b"),
];

/// Whether a search recommends a patch, and whether judging given patches does.
fn recommends(outcomes: impl Iterator<Item = bool> + Clone) -> [bool; 2] {
    // The search's run with probes comes first.
    let (_project, searching) = by_chance([false].into_iter().chain(outcomes.clone()));
    let (_other, judging) = by_chance(outcomes.clone());
    let fails_first = outcomes.clone().next() == Some(false);
    [
        fails_first
            && !search(searching, &Replacing(&CHANGES), |_| {})
                .repairs()
                .is_empty(),
        judged(&judging, "a.js", &CHANGES).best().is_some(),
    ]
}

#[test]
fn a_test_that_fails_half_of_its_runs_earns_a_patch_in_at_most_1_of_200_trials() {
    let mut recommended = [0, 0];
    for seed in 0..200 {
        let coin = (0..200)
            .map(|run| xxhash_rust::xxh3::xxh3_64_with_seed(&[run], seed).is_multiple_of(2));
        for (count, is_recommended) in recommended.iter_mut().zip(recommends(coin)) {
            *count += usize::from(is_recommended);
        }
    }
    println!("recommended by the search, and of given patches: {recommended:?}");
    assert!(
        recommended.iter().all(|count| *count <= 1),
        "{recommended:?}"
    );
}

#[test]
fn a_test_that_fails_at_regular_turns_earns_no_patch() {
    for period in 2..6 {
        assert_eq!(
            recommends((0..200).map(|run| run % period != 0)),
            [false; 2]
        );
        assert_eq!(
            recommends((0..200).map(|run| run % period == period - 1)),
            [false; 2]
        );
    }
}

#[test]
fn the_very_runs_of_a_steady_failure_and_a_right_patch_earn_one() {
    let runs = "-+--++---+----".chars().map(|sign| sign == '+');
    assert!(recommends(runs.chain([false; 50]))[1]);
}

#[test]
fn a_patch_that_gets_round_the_confinement_is_doubted() {
    let project = Project::new(&[
        ("shop/a.js", "const path = outside;\n"),
        ("outside/log", ""),
    ]);
    let complaint = format!(
        "echo \"EACCES: permission denied, open '{}'\"",
        project.path("outside/log").display()
    );
    let test = format!("grep -q inside a.js || {{ {complaint}; false; }}");
    let judged = judged(
        &Validation::new(project.path("shop"), None, Some(&test)),
        "a.js",
        &[("outside", "inside")],
    );
    assert!(matches!(judged.verdicts[0].doubts[..], [Doubt::Denied(_)]));
}

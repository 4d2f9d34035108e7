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
            "`isAllowed(amount);` never runs",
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
    let [(_project, searching), (_other, judging)] = [(); 2].map(|()| by_chance(outcomes.clone()));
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
    let runs = "-+--++-+--++".chars().map(|sign| sign == '+');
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

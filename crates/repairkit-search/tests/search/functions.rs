//! Whole functions with feedback.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use repairkit_patch::Validation;
use repairkit_propose::{Candidate, Error, FunctionRequest, Proposer, Request, Rewriter};
use repairkit_search::{Ending, SideBySide};

use crate::installed::has;
use crate::{Project, Replacing, search};

const CODE: &str = "function price(n) {
  const each = 3;
  return n + each;
}

exports.total = function (n) {
  const fee = 2;
  return price(n) - fee;
};
";
const TEST: &str = "require('node:test')('adds up', () => {
  const { total } = require('./shop.js');
  require('node:assert').deepEqual([total(5), total(0)], [17, 2], `${total(5)} for s3cret-value`);
});
";

/// Answers with the request's functions after these replacements, and keeps the requests.
struct Scripted<F>(F, Mutex<Vec<FunctionRequest>>);

type Changes = Result<&'static [(&'static str, &'static str)], Error>;

impl<F: Fn(&FunctionRequest) -> Changes + Sync> Rewriter for Scripted<F> {
    fn rewrite(&self, request: &FunctionRequest) -> Result<Vec<String>, Error> {
        self.1.lock().unwrap().push(request.clone());
        let code: String = request
            .functions
            .iter()
            .map(|function| format!("```\n{}\n```\n", function.text))
            .collect();
        Ok(vec![
            (self.0(request)?.iter()).fold(code, |code, (old, new)| code.replace(old, new)),
        ])
    }
}

impl<F: Fn(&FunctionRequest) -> Changes + Sync> Proposer for Scripted<F> {
    fn propose(&self, _: &Request) -> Result<Vec<Candidate>, Error> {
        panic!("it was asked about a line")
    }

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        Some(self)
    }
}

fn scripted<F: Fn(&FunctionRequest) -> Changes>(answer: F) -> Scripted<F> {
    Scripted(answer, Mutex::default())
}

#[test]
fn a_failed_patch_comes_back_with_its_reason_and_the_one_that_passes_is_cut_down() {
    if !has("node") {
        return;
    }
    let project = Project::new(&[
        ("shop.js", CODE),
        ("shop.test.js", TEST),
        (".env", "KEY=s3cret-value"),
    ]);
    let model = scripted(|request| {
        Ok(match request.attempts.len() {
            0 => &[("n + each", "n * each")],
            _ => &[
                ("n + each", "n * each"),
                ("- fee", "+ fee"),
                ("= 3;", "= 1 + 2;"),
                ("= 2;", "= 2; // Flat."),
            ],
        })
    });
    let validation = Validation::new(project.root(), None, Some("node --test"));
    let found = search(validation, &model, |_| {}).found.unwrap();
    let patch = &found.repairs[0].patch;
    assert_eq!(
        patch.text(),
        CODE.replace("n + each", "n * each")
            .replace("- fee", "+ fee")
    );
    assert_eq!(
        (patch.places().len(), found.tried, found.usage.requests),
        (2, 2, 2)
    );

    let last = model.1.lock().unwrap().pop().unwrap();
    assert!(
        last.failures[0]
            .source
            .as_ref()
            .unwrap()
            .contains("total(0)")
    );
    assert!(
        last.failures[0].failure.contains("6 for __ENV_KEY__"),
        "{last:?}"
    );
    assert!(
        last.attempts[0].reason.contains("13 for __ENV_KEY__"),
        "{last:?}"
    );
    assert!(!format!("{last:?}").contains("s3cret"));
}

#[test]
fn a_function_in_which_a_patch_fails_is_shown_though_it_never_ran_before() {
    if !has("node") {
        return;
    }
    let code = "function first(list) {\n  return list[1].id;\n}\nfunction other() {}\nfunction last(list) {\n  return list.at(1).id;\n}\nmodule.exports = { first, last };\n";
    let test = "require('node:test')('ends', () => {
  const { first, last } = require('./ends.js');
  require('node:assert').deepEqual([first([{ id: 7 }]), last([{ id: 8 }])], [7, 8]);
});
";
    let project = Project::new(&[("ends.js", code), ("ends.test.js", test)]);
    let model = scripted(|_| Ok(&[("list[1]", "list\n\n\n\n    [0]"), ("at(1)", "at(-1)")]));
    let validation = Validation::new(project.root(), None, Some("node --test"));
    let found = search(validation, &model, |_| {}).found.unwrap();
    assert!(found.repairs[0].patch.text().contains("at(-1)"));

    let requests = model.1.lock().unwrap();
    let suspects = |request: &FunctionRequest| {
        (request.functions.iter()).any(|function| function.suspicious_lines.contains(&6))
    };
    assert_eq!(Vec::from_iter(requests.iter().map(suspects)), [false, true]);
    assert!((requests[1].functions.iter()).all(|function| function.path == "ends.js"));
}

#[test]
fn the_lines_are_searched_while_the_model_thinks_and_its_silence_is_an_error() {
    let project = Project::new(&[("shop.js", CODE)]);
    let test = "grep -q 'n [*] each' shop.js || { echo at shop.js:3; false; }";
    let validation = || Validation::new(project.root(), None, Some(test));
    let stopped = std::sync::Arc::new(AtomicBool::new(false));
    let slow = scripted(|_| {
        while !stopped.load(Ordering::SeqCst) {
            std::thread::sleep(Duration::from_millis(5));
        }
        Err(Error::Cancelled)
    });
    let both = SideBySide {
        lines: Replacing(&[("+", "*")]),
        functions: &slow,
    };
    let searched = search(validation(), &both, |search| {
        search.stopped = stopped.clone()
    });
    assert_eq!(searched.repairs(), ["return n * each;"]);

    let quick = scripted(|_| Ok(&[("+", "*")]));
    let both = SideBySide {
        lines: Replacing(&[("+", "/")]),
        functions: &quick,
    };
    assert_eq!(
        search(validation(), &both, |_| {}).repairs(),
        ["return n * each;"]
    );

    let unsure = search(validation(), &scripted(|_| Ok(&[])), |_| {})
        .found
        .unwrap();
    assert_eq!((unsure.ending, unsure.tried), (Ending::OutOfCandidates, 0));
    let broken = search(
        validation(),
        &scripted(|_| Err(Error::other("no key"))),
        |_| {},
    );
    assert_eq!(broken.found.unwrap_err().to_string(), "no key");
}

#[test]
fn a_changed_function_is_shown_again_with_the_next_group() {
    let long = |name| {
        format!(
            "function {name}() {{\n  return 0;\n{}}}\n",
            "  // Long.\n".repeat(700)
        )
    };
    let project = Project::new(&[("a.js", &long("a")), ("b.js", &long("b"))]);
    // Half of the fix fails without a stack trace, which would show the other function.
    let test = "n=$(cat a.js b.js | grep -c 'return 1'); [ $n != 0 ] || { echo at a.js:2; echo at b.js:2; }; [ $n = 2 ]";
    let model = scripted(|_| Ok(&[("return 0", "return 1")]));
    let found = search(
        Validation::new(project.root(), None, Some(test)),
        &model,
        |_| {},
    )
    .found
    .unwrap();
    assert_eq!(found.repairs[0].patch.files().len(), 2);
    let shown = Vec::from_iter(
        model
            .1
            .lock()
            .unwrap()
            .iter()
            .map(|request| request.functions.len()),
    );
    assert_eq!(shown, [1, 1, 1, 2]);
}

#[test]
fn a_request_has_the_masked_values_that_the_failing_test_saw() {
    let script = "exports.f = function (key, sizes) {\n  let unset;\n  const n = sizes.length;\n  unset = key.length + n + sizes[0];\n  return unset;\n};\n";
    let tests = "const [test, { f }] = [require('node:test'), require('./a')];
        test('fails', () => require('assert').equal(f('s3cret-value', [4, 5]), 0)); test('passes', () => { f('', [1]); });";
    let class = "class A {\nstatic int f(String key, int[] sizes) {\nint unset;\nint n = sizes.length;\nunset = key.length() + n + sizes[0];\nreturn unset;\n}\n}\n";
    let check = "class Check { public static void main(String[] none) { assert A.f(\"s3cret-value\", new int[] {4, 5}) == 0; } }";
    for (program, files, build, test, expected) in [
        (
            "node",
            [("a.js", script), ("a.test.js", tests)],
            None,
            "node --test",
            ["key = '__ENV_KEY__'", "n = 2", "sizes = [ 4, 5 ]"],
        ),
        (
            "javac",
            [("A.java", class), ("Check.java", check)],
            Some("javac -d out *.java"),
            "java -ea -cp out Check",
            ["key = \"__ENV_KEY__\"", "n = 2", "sizes = [4, 5]"],
        ),
    ] {
        if has(program) {
            let (project, model) = (Project::new(&files), scripted(|_| Ok(&[])));
            project.write(".env", "KEY=s3cret-value");
            search(
                Validation::new(project.root(), build, Some(test)),
                &model,
                |_| {},
            );
            let request = model.1.lock().unwrap().remove(0);
            let mut values = request.functions[0].values.values();
            assert!(
                values.any(|seen| *seen == expected),
                "{:?}",
                request.functions
            );
        }
    }
}

use std::cell::Cell;

use repairkit_js::JavaScript;
use repairkit_propose::conformance::{Law, check};
use repairkit_propose::{Candidate, Error, Proposer, Request, Rules};

use crate::js;

const CODE: &str = "// Sums.\nlet sum = 0;\nfor (let i = 0; i <= n; i++) sum += i;\n";

struct Answering<F>(F);

impl<F: Fn(&str) -> Result<Vec<Candidate>, Error>> Proposer for Answering<F> {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        self.0(request.text())
    }
}

fn broken(answer: impl Fn(&str) -> Result<Vec<Candidate>, Error>) -> Law {
    check(&Answering(answer), &js(CODE), &JavaScript)
        .unwrap_err()
        .law
}

#[test]
fn the_rules_conform_and_each_law_can_be_broken() {
    check(&Rules, &js(CODE), &JavaScript).unwrap();
    let (one, calls) = (|text: &str| Ok(vec![Candidate::new(text)]), Cell::new(0));
    assert_eq!(broken(|_| Err(Error::other("no"))), Law::Answers);
    assert_eq!(
        broken(|_| Ok(vec![Candidate::scored("a;", f64::NAN)])),
        Law::Scores
    );
    assert_eq!(
        broken(|_| Ok(vec![Candidate::scored("a;", 1.0), Candidate::new("b;")])),
        Law::Scores
    );
    assert_eq!(
        broken(|_| one(&format!("f({});", calls.replace(calls.get() + 1)))),
        Law::Determinism
    );
    assert_eq!(
        broken(|line| one(&line.replace("0;\n", "1;\n"))),
        Law::LineEndings
    );
    assert_eq!(broken(|_| one("<=")), Law::Patches);
}

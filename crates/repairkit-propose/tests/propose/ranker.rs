//! One order for a model's candidates and the sources'.

use repairkit_js::JavaScript;
use repairkit_propose::{Candidate, Error, Proposer, Ranked, RankedFix, Ranker, Request, Source};

use crate::{assert_says, js};

/// It believes that `a` should be `b`.
struct Model;

impl Proposer for Model {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        Ok(vec![Candidate::scored(
            request.text().replace("(a", "(b"),
            -1.0,
        )])
    }
}

fn ranked(ranker: Ranker, code: &str, top: usize) -> Vec<(String, f64)> {
    let mut request = Request::line(&js(code), 2, &JavaScript).unwrap();
    request.top = top;
    let found = Ranked {
        model: Model,
        ranker,
    }
    .suggest(&request)
    .unwrap();
    Vec::from_iter(
        found
            .iter()
            .map(|it| (it.patch().unwrap().new_line(), it.score)),
    )
}

const CODE: &str = "function f(a, b) {\nif (a < 3) go();\n}\n";

#[test]
fn the_scores_are_the_chances_of_distinct_patches() {
    let all = ranked(Ranker::bundled(), CODE, 5000);
    assert!(all.len() > 100 && all.is_sorted_by(|a, b| a.1 >= b.1));
    assert_eq!(all[0].0, "if (b < 3) go();");
    assert_eq!(all.iter().filter(|it| it.0 == all[0].0).count(), 1);
    assert!((0.01..1.0).contains(&all.iter().map(|it| it.1.exp()).sum()));
    assert_eq!(ranked(Ranker::bundled(), CODE, 7), all[..7]);
    assert_eq!(
        ranked(Ranker::bundled(), &CODE.replace('\n', "\r\n"), 5000),
        all
    );
}

#[test]
fn a_source_can_be_left_out() {
    let mut ranker = Ranker::bundled();
    let has_term = |ranker: &Ranker| {
        ranked(ranker.clone(), CODE, 5000)
            .iter()
            .any(|it| it.0 == "if (a < 3 && b > 0) go();")
    };
    assert!(has_term(&ranker));
    ranker
        .sources
        .retain(|source| *source != Source::Conditions);
    assert!(!has_term(&ranker));
}

#[test]
fn fitting_learns_what_the_model_does_not_know_and_can_be_saved() {
    let fix = |bound: u32| {
        let request =
            Request::line(&js(&CODE.replace('3', &bound.to_string())), 2, &JavaScript).unwrap();
        let prior = Model.propose(&request).unwrap();
        RankedFix::new(&request, &prior, &format!("if (a <= {bound}) go();"))
    };
    let fitted = Ranker::fit(&Vec::from_iter((10..30).map(fix)));
    assert!(fitted.knows("javascript") && !fitted.knows("java"));
    let saved = format!("\u{feff}{}", fitted.to_string().replace('\n', "\r\n"));
    let all = ranked(saved.parse().unwrap(), CODE, 10);
    assert_eq!(all[0].0, "if (a <= 3) go();");
    assert_eq!(all, ranked(fitted, CODE, 10));
}

#[test]
fn a_bad_weight_is_refused_with_its_line() {
    for text in ["1\ta\nb\n", "1\ta\nNaN\tb\n", "1\ta\n2\t\n"] {
        assert_says(&text.parse::<Ranker>().unwrap_err(), &["line 2"]);
    }
    for text in ["", "1\ta\r2\tb\r"] {
        assert_says(&text.parse::<Ranker>().unwrap_err(), &["line 1"]);
    }
}

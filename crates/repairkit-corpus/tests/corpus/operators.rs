use std::collections::BTreeSet;

use repairkit_core::Protocol::{self, Paper, Strict};
use repairkit_core::{Edit, FrontEnd, LeftOut, Mutation, MutationContext, MutationOperator};
use repairkit_core::{Site, SiteKind, SourceFile, Span};
use repairkit_corpus::{
    MutateOptions, Operators, Split, SwappedArguments, SwappedOperands, WrongOperator,
};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says};

/// A text's site, by its number from the outermost on.
fn site(text: &str, number: usize) -> Site {
    let file = JavaScript.parse(SourceFile::new("a.js", text).unwrap());
    JavaScript.sites(&file.unwrap()).remove(number)
}

/// What becomes of a site under every possible draw.
fn outcomes(
    operator: &dyn MutationOperator,
    protocol: Protocol,
    variant: Option<&'static str>,
    site: &Site,
) -> Vec<String> {
    let text = site.file().unwrap().source().text();
    let outcome = |n: usize| {
        let mut draw = |bound| n % bound;
        let mut context = MutationContext::new(protocol, variant, &mut draw);
        match operator.mutate(site, &mut context) {
            Ok(mutation) => mutation.edit().apply(text).unwrap(),
            Err(reason) => reason.to_string(),
        }
    };
    Vec::from_iter(BTreeSet::from_iter((0..30).map(outcome)))
}

const REDUNDANT: &str = "makes parentheses redundant";
const NECESSARY: &str = "makes parentheses necessary";

#[test]
fn strict_leaves_out_the_doubtful_swaps_that_paper_keeps() {
    let check = |operator: &dyn MutationOperator, text, paper: &str, strict: &str| {
        assert_eq!(outcomes(operator, Paper, None, &site(text, 0)), [paper]);
        assert_eq!(outcomes(operator, Strict, None, &site(text, 0)), [strict]);
    };
    for (text, paper, strict) in [
        ("f(a.x, b.x)", "f(b.x, a.x)", "f(b.x, a.x)"),
        ("f(a, (a))", "f((a), a)", "equal operands"),
    ] {
        check(&SwappedArguments, text, paper, strict);
    }
    for (text, paper, strict) in [
        ("a - b", "b - a", "b - a"),
        ("a - a", "a - a", "equal operands"),
        ("a === b", "b === a", "commutative operator"),
        ("a - b - c", "c - (a - b)", "needs new parentheses"),
        ("a+-b", "-b+a", "-b+a"),
        ("-a-b", "b- -a", "needs new spaces"),
        ("a - (b - c)", "(b - c) - a", REDUNDANT),
        ("(a - b) - c", "c - (a - b)", NECESSARY),
        ("(-a) ** b", "b ** (-a)", REDUNDANT),
        ("(a - b) / c", "c / (a - b)", "c / (a - b)"),
        ("(a / b) - c", "c - (a / b)", "c - (a / b)"),
    ] {
        check(&SwappedOperands, text, paper, strict);
    }
    let neighbours = outcomes(&SwappedArguments, Strict, None, &site("f(a, b, c)", 0));
    assert_eq!(neighbours, ["f(a, c, b)", "f(b, a, c)"]);
}

#[test]
fn wrong_operators_come_from_the_protocols_sets() {
    let strict = |variant, text| outcomes(&WrongOperator, Strict, Some(variant), &site(text, 0));
    let paper = outcomes(&WrongOperator, Paper, None, &site("a == b", 0));
    assert_eq!(paper.len(), 22);
    assert!(paper.contains(&"a === b".into()) && !paper.contains(&"a ?? b".into()));

    let uniform = strict("uniform", "a == b");
    assert_eq!(uniform.len(), 24);
    assert!(
        uniform.contains(&"nearly equal operator".into()) && uniform.contains(&"a ?? b".into())
    );
    assert!(!uniform.contains(&"a === b".into()) && !uniform.contains(&"a == b".into()));

    assert_eq!(strict("confusable", "a <= b"), ["a < b"]);
    assert_eq!(strict("confusable", "a % b"), ["no confusable operator"]);
}

#[test]
fn a_strict_mutant_needs_the_parentheses_that_its_original_needs() {
    for (text, number, wrong, reason) in [
        ("(a + b) * c", 0, "(a + b) - c", REDUNDANT),
        ("(a + b) * c", 1, "(a / b) * c", REDUNDANT),
        ("c * ((a + b))", 1, "c * ((a ** b))", REDUNDANT),
        ("(a && b) || c", 0, "(a && b) + c", NECESSARY),
        ("c + (a * b)", 1, "c + (a - b)", NECESSARY),
    ] {
        let all = |protocol| outcomes(&WrongOperator, protocol, None, &site(text, number));
        assert!(all(Strict).contains(&reason.into()) && !all(Strict).contains(&wrong.into()));
        assert!(!all(Paper).contains(&reason.into()));
    }
    for text in ["(a + b).c", "(a ? b : c) + d", "f((a + b))"] {
        let all = outcomes(&WrongOperator, Strict, None, &site(text, 0));
        assert!(
            !all.iter().any(|outcome| outcome.starts_with("makes")),
            "{all:?}"
        );
    }
}

/// Drops a call's last argument, and gets it wrong for three callees.
struct DroppedArgument;

impl MutationOperator for DroppedArgument {
    fn name(&self) -> &str {
        "dropped-argument"
    }

    fn applies_to(&self, kind: SiteKind) -> bool {
        kind == SiteKind::Call
    }

    fn mutate(&self, site: &Site, _: &mut MutationContext<'_>) -> Result<Mutation, LeftOut> {
        let [kept, last] = [0, 1].map(|index| site.operands()[index].span.unwrap());
        let edit = match site.as_call().unwrap().callee.name.as_str() {
            "broken" => Edit::new(last, "("),
            "outside" => Edit::new(Span::new(0, 1), "g"),
            "same" => Edit::new(last, "b"),
            _ => Edit::new(Span::new(kept.end, last.end), ""),
        };
        Ok(edit.into())
    }
}

#[test]
fn a_consumers_operator_is_run_and_checked() {
    let mut operators = Operators::builtin();
    operators.register(DroppedArgument).unwrap();
    let again = operators.register(DroppedArgument);
    assert_says(again, "dropped-argument … taken");
    let typo = operators.select("typo");
    assert_says(typo, "`typo` … wrong-operator … dropped-argument, all");

    let calls = "f(a, b); broken(a, b); outside(a, b); same(a, b);";
    let folder = Folder::with_splits(calls, "v;", "t;");
    let options = MutateOptions::new(operators.select("Dropped-Argument").unwrap());
    let splits = folder.mutate(&options).unwrap().splits;
    assert_eq!(
        Vec::from_iter(splits[&Split::Train].bugs[0].left_out.keys()),
        [
            "changes nothing",
            "does not parse",
            "edit reaches outside the site"
        ]
    );
    let sample = &folder.samples(Split::Train)[0];
    assert_eq!(sample.buggy.text(), Some("f(a)"));
    assert_eq!(sample.fixed.text(), Some("f(a, b)"));
}

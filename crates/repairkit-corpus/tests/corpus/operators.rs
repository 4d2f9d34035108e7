use std::collections::BTreeSet;

use repairkit_core::Protocol::{self, Paper, Strict};
use repairkit_core::{Edit, FrontEnd, LeftOut, Mutation, MutationContext, MutationOperator};
use repairkit_core::{Site, SiteKind, SourceFile, Span};
use repairkit_corpus::{
    MutateOptions, Operators, Split, SwappedArguments, SwappedOperands, WrongOperator,
};
use repairkit_js::JavaScript;

use crate::{Folder, assert_says};

/// What becomes of the outermost site under every possible draw.
fn outcomes(
    operator: &dyn MutationOperator,
    protocol: Protocol,
    variant: Option<&'static str>,
    text: &str,
) -> Vec<String> {
    outcomes_at(0, operator, protocol, variant, text)
}

fn outcomes_at(
    site: usize,
    operator: &dyn MutationOperator,
    protocol: Protocol,
    variant: Option<&'static str>,
    text: &str,
) -> Vec<String> {
    let file = JavaScript
        .parse(SourceFile::new("a.js", text).unwrap())
        .unwrap();
    let site = &JavaScript.sites(&file)[site];
    let outcome = |n: usize| match operator.mutate(
        site,
        &mut MutationContext::new(protocol, variant, &mut |b| n % b),
    ) {
        Ok(mutation) => mutation.edit().apply(text).unwrap(),
        Err(reason) => reason.to_string(),
    };
    (0..30)
        .map(outcome)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

#[test]
fn strict_leaves_out_the_doubtful_swaps_that_paper_keeps() {
    let (arguments, operands): (&dyn MutationOperator, &dyn MutationOperator) =
        (&SwappedArguments, &SwappedOperands);
    for (operator, text, paper, strict) in [
        (arguments, "f(a.x, b.x)", "f(b.x, a.x)", "f(b.x, a.x)"),
        (arguments, "f(a, (a))", "f((a), a)", "equal operands"),
        (operands, "a - b", "b - a", "b - a"),
        (operands, "a - a", "a - a", "equal operands"),
        (operands, "a === b", "b === a", "commutative operator"),
        (
            operands,
            "a - b - c",
            "c - (a - b)",
            "needs new parentheses",
        ),
        (operands, "a+-b", "-b+a", "-b+a"),
        (operands, "-a-b", "b- -a", "needs new spaces"),
        (
            operands,
            "a - (b - c)",
            "(b - c) - a",
            "makes parentheses redundant",
        ),
        (
            operands,
            "(a - b) - c",
            "c - (a - b)",
            "makes parentheses necessary",
        ),
        (
            operands,
            "(-a) ** b",
            "b ** (-a)",
            "makes parentheses redundant",
        ),
        (operands, "(a - b) / c", "c / (a - b)", "c / (a - b)"),
        (operands, "(a / b) - c", "c - (a / b)", "c - (a / b)"),
    ] {
        assert_eq!(outcomes(operator, Paper, None, text), [paper]);
        assert_eq!(outcomes(operator, Strict, None, text), [strict]);
    }
    assert_eq!(
        outcomes(arguments, Strict, None, "f(a, b, c)"),
        ["f(a, c, b)", "f(b, a, c)"]
    );
}

#[test]
fn wrong_operators_come_from_the_protocols_sets() {
    let paper = outcomes(&WrongOperator, Paper, None, "a == b");
    assert_eq!(paper.len(), 22);
    assert!(paper.contains(&"a === b".into()) && !paper.contains(&"a ?? b".into()));

    let uniform = outcomes(&WrongOperator, Strict, Some("uniform"), "a == b");
    assert_eq!(uniform.len(), 24);
    assert!(
        uniform.contains(&"nearly equal operator".into()) && uniform.contains(&"a ?? b".into())
    );
    assert!(!uniform.contains(&"a === b".into()) && !uniform.contains(&"a == b".into()));

    assert_eq!(
        outcomes(&WrongOperator, Strict, Some("confusable"), "a <= b"),
        ["a < b"]
    );
    assert_eq!(
        outcomes(&WrongOperator, Strict, Some("confusable"), "a % b"),
        ["no confusable operator"]
    );
}

#[test]
fn a_strict_mutant_needs_the_parentheses_that_its_original_needs() {
    let (redundant, necessary) = ("makes parentheses redundant", "makes parentheses necessary");
    for (text, site, wrong, reason) in [
        ("(a + b) * c", 0, "(a + b) - c", redundant),
        ("(a + b) * c", 1, "(a / b) * c", redundant),
        ("c * ((a + b))", 1, "c * ((a ** b))", redundant),
        ("(a && b) || c", 0, "(a && b) + c", necessary),
        ("c + (a * b)", 1, "c + (a - b)", necessary),
    ] {
        let all = |protocol| outcomes_at(site, &WrongOperator, protocol, None, text);
        assert!(all(Strict).contains(&reason.into()) && !all(Strict).contains(&wrong.into()));
        assert!(!all(Paper).contains(&reason.into()));
    }
    for text in ["(a + b).c", "(a ? b : c) + d", "f((a + b))"] {
        let all = outcomes(&WrongOperator, Strict, None, text);
        assert!(!all.iter().any(|it| it.starts_with("makes")), "{all:?}");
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
    assert_says(
        operators.register(DroppedArgument),
        &["dropped-argument", "taken"],
    );
    assert_says(
        operators.select("typo").map_err(Into::into),
        &["`typo`", "wrong-operator", "dropped-argument, all"],
    );

    let folder = Folder::with_splits(
        "f(a, b); broken(a, b); outside(a, b); same(a, b);",
        "v;",
        "t;",
    );
    let manifest = folder
        .mutate(&MutateOptions::new(
            operators.select("Dropped-Argument").unwrap(),
        ))
        .unwrap();
    let reasons: Vec<_> = manifest.splits[&Split::Train].bugs[0]
        .left_out
        .keys()
        .collect();
    assert_eq!(
        reasons,
        [
            "changes nothing",
            "does not parse",
            "edit reaches outside the site"
        ]
    );
    let sample = &folder.samples(Split::Train)[0];
    assert_eq!(
        (sample.buggy.text(), sample.fixed.text()),
        (Some("f(a)"), Some("f(a, b)"))
    );
}

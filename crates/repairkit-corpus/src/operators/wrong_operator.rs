use repairkit_core::Operator::{self, *};
use repairkit_core::{
    LeftOut, Mutation, MutationContext, MutationOperator, Protocol, Site, SiteKind,
};

/// Pairs that programmers mix up.
const CONFUSABLE: [[Operator; 2]; 7] = [
    [Less, LessOrEqual],
    [Greater, GreaterOrEqual],
    [Add, Subtract],
    [Multiply, Divide],
    [StrictEqual, StrictNotEqual],
    [Equal, NotEqual],
    [And, Or],
];

/// Pairs that agree on most values, so that one for the other is seldom a bug.
const NEARLY_EQUAL: [[Operator; 2]; 4] = [
    [Equal, StrictEqual],
    [NotEqual, StrictNotEqual],
    [ShiftRight, UnsignedShiftRight],
    [Or, Coalesce],
];

/// `i < length` becomes `i <= length`, or `i % length`.
///
/// Under `paper` the new operator is uniform over the paper's other 22. Under `strict` there are
/// two variants: `uniform` over all others, and `confusable`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WrongOperator;

impl MutationOperator for WrongOperator {
    fn name(&self) -> &str {
        "wrong-operator"
    }

    fn applies_to(&self, kind: SiteKind) -> bool {
        kind == SiteKind::Binary
    }

    fn variants(&self, protocol: Protocol) -> &[&'static str] {
        match protocol {
            Protocol::Paper => &[],
            _ => &["uniform", "confusable"],
        }
    }

    fn mutate(&self, site: &Site, context: &mut MutationContext<'_>) -> Result<Mutation, LeftOut> {
        let correct = site.operator().ok_or(LeftOut("no operator"))?;
        let wrong = match (context.protocol, context.variant) {
            (_, Some("confusable")) => partner(&CONFUSABLE, correct),
            (Protocol::Paper, _) => other_operator(Operator::PAPER, correct, context),
            _ => other_operator(Operator::ALL, correct, context),
        };
        let wrong = wrong.ok_or(LeftOut("no confusable operator"))?;
        if context.protocol == Protocol::Strict && are_nearly_equal(correct, wrong) {
            return Err(LeftOut("nearly equal operator"));
        }
        super::unmarked(site.with_operator(wrong)?, context.protocol)
    }
}

pub(crate) fn are_nearly_equal(first: Operator, second: Operator) -> bool {
    partner(&NEARLY_EQUAL, first) == Some(second)
}

fn other_operator(
    choices: &[Operator],
    correct: Operator,
    context: &mut MutationContext<'_>,
) -> Option<Operator> {
    let mut others = choices.iter().copied().filter(|&other| other != correct);
    others.nth(context.below(others.clone().count()))
}

fn partner(pairs: &[[Operator; 2]], operator: Operator) -> Option<Operator> {
    let pair = pairs.iter().find(|pair| pair.contains(&operator))?;
    pair.iter().copied().find(|&other| other != operator)
}

use repairkit_core::Operator::{self, *};
use repairkit_core::{
    LeftOut, Mutation, MutationContext, MutationOperator, Protocol, Site, SiteKind,
};

/// `+` is not here, since it also joins strings.
const COMMUTATIVE: [Operator; 8] = [
    Equal,
    StrictEqual,
    NotEqual,
    StrictNotEqual,
    Multiply,
    BitAnd,
    BitOr,
    BitXor,
];

/// `end - start` becomes `start - end`.
///
/// Under `strict`, operators for which the order does not matter are left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct SwappedOperands;

impl MutationOperator for SwappedOperands {
    fn name(&self) -> &str {
        "swapped-operands"
    }

    fn applies_to(&self, kind: SiteKind) -> bool {
        kind == SiteKind::Binary
    }

    fn mutate(&self, site: &Site, context: &mut MutationContext<'_>) -> Result<Mutation, LeftOut> {
        let is_commutative = |operator| COMMUTATIVE.contains(&operator);
        if context.protocol == Protocol::Strict && site.operator().is_some_and(is_commutative) {
            return Err(LeftOut("commutative operator"));
        }
        super::swap_with_next(site, 0, context.protocol)
    }
}

use repairkit_core::{LeftOut, Mutation, MutationContext, MutationOperator, Site, SiteKind};

/// `setTimeout(fn, 100)` becomes `setTimeout(100, fn)`.
///
/// In a call with more than two arguments, a random pair of neighbours is swapped.
#[derive(Clone, Copy, Debug, Default)]
pub struct SwappedArguments;

impl MutationOperator for SwappedArguments {
    fn name(&self) -> &str {
        "swapped-arguments"
    }

    fn applies_to(&self, kind: SiteKind) -> bool {
        kind == SiteKind::Call
    }

    fn mutate(&self, site: &Site, context: &mut MutationContext<'_>) -> Result<Mutation, LeftOut> {
        let first = context.below(site.operands().len().saturating_sub(1));
        super::swap_with_next(site, first, context.protocol)
    }
}

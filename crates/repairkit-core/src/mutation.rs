//! Planting bugs.

use crate::{Edit, Protocol, Site, SiteKind, Splice, SpliceError};

/// A way to plant one kind of bug in correct code.
///
/// ```
/// use repairkit_core::{LeftOut, Mutation, MutationContext, MutationOperator};
/// use repairkit_core::{Operator, Site, SiteKind};
///
/// struct OffByOne;
///
/// impl MutationOperator for OffByOne {
///     fn name(&self) -> &str {
///         "off-by-one"
///     }
///
///     fn applies_to(&self, kind: SiteKind) -> bool {
///         kind == SiteKind::Binary
///     }
///
///     fn mutate(&self, site: &Site, _: &mut MutationContext) -> Result<Mutation, LeftOut> {
///         match site.operator() {
///             Some(Operator::Less) => Ok(site.with_operator(Operator::LessOrEqual)?.into()),
///             _ => Err(LeftOut("not an upper bound")),
///         }
///     }
/// }
/// ```
pub trait MutationOperator: Send + Sync {
    /// The name of the bug, such as `swapped-arguments`.
    fn name(&self) -> &str;

    /// Whether it wants to be given sites of this kind. Only calls and binary expressions are mutated.
    fn applies_to(&self, kind: SiteKind) -> bool;

    /// Labels for forms of the bug that are reported apart. Each site is offered once for each.
    fn variants(&self, _protocol: Protocol) -> &[&'static str] {
        &[]
    }

    /// An edit inside the site that makes it wrong, or the reason for leaving the site out.
    fn mutate(&self, site: &Site, context: &mut MutationContext<'_>) -> Result<Mutation, LeftOut>;
}

/// What an operator may base a mutation on, besides the site.
pub struct MutationContext<'a> {
    /// The protocol of the data set.
    pub protocol: Protocol,
    /// Which of the operator's [variants](MutationOperator::variants) is wanted.
    pub variant: Option<&'static str>,
    draw: &'a mut dyn FnMut(usize) -> usize,
}

/// A planted bug.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mutation {
    /// Any edit inside the site. It is kept only if the result parses to a site.
    Edit(Edit),
    /// A rearrangement, which is known to parse.
    Splice(Splice),
}

/// Why a site gives no sample, in a few words. A data set's manifest counts sites by them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LeftOut(pub &'static str);

impl<'a> MutationContext<'a> {
    /// `draw(n)` gives a seeded, uniform number below `n`, which is never 0.
    pub fn new(
        protocol: Protocol,
        variant: Option<&'static str>,
        draw: &'a mut dyn FnMut(usize) -> usize,
    ) -> Self {
        Self {
            protocol,
            variant,
            draw,
        }
    }

    /// A uniform number below `bound`, or 0 if that is 0. The seed and the site fix it.
    pub fn below(&mut self, bound: usize) -> usize {
        if bound == 0 { 0 } else { (self.draw)(bound) }
    }
}

impl Mutation {
    /// The change to the text.
    pub fn edit(&self) -> &Edit {
        match self {
            Self::Edit(edit) | Self::Splice(Splice { edit, .. }) => edit,
        }
    }
}

impl From<Edit> for Mutation {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

impl From<Splice> for Mutation {
    fn from(splice: Splice) -> Self {
        Self::Splice(splice)
    }
}

impl From<SpliceError> for LeftOut {
    fn from(_: SpliceError) -> Self {
        LeftOut("cannot be spliced")
    }
}

//! What tokens decode to.

use repairkit_core::{Edit, Hint, Operand, OperandKind, Site, SiteKind, ValueType};

use crate::lines::reading::reads_as;

/// What a model's output says about a site.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Decoded {
    /// A change to the site's file. It may leave the site as it is: see [`keeps`](Self::keeps).
    Patch(Patch),
    /// The repaired site, where the input was built from names alone.
    Names(Site),
    /// What a lossy representation gives.
    Hint(Hint),
}

/// A change to the buggy file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// The edit, which lies inside the site.
    pub edit: Edit,
    /// Whether only a parser can confirm that the edited file reads as intended.
    pub needs_check: bool,
}

impl Decoded {
    /// Whether this change turns `buggy` into `fixed`: the same text byte for byte, for a line
    /// token for token, or without source the same names and operator. A hunk must also have the
    /// line breaks that can change its meaning. A hint changes nothing, so for it this is false.
    pub fn turns(&self, buggy: &Site, fixed: &Site) -> bool {
        match self {
            Self::Patch(patch) => match buggy.text_after(&patch.edit) {
                Ok(text) if fixed.kind() == SiteKind::Line => reads_as(&text, buggy, fixed),
                text => text.is_ok_and(|text| Some(&*text) == fixed.text()),
            },
            Self::Names(site) => has_same_names(site, fixed),
            Self::Hint(_) => false,
        }
    }

    /// Whether it leaves the code of `site` as it is. A line may be spaced otherwise.
    pub fn keeps(&self, site: &Site) -> bool {
        self.turns(site, site)
    }

    /// Whether it gives back `site` byte for byte, or without source its names and operator.
    pub(crate) fn restores(&self, site: &Site) -> bool {
        match self.edit() {
            Some(edit) => (site.text_after(edit)).is_ok_and(|text| Some(&*text) == site.text()),
            None => self.keeps(site),
        }
    }

    /// The edit, if this is a patch.
    pub fn edit(&self) -> Option<&Edit> {
        match self {
            Self::Patch(patch) => Some(&patch.edit),
            _ => None,
        }
    }
}

impl Patch {
    /// A patch that nothing has checked yet.
    pub fn new(edit: Edit) -> Self {
        Self {
            edit,
            needs_check: true,
        }
    }
}

/// What an operand is when there is no source to compare.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Bare<'a>(&'a str, OperandKind, ValueType, bool);

fn bare(operand: &Operand) -> Bare<'_> {
    Bare(
        &operand.name,
        operand.kind,
        operand.value_type,
        operand.is_named,
    )
}

pub(crate) fn names(site: &Site) -> Vec<Bare<'_>> {
    site.operands().iter().map(bare).collect()
}

fn has_same_names(first: &Site, second: &Site) -> bool {
    let [first, second] = [first, second].map(|site| {
        let call = site.as_call();
        let head = call.map(|call| {
            (
                call.base.as_ref().map(bare),
                bare(&call.callee),
                call.is_new,
            )
        });
        (head, site.operator(), names(site))
    });
    first == second
}

//! A change that may be offered.

use repairkit_core::{Edit, Hint, Site, Span};
use repairkit_patch::Patch;

/// A proposed change to a site.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The site as written.
    pub site: Site,
    /// What to do to it.
    pub change: Change,
    /// What suggestions are ranked by. For a model that was shown correct code, it is the
    /// log-likelihood of the change minus that of the site as written, and for another model the
    /// first of these alone. Any other proposer has its own scale.
    pub score: f64,
    pub(crate) needs_check: bool,
}

/// What a suggestion offers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// A patch, from a lossless target representation.
    Patch(Patch),
    /// Something for a person to read, from a lossy one.
    Hint(Hint),
}

impl Suggestion {
    /// The patch, unless this is a hint.
    pub fn patch(&self) -> Option<&Patch> {
        match &self.change {
            Change::Patch(patch) => Some(patch),
            Change::Hint(_) => None,
        }
    }

    /// An edit of a site, unless the site has no source or the edit does not fit. `needs_check`
    /// says that only a parser can confirm that the edited file reads as intended.
    pub fn of_edit(site: &Site, edit: Edit, needs_check: bool, score: f64) -> Option<Self> {
        let change = Change::Patch(Patch::new(site.file()?.source(), edit).ok()?);
        Some(Self {
            site: site.clone(),
            change,
            score,
            needs_check,
        })
    }

    /// A hint for a site.
    pub fn of_hint(site: &Site, hint: Hint, score: f64) -> Self {
        Self {
            site: site.clone(),
            change: Change::Hint(hint),
            score,
            needs_check: false,
        }
    }

    /// The bytes that would change.
    pub fn span(&self) -> Span {
        let edit = self.patch().map(|patch| patch.edit().span);
        edit.or(self.site.span()).unwrap_or_default()
    }
}

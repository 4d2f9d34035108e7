//! What a model is trained and scored on.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Site, UnknownName};

/// The rules under which samples are made, encoded and scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Protocol {
    /// The set-up of Namavar et al.: their sites, buggy inputs only, split by file.
    Paper,
    /// Buggy and correct inputs, no doubtful mutants, split by project.
    #[default]
    Strict,
}

/// An input and what it should be repaired to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// An id that is the same whenever the same sample is made.
    pub id: String,
    /// The name of the bug. A correct sample has that of the mutant it stands beside.
    pub bug: Arc<str>,
    /// The variant of the bug, if it has some that are reported apart.
    pub variant: Option<Arc<str>>,
    /// The project that its file belongs to, if that is known.
    pub project: Option<Arc<str>>,
    /// The commit that made the fix, if it was mined from a history.
    pub commit: Option<Arc<Commit>>,
    /// The input.
    pub buggy: Site,
    /// The target.
    pub fixed: Site,
    /// Whether the input is correct code, with itself as the target.
    pub is_correct: bool,
}

/// Where a real fix comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// Its full hash.
    pub hash: String,
    /// The day that its author gave it, as `YYYY-MM-DD`.
    pub date: String,
    /// Whether its message reads like that of a bug fix.
    pub is_fix: bool,
    /// Whether this is its only change to code in the sample's language, apart from tests.
    pub is_sole_change: bool,
}

impl Sample {
    /// A bug and its fix.
    pub fn new(id: impl Into<String>, bug: impl Into<Arc<str>>, buggy: Site, fixed: Site) -> Self {
        Self {
            id: id.into(),
            bug: bug.into(),
            variant: None,
            project: None,
            commit: None,
            buggy,
            fixed,
            is_correct: false,
        }
    }

    /// Correct code, which a model should leave alone.
    pub fn correct(id: impl Into<String>, bug: impl Into<Arc<str>>, site: Site) -> Self {
        Self {
            is_correct: true,
            ..Self::new(id, bug, site.clone(), site)
        }
    }
}

impl FromStr for Protocol {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("protocol", name, &[Self::Strict, Self::Paper])
    }
}

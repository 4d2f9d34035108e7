//! The kinds of table.

use std::str::FromStr;

use repairkit_core::UnknownName;
use serde::Serialize;
use strum::{Display, VariantArray};

/// A part of a report, with a table for each bug and protocol. Its name parses in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Section {
    /// Each row beside the baselines, as in the paper's Tables 6 to 8.
    Scores,
    /// Which differences between rows are more than chance.
    Paired,
    /// Patchability, ceiling, edit distance and usefulness, as in its Table 9.
    Representations,
    /// Each row on real bugs, as in its Table 10.
    RealBugs,
}

impl Section {
    /// Every section, in order.
    pub const ALL: &[Self] = Self::VARIANTS;

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Scores => "Scores",
            Self::Paired => "Paired tests",
            Self::Representations => "Representations",
            Self::RealBugs => "Real bugs",
        }
    }
}

impl FromStr for Section {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("section", name, Self::ALL)
    }
}

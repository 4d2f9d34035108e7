//! Kinds of real change that can be read apart from the others.

use std::str::FromStr;

use repairkit_core::UnknownName;
use strum::{Display, VariantArray};

use super::record::{FileRecord, SampleRecord};

/// Something that a sample must be, for [`ReadOptions::only`](crate::ReadOptions::only).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Only {
    /// Its commit [looks like a bug fix](repairkit_core::Commit::is_fix).
    Fixes,
    /// It is [all that its commit changes](repairkit_core::Commit::is_sole_change).
    SoleChanges,
    /// It replaces one line by one.
    OneLine,
}

impl Only {
    pub(super) fn holds(self, file: &FileRecord, sample: &SampleRecord<'_>) -> bool {
        match self {
            Self::Fixes => file.commit.as_ref().is_some_and(|it| it.is_fix),
            Self::SoleChanges => file.commit.as_ref().is_some_and(|it| it.is_sole_change),
            Self::OneLine => {
                sample.line.is_some() || sample.variant.as_deref() == Some("replace-line")
            }
        }
    }
}

impl FromStr for Only {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("kind of change", name, Self::VARIANTS)
    }
}

//! Training, validation and test.

use std::fmt;
use std::str::FromStr;

use repairkit_core::UnknownName;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One of a data set's three parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// What a model learns from.
    Train,
    /// What settings and thresholds are chosen on.
    Validation,
    /// What the final figure is measured on.
    Test,
}

impl Split {
    /// The three, in the order in which duplicates are settled.
    pub const ALL: [Split; 3] = [Self::Train, Self::Validation, Self::Test];
}

/// A split for each name. A seeded shuffle gives `test` of them to test and `validation` to validation.
pub(crate) fn assign(
    names: &[impl AsRef<[u8]>],
    validation: usize,
    test: usize,
    seed: u64,
) -> Vec<Split> {
    let mut shuffled: Vec<usize> = (0..names.len()).collect();
    shuffled.sort_by_cached_key(|&index| xxh3_64_with_seed(names[index].as_ref(), seed));
    let mut splits = vec![Split::Train; names.len()];
    for (rank, index) in shuffled.into_iter().take(test + validation).enumerate() {
        splits[index] = if rank < test {
            Split::Test
        } else {
            Split::Validation
        };
    }
    splits
}

/// One part in `parts` of `count`, rounded, and at least one.
pub(crate) fn share(count: usize, parts: usize) -> usize {
    ((count + parts / 2) / parts).max(1)
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Train => "train",
            Self::Validation => "validation",
            Self::Test => "test",
        })
    }
}

impl FromStr for Split {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        (Self::ALL
            .into_iter()
            .find(|split| split.to_string().eq_ignore_ascii_case(name)))
        .ok_or_else(|| UnknownName::new("split", name, Self::ALL))
    }
}

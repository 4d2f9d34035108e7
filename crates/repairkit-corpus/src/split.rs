//! Training, validation and test.

use std::iter::repeat_n;
use std::str::FromStr;

use repairkit_core::UnknownName;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One of a data set's three parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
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
    let held_out = repeat_n(Split::Test, test).chain(repeat_n(Split::Validation, validation));
    for (index, split) in shuffled.into_iter().zip(held_out) {
        splits[index] = split;
    }
    splits
}

/// One part in `parts` of `count`, rounded, and at least one.
pub(crate) fn share(count: usize, parts: usize) -> usize {
    ((count + parts / 2) / parts).max(1)
}

impl FromStr for Split {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("split", name, &Self::ALL)
    }
}

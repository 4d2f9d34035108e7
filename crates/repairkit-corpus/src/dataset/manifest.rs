//! What a data set says about itself.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use repairkit_core::{Protocol, Site, SiteKind};
use serde::{Deserialize, Serialize};

use crate::{Skipped, Split};

/// How a data set was made, what it holds, and what was left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// What its samples are.
    pub content: Content,
    /// The [language](repairkit_core::FrontEnd::language) of its files, if it has files.
    pub language: Option<String>,
    /// The protocol, if its bugs were planted.
    pub protocol: Option<Protocol>,
    /// The seed of the split and of every draw.
    pub seed: u64,
    /// The kinds of site that its samples are.
    pub site_kinds: Vec<SiteKind>,
    /// Whether its samples are [hunks](Site::hunk), all of them, and not single lines.
    #[serde(default)]
    pub has_hunks: bool,
    /// Each split.
    pub splits: BTreeMap<Split, SplitCounts>,
    /// The number of skipped files for each [kind](crate::SkipReason::kind) of reason.
    pub skipped_counts: BTreeMap<String, u64>,
    /// Each file that was skipped.
    pub skipped: Vec<Skipped>,
}

/// What a data set's samples are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Content {
    /// Sites in source files, for any representation to encode.
    #[default]
    Sites,
    /// Pairs of token lists.
    Text,
}

/// What one split holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SplitCounts {
    /// Samples, buggy and correct.
    pub samples: u64,
    /// Source files that were parsed, whether or not they gave a sample.
    pub files: u64,
    /// Lines in those files.
    pub lines: u64,
    /// Sites in those files.
    pub sites: SiteCounts,
    /// Samples by bug and variant.
    pub bugs: Vec<BugCounts>,
    /// The size of the split's file.
    pub bytes: u64,
    /// A hash of the split's file, which tells one data set from another.
    pub fingerprint: String,
}

/// Sites, before any is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SiteCounts {
    /// Calls with two or more arguments.
    pub calls: u64,
    /// Binary expressions.
    pub binary: u64,
    /// Those calls that the `paper` protocol keeps.
    pub paper_calls: u64,
    /// Those binary expressions that the `paper` protocol keeps.
    pub paper_binary: u64,
}

/// The samples of one bug, or of one of its variants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BugCounts {
    /// The bug.
    pub bug: String,
    /// The variant.
    pub variant: Option<String>,
    /// Samples with the bug.
    pub buggy: u64,
    /// Correct samples beside them.
    pub correct: u64,
    /// Sites that gave no sample, by reason.
    pub left_out: BTreeMap<String, u64>,
}

impl Manifest {
    /// The names of its bugs, each once.
    pub fn bugs(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for counts in self.splits.values().flat_map(|split| &split.bugs) {
            if !names.contains(&counts.bug.as_str()) {
                names.push(counts.bug.as_str());
            }
        }
        names
    }

    pub(crate) fn of_sites(language: &str, site_kinds: &[SiteKind], seed: u64) -> Self {
        Self {
            language: Some(language.into()),
            seed,
            site_kinds: site_kinds.into(),
            ..Self::default()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.splits.values().all(|counts| counts.samples == 0)
    }
}

impl SplitCounts {
    /// A sample takes at least a byte. Readers add these counts up, and draw samples by them.
    pub(super) fn can_be_true(&self) -> bool {
        let of_bugs = self.bugs.iter().flat_map(|bug| [bug.buggy, bug.correct]);
        of_bugs.fold(0, u64::saturating_add).max(self.samples) <= self.bytes
    }
}

impl BugCounts {
    pub(crate) fn new(bug: &str, variant: Option<&str>) -> Self {
        Self {
            bug: bug.into(),
            variant: variant.map(Into::into),
            ..Self::default()
        }
    }
}

impl SiteCounts {
    pub(crate) fn count(&mut self, site: &Site) {
        let (all, paper) = match site.kind() {
            SiteKind::Call => (&mut self.calls, &mut self.paper_calls),
            SiteKind::Binary => (&mut self.binary, &mut self.paper_binary),
            _ => return,
        };
        *all += 1;
        *paper += u64::from(site.is_paper_site());
    }
}

impl AddAssign for SiteCounts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.binary += other.binary;
        self.paper_calls += other.paper_calls;
        self.paper_binary += other.paper_binary;
    }
}

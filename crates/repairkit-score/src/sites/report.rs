//! What an evaluation gives.

use std::fmt;
use std::sync::Arc;

use repairkit_core::{Protocol, Sample};
use repairkit_metrics::{McNemar, Signature};
use serde::Serialize;

use crate::Scores;

/// How a report is computed. Start from the default and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportSettings {
    /// The suspicion above which a correct sample is a false alarm. The default is 0.
    pub threshold: f64,
    /// Resamples for the system's 95% intervals. The default is 1,000, and 0 gives no intervals.
    pub resamples: usize,
    /// Whether under `strict` each group is reported again on the paper's sites alone. The default
    /// is false.
    pub paper_sites: bool,
    /// Seed of the resampling.
    pub seed: u64,
}

/// A system's scores.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The rules it was judged by. Parallel text has none.
    pub protocol: Option<Protocol>,
    /// The target representation.
    pub representation: Option<String>,
    /// `source` if candidates were decoded and compared as text, and otherwise `tokens`.
    pub compared_as: &'static str,
    /// How many samples were judged.
    pub samples: usize,
    /// The most candidates that any sample had. The baselines get as many.
    pub beam: usize,
    /// For lines, how many of the system's candidates those were filtered from.
    pub width: Option<usize>,
    /// The scores.
    pub groups: Vec<GroupReport>,
}

/// Samples that are reported together.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Their bug. Parallel text has none.
    pub bug: Option<Arc<str>>,
    /// Its variant.
    pub variant: Option<Arc<str>>,
    /// Which of those samples, if not all.
    pub subset: Option<&'static str>,
}

/// The scores of the system and the baselines on one group.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct GroupReport {
    /// Which samples.
    #[serde(flatten)]
    pub group: Group,
    /// How many have a bug.
    pub buggy: usize,
    /// How many are correct code.
    pub correct: usize,
    /// The share of the bugs that the target representation lets any system repair.
    pub ceiling: Option<f64>,
    /// The mean distance in characters from the target to the same in WT1, or for a tree in AST1.
    pub edit_distance: Option<f64>,
    /// The system's scores.
    pub system: Scores,
    /// For lines, those of its plain beam, if that was judged.
    pub unfiltered: Scores,
    /// Those of giving the input back.
    pub unchanged: Scores,
    /// Those of always swapping, or of trying operators by training frequency. Lines have none.
    pub fixed_rule: Scores,
    /// Those of [`NamesOnly`](crate::NamesOnly), if it was added.
    pub names_only: Scores,
    /// For lines, those of the [training edits](crate::TrainingEdits), if they were given.
    pub frequent_edits: Scores,
}

/// A paired test of two runs on one group. The first system is this evaluation's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Which samples.
    #[serde(flatten)]
    pub group: Group,
    /// `top_1` or `in_beam` on buggy samples, or `left_alone` on correct ones.
    pub measure: &'static str,
    /// How many samples both runs have.
    pub samples: usize,
    /// The test.
    #[serde(flatten)]
    pub test: McNemar,
}

impl Default for ReportSettings {
    fn default() -> Self {
        Self {
            threshold: 0.0,
            resamples: 1000,
            paper_sites: false,
            seed: 0,
        }
    }
}

impl Report {
    /// Adds to a signature what every score of this report depends on.
    pub fn sign(&self, mut signature: Signature) -> Signature {
        if let Some((protocol, name)) = self.protocol.zip(self.representation.as_ref()) {
            signature = signature.with("protocol", protocol).with("target", name);
        }
        signature
            .with("compared", self.compared_as)
            .with("beam", self.beam)
    }

    /// Signs each score, and adds `more` settings.
    pub(crate) fn sign_all(&self, mut scores: Scores, more: &[(&str, &str)]) -> Scores {
        for score in scores.values_mut() {
            let signed = self.sign(score.signature.clone());
            score.signature = more
                .iter()
                .fold(signed, |all, (name, value)| all.with(name, value));
        }
        scores
    }
}

impl Group {
    pub(crate) fn of(sample: &Sample) -> Self {
        Self {
            bug: Some(sample.bug.clone()),
            variant: sample.variant.clone(),
            subset: None,
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bug = self.bug.as_deref().unwrap_or("parallel text");
        let parts = [Some(bug), self.variant.as_deref(), self.subset];
        f.pad(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

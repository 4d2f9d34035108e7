//! The plain data that a run folder holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use repairkit_core::Protocol;
use repairkit_corpus::Split;
use repairkit_embed::Method;
use repairkit_metrics::Score;
use repairkit_score::{Ranks, Report, SampleRanks};
use repairkit_seq2seq::{Progress, Settings};
use serde::{Deserialize, Serialize};

/// Scores by name, as [`repairkit_score::Scores`] lists them. One that is undefined is absent.
pub type Scores = BTreeMap<String, Score>;

/// One model of a study: a row, for one bug and one seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// `BUG/NAME/SEED`, which no other row has.
    pub id: String,
    /// Such as `E1`. Its other bugs and seeds share it.
    pub name: String,
    /// Its bug.
    pub bug: String,
    /// The seed of its weights, batches and embeddings.
    pub seed: u64,
    /// How it differs from the study's base.
    pub factors: BTreeMap<String, String>,
    /// Its protocol.
    pub protocol: Protocol,
    /// The representation that it reads, or a place among earlier rows, such as `#1`.
    pub source: String,
    /// The same for what it writes.
    pub target: String,
    /// What its embedding tables start from, if not from random values.
    pub embedding: Option<Method>,
    /// A model or proposer that is scored as it is, in place of training one.
    #[serde(default)]
    pub model: Option<String>,
    /// The model that a server is asked for.
    #[serde(default)]
    pub model_name: Option<String>,
    /// The [kind of model](crate::Trainable) that is trained in place of the architecture of its settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trainable: Option<String>,
    /// A model that its training starts from.
    #[serde(default)]
    pub from: Option<String>,
    /// Every setting of its model. With `model` only the search counts, and with `from` the training too.
    pub settings: Settings,
    /// The ids of the rows that it is chosen among.
    pub among: Vec<String>,
    /// From 1. A row needs only rows of earlier stages.
    pub stage: usize,
}

/// How far a row has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It has not been run to its end.
    Pending,
    /// It ended in an error. The next run tries it again.
    #[non_exhaustive]
    Failed {
        /// The message.
        error: String,
    },
    /// It has results.
    Done(Box<Results>),
}

/// What a finished row measured, and on what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The representation that it read, or `text` for an outside proposer.
    pub source: String,
    /// The one that it wrote.
    pub target: String,
    /// The ids of the rows that it was chosen among, best first.
    pub ranking: Vec<String>,
    /// Its data set.
    pub data: DataRecord,
    /// A hash of its representations' tokens and of its given model, which tells when those changed.
    pub encoding: String,
    /// The release that ran it.
    pub release: String,
    /// Where it ran.
    pub device: String,
    /// Its wall time, without reading the data.
    pub seconds: f64,
    /// The number of weights.
    pub parameters: usize,
    /// The number of training pairs.
    pub pairs: usize,
    /// Its steps, and in `validations` the learning curve.
    pub training: Progress,
    /// Whether its target decodes to patches, which is the paper's automatic patchability.
    pub is_lossless: bool,
    /// The share of buggy test samples whose first candidate does decode to code.
    pub decoded: f64,
    /// What rows are chosen by, on validation, as a mean over the bug's variants:
    /// `repair_at_1_percent` if there are correct samples, and otherwise `in_beam`.
    pub criterion: Option<f64>,
    /// Its scores on validation, without intervals.
    pub validation: Scored,
    /// Its scores on test.
    pub test: Scored,
    /// Its scores on the real bugs of its kind, unless there are none or it needs source text.
    pub real_bugs: Option<Scored>,
}

/// The data set of a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataRecord {
    /// Its folder. A relative path starts from the run folder.
    pub folder: PathBuf,
    /// The hash of each split's file.
    pub fingerprints: BTreeMap<Split, String>,
    /// The hash of the file of real bugs.
    pub real_bugs: Option<String>,
}

/// A system's scores on one set of samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scored {
    /// `source` if candidates were decoded and compared as text, and otherwise `tokens`.
    pub compared_as: String,
    /// The most candidates that any sample had.
    pub beam: usize,
    /// For lines, how many of the system's candidates those were filtered from.
    #[serde(default)]
    pub width: Option<usize>,
    /// The scores of each variant of the bug, and of each subset that is reported apart.
    pub groups: Vec<GroupScores>,
}

/// The scores of a system and of the baselines on the same samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupScores {
    /// The bug's variant, if it has some.
    pub variant: Option<String>,
    /// Which of its samples, if not all.
    pub subset: Option<String>,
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
    /// For lines, those of its plain beam, without the filter.
    #[serde(default)]
    pub unfiltered: Scores,
    /// Those of giving the input back.
    pub unchanged: Scores,
    /// Those of always swapping, or of trying operators by training frequency.
    pub fixed_rule: Scores,
    /// Those of logistic regression on names, under `strict`.
    pub names_only: Scores,
    /// For lines, those of the most frequent training edits that fit.
    #[serde(default)]
    pub frequent_edits: Scores,
}

/// How a row did on one test sample. Rows of one bug and protocol have the same samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SampleVerdict {
    /// The sample's id.
    pub id: String,
    /// Its variant of the bug.
    pub variant: Option<String>,
    /// Whether it is correct code, whose right answer is the code as it is.
    pub is_correct: bool,
    /// The place of the right answer among the candidates, from 1.
    pub rank: Option<usize>,
    /// For a bug, its place among the candidates that change the site.
    pub change_rank: Option<usize>,
    /// The log-likelihood of the best change minus that of the site as written, under `strict`.
    pub suspicion: Option<f64>,
    /// How `fixed_rule`, `names_only` and `frequent_edits` did, where they apply.
    #[serde(default)]
    pub baselines: BTreeMap<String, Ranks>,
}

/// A buggy test sample to look at. Rows of one bug and protocol show the same ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// The sample's id.
    pub id: String,
    /// The code with the bug.
    pub buggy: String,
    /// The code without it.
    pub fixed: String,
    /// What the model read.
    pub source: Vec<String>,
    /// What it should have written, if its target can express that.
    pub reference: Option<Vec<String>>,
    /// The first few things that it wrote, best first.
    pub candidates: Vec<Vec<String>>,
    /// The code that the first of them decodes to, if it does.
    pub patched: Option<String>,
    /// The place of the right answer among all its candidates, from 1.
    pub rank: Option<usize>,
    /// A row for each token of the first candidate and its end, and a column for each token of
    /// the source and its end. It is empty for a source too long to draw.
    pub attention: Vec<Vec<f32>>,
    /// For each of those rows, the weight of copying, `1 - p_gen`. It is empty without copying.
    pub copying: Vec<f32>,
}

impl Status {
    /// Its results, if it is done.
    pub fn results(&self) -> Option<&Results> {
        match self {
            Self::Done(results) => Some(results),
            _ => None,
        }
    }
}

impl Scored {
    /// The groups that are whole variants, and not subsets.
    pub fn variants(&self) -> impl Iterator<Item = &GroupScores> {
        self.groups.iter().filter(|group| group.subset.is_none())
    }

    /// The mean of one of the system's scores over the variants, if they all have it.
    pub fn mean(&self, score: &str) -> Option<f64> {
        self.mean_of(|group| group.system.get(score))
    }

    /// The same for its plain beam.
    pub fn mean_unfiltered(&self, score: &str) -> Option<f64> {
        self.mean_of(|group| group.unfiltered.get(score))
    }

    fn mean_of(&self, score: impl Fn(&GroupScores) -> Option<&Score>) -> Option<f64> {
        let values = self.variants().map(|group| Some(score(group)?.value));
        let values: Vec<f64> = values.collect::<Option<_>>()?;
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    }
}

impl From<SampleRanks> for SampleVerdict {
    fn from(sample: SampleRanks) -> Self {
        Self {
            id: sample.id,
            variant: sample.variant.as_deref().map(Into::into),
            is_correct: sample.is_correct,
            rank: sample.system.rank,
            change_rank: sample.system.change_rank,
            suspicion: sample.system.suspicion,
            baselines: owned(sample.baselines),
        }
    }
}

fn owned<T>(named: BTreeMap<&str, T>) -> BTreeMap<String, T> {
    let own = |(name, value): (&str, T)| (name.into(), value);
    named.into_iter().map(own).collect()
}

impl From<Report> for Scored {
    fn from(report: Report) -> Self {
        let groups = report.groups.into_iter().map(|scored| GroupScores {
            variant: scored.group.variant.as_deref().map(Into::into),
            subset: scored.group.subset.map(Into::into),
            buggy: scored.buggy,
            correct: scored.correct,
            ceiling: scored.ceiling,
            edit_distance: scored.edit_distance,
            system: owned(scored.system),
            unfiltered: owned(scored.unfiltered),
            unchanged: owned(scored.unchanged),
            fixed_rule: owned(scored.fixed_rule),
            names_only: owned(scored.names_only),
            frequent_edits: owned(scored.frequent_edits),
        });
        Self {
            compared_as: report.compared_as.into(),
            beam: report.beam,
            width: report.width,
            groups: groups.collect(),
        }
    }
}

//! What an evaluation takes.

use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::Split;
use repairkit_seq2seq::DeviceChoice;
use serde::Deserialize;

use crate::workflow::device::DeviceParser;
use crate::workflow::{ModelOptions, Result, Selection, refuse_if, values};

/// What [`Toolkit::eval`](crate::workflow::Toolkit::eval) takes. Start from [`EvalOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// A data set
    pub data: PathBuf,
    /// The model or the proposer that is scored.
    #[command(flatten)]
    #[serde(flatten)]
    pub model: ModelOptions,
    /// JSON Lines with `id`, `candidates` and optionally `suspicion`
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<PathBuf>,
    /// The representation of those candidates, unless they are source text or the file names it [default for lines: LINE]
    #[arg(long, value_name = "NAME")]
    pub repr: Option<String>,
    /// train, validation or test [default: test]
    #[arg(long)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub split: Option<Split>,
    /// The samples that it is scored on.
    #[command(flatten)]
    #[serde(flatten)]
    pub selection: Selection,
    /// Candidates for each sample [default: the model's beam or all in the file; for lines or a proposer, 50]
    #[arg(long, value_name = "K", value_parser = values::candidates)]
    #[serde(deserialize_with = "values::read::candidates")]
    pub beam: Option<usize>,
    /// The suspicion above which correct code counts as a false alarm
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = values::suspicion, allow_negative_numbers = true)]
    #[serde(deserialize_with = "values::read::suspicion")]
    pub suspicion_threshold: f64,
    /// Write each sample's candidates and the rank of its fix to this JSON Lines file
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Write the scores to this folder as a study's report has them: HTML, JSON, CSV, LaTeX and plots
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Test against the file that another run's --out wrote, by exact McNemar
    #[arg(long, value_name = "FILE")]
    pub compare: Option<PathBuf>,
    /// Resamples for the 95% intervals; 0 gives none [default: 1000]
    #[arg(long, value_name = "N")]
    pub resamples: Option<usize>,
    /// Training samples that the names-only baseline of `strict` is fitted on; 0 leaves it out [default: 200000]
    #[arg(long, value_name = "N")]
    pub names_only: Option<usize>,
    /// Where the model runs [default: auto]
    #[arg(long, value_parser = DeviceParser)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub device: Option<DeviceChoice>,
    /// Seed of --limit and of the resampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// What only a data set of lines takes.
    #[command(flatten)]
    #[serde(flatten)]
    pub lines: LineEvalOptions,
}

/// The options of an evaluation of lines.
#[derive(Args, Clone, Debug, Default, PartialEq, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
#[command(next_help_heading = "For data sets of lines")]
pub struct LineEvalOptions {
    /// Divide by this many tasks, so that those the data set lacks count as misses
    #[arg(long, value_name = "N")]
    pub out_of: Option<u32>,
    /// Test against the tasks that another system fixed: ids, or numbers in CodRep's Dataset4
    #[arg(long, value_name = "FILE")]
    pub solved: Option<PathBuf>,
    /// Read the training split too, for its most frequent edits and the tasks that it has seen
    #[arg(long)]
    pub baseline: bool,
    /// Leave out the unfiltered beam, token accuracy and perplexity, which take a second run
    #[arg(long)]
    pub filtered_only: bool,
    /// How many candidates any system is asked for, before the filter [default: six times --beam]
    #[arg(long, value_name = "N", value_parser = values::candidates)]
    #[serde(deserialize_with = "values::read::candidates")]
    pub width: Option<usize>,
}

impl EvalOptions {
    /// A data set, and the model or proposer to score on its test split.
    pub fn new(data: impl Into<PathBuf>, model: impl Into<PathBuf>) -> Self {
        let mut options = Self::default();
        (options.data, options.model.model) = (data.into(), Some(model.into()));
        options
    }

    pub(super) fn check(&self) -> Result<()> {
        let has_model = self.model.model.is_some();
        let message = "name either --model or --predictions";
        refuse_if(has_model == self.predictions.is_some(), message)?;
        let message = "--repr is for --predictions, and cannot be used with --model";
        refuse_if(has_model && self.repr.is_some(), message)?;
        let has_both = self.report.is_some() && self.lines.out_of.is_some();
        refuse_if(has_both, "--report cannot be used with --out-of")?;
        self.model.check()
    }
}

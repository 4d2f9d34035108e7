//! What training takes, and the settings that follow from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use repairkit_corpus::Dataset;
use repairkit_embed::{Embeddings, Method};
use repairkit_repair::{Training, Vectors};
use repairkit_seq2seq::{Device, DeviceChoice, Model};
use serde::Deserialize;

use crate::workflow::device::DeviceParser;
use crate::workflow::{
    Error, Representations, Result, Reuse, RuleBonus, Selection, Toolkit, refuse_if, values,
};

/// What [`Toolkit::train`] takes. Start from [`TrainOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct TrainOptions {
    /// A data set
    pub data: PathBuf,
    /// Also train on the whole training split of this data set; can be repeated
    #[arg(long, value_name = "DATA")]
    pub with: Vec<PathBuf>,
    /// Encode every sample anew, and keep nothing in DATA/.encoded
    #[arg(long)]
    pub no_cache: bool,
    /// What of a checkpoint is trusted.
    #[command(flatten)]
    #[serde(flatten)]
    pub reuse: Reuse,
    /// The model's folder; the checkpoint is MODEL.checkpoint
    #[arg(long, value_name = "MODEL")]
    pub out: PathBuf,
    /// What the model reads and writes.
    #[command(flatten)]
    #[serde(flatten)]
    pub representations: Representations,
    /// The settings to start from: small, reptory, sequencer or transformer [default: small]
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// How many batches to train on [default: the preset's]
    #[arg(long, value_name = "N")]
    pub steps: Option<usize>,
    /// Change one setting, such as copy=false; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment::<String>)]
    #[serde(deserialize_with = "values::read::assignments")]
    pub set: Vec<(String, String)>,
    /// Go on from the weights, vocabulary, representations and settings of a folder or bundled:NAME
    #[arg(long, value_name = "MODEL")]
    pub from: Option<PathBuf>,
    /// Start both tables from a word2vec text file, or train cbow, skipgram, glove or fasttext first
    #[arg(long, value_name = "FILE|METHOD")]
    pub embeddings: Option<PathBuf>,
    /// Its training samples.
    #[command(flatten)]
    #[serde(flatten)]
    pub selection: Selection,
    /// Count each sample of a bug N times, as in wrong-operator/uniform=3, or each of the fixes or sole-changes; can be repeated
    #[arg(long, value_name = "BUG=N", value_parser = values::assignment::<u8>)]
    #[serde(deserialize_with = "values::read::assignments")]
    pub weight: Vec<(String, u8)>,
    /// The most validation pairs [default: 2000]
    #[arg(long, value_name = "N")]
    pub validation_pairs: Option<usize>,
    /// About how many validation sites confidences are calibrated on; 0 leaves the model without [default: 5000]
    #[arg(long, value_name = "N")]
    pub calibration_sites: Option<usize>,
    /// Calibrate also on the validation bugs of this data set from `dataset sites`
    #[arg(long, value_name = "DATA")]
    pub calibrate_on: Option<PathBuf>,
    /// The default threshold is fitted for at most one warning in this many lines of unseen code [default: 25000]
    #[arg(long, value_name = "N")]
    pub lines_per_warning: Option<usize>,
    /// Save that the model ranks rule-made edits of a line with its own, raised by this log-likelihood [default: that of --from, or off]
    #[arg(long, value_name = "BONUS|off", allow_negative_numbers = true)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub rules: Option<RuleBonus>,
    /// Save the weights as f16, at half the size
    #[arg(long)]
    pub half: bool,
    /// Keep the checkpoint of a finished run, so that more --steps can follow
    #[arg(long)]
    pub keep_checkpoint: bool,
    /// Where the model runs [default: auto]
    #[arg(long, value_parser = DeviceParser)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub device: Option<DeviceChoice>,
    /// Seed of the weights, the batches and dropout [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl TrainOptions {
    /// A data set, and the folder for the model.
    pub fn new(data: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            out: out.into(),
            ..Self::default()
        }
    }

    /// A model that is trained further has these already.
    pub(super) fn check(&self) -> Result<()> {
        let has_other =
            self.representations.are_named() || self.preset.is_some() || self.embeddings.is_some();
        let message = "--from cannot be used with --repr, --target-repr, --preset or --embeddings";
        refuse_if(has_other && self.from.is_some(), message)
    }

    pub(super) fn checkpoint(&self) -> Result<PathBuf> {
        let refusal = "--out must end in the name of the model's folder";
        let name = self.out.file_name();
        let name = name.ok_or_else(|| Error::refusal(&self.out, refusal))?;
        Ok((self.out.with_file_name(name)).with_added_extension("checkpoint"))
    }

    pub(super) fn training(
        &self,
        toolkit: &Toolkit,
        from: Option<&Model>,
        device: &Device,
    ) -> Result<Training> {
        let preset = self.preset.as_deref().unwrap_or("small");
        let mut settings = match from {
            Some(model) => model.settings().clone(),
            None => toolkit.architectures.preset(preset)?,
        };
        let mut vectors = self.embeddings.as_deref().map(vectors).transpose()?;
        if let Some(Vectors::Given(given)) = &vectors {
            settings.model.embedding_size = given.dimensions();
        }
        for (name, value) in &self.set {
            settings.set(name, value)?;
        }
        settings.training.steps = self.steps.unwrap_or(settings.training.steps);
        settings.training.seed = self.seed.unwrap_or(settings.training.seed);
        if settings.training.freeze_embeddings && from.is_none() {
            vectors.get_or_insert(Vectors::Learned(Method::Cbow));
        }

        let mut training = Training::new(settings, device.clone());
        training.architectures = toolkit.architectures.clone();
        training.samples = self.selection.options(training.settings.training.seed);
        for folder in &self.with {
            training.more_data.push(Dataset::open(folder)?);
        }
        training.keeps_encoded = !self.no_cache;
        training.assumes_unchanged = self.reuse.assume_unchanged;
        for (bug, times) in &self.weight {
            training.weights.set(bug, usize::from(*times));
        }
        training.validation_pairs = self.validation_pairs.unwrap_or(training.validation_pairs);
        training.vectors = vectors;
        training.checkpoint = Some(self.checkpoint()?);
        training.calibration_sites = self.calibration_sites.unwrap_or(training.calibration_sites);
        training.real_bugs = self.calibrate_on.as_ref().map(Dataset::open).transpose()?;
        training.lines_per_warning = self.lines_per_warning.unwrap_or(training.lines_per_warning);
        Ok(training)
    }
}

fn vectors(given: &Path) -> Result<Vectors> {
    match given.to_string_lossy().parse() {
        Ok(method) => Ok(Vectors::Learned(method)),
        Err(_) if given.exists() => Ok(Vectors::Given(Arc::new(Embeddings::load(given)?))),
        Err(error) => Err(Error::usage(format!(
            "there is no file {}, and it is an {error}",
            given.display()
        ))),
    }
}

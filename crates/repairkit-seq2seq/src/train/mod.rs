//! The training loop.

mod checkpoint;
pub(crate) mod plan;
mod progress;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use self::checkpoint::Origin;
use self::plan::Plan;
pub use self::progress::{Ending, Progress, Validation};
use crate::inference::{token_accuracy, token_mean};
use crate::model::Blueprint;
use crate::network::{Batch, Learner, Weights, fingerprint};
use crate::{Error, Model, Pairs, Side, TrainingSettings};

/// Reading the loss makes a GPU finish its queue, so it is read only every so many steps.
const REPORT_EVERY: usize = 20;

/// Trains a model. On the CPU the same pairs and settings give the same weights, at any thread
/// count and across a stop and a resume.
pub struct Trainer<'a> {
    blueprint: Blueprint,
    learner: Box<dyn Learner>,
    plan: Plan<'a>,
    validation: &'a Pairs,
    origin: Origin,
    progress: Progress,
    best: Option<Weights>,
    checkpoint: Option<PathBuf>,
    /// Target tokens whose loss has not been read yet.
    unread_tokens: usize,
}

impl<'a> Trainer<'a> {
    /// Starts from `model`, new or already trained. `validation` may be empty.
    pub fn new(
        model: Model,
        settings: &TrainingSettings,
        training: &'a Pairs,
        validation: &'a Pairs,
    ) -> Result<Self, Error> {
        let weights = fingerprint(&model.network.weights()?);
        let (mut blueprint, network) = (model.blueprint, model.network);
        let description = &mut blueprint.description;
        description.settings.training = settings.clone();
        description.settings.check()?;
        let plan = Plan::new(training, description.settings.model.max_target_tokens);
        let too_long = training.len() - plan.usable.len();
        if plan.usable.is_empty() {
            return Err(Error::NoPairs { too_long });
        }
        let longest = description.settings.model.max_source_tokens;
        let is_cut = |&&pair: &&usize| training.length(pair, Side::Source) > longest;
        let cut_sources = plan.usable.iter().filter(is_cut).count();
        Ok(Self {
            origin: Origin {
                training: training.fingerprint(),
                validation: validation.fingerprint(),
                weights,
            },
            learner: network.learner(settings),
            progress: Progress {
                steps: settings.steps,
                too_long,
                cut_sources,
                ..Progress::default()
            },
            best: None,
            checkpoint: None,
            unread_tokens: 0,
            blueprint,
            plan,
            validation,
        })
    }

    /// Keeps a checkpoint in the file at `path`, and goes on from it if it exists. A checkpoint of
    /// other data or settings is refused, but for `steps`, `patience` and `checkpoint_every`. A
    /// decay is a function of `steps`, so with more of them the learning rate rises again.
    pub fn with_checkpoint(mut self, path: impl Into<PathBuf>) -> Result<Self, Error> {
        let path = path.into();
        if path.exists() {
            self.load_checkpoint(&path)?;
        }
        Ok(Self {
            checkpoint: Some(path),
            ..self
        })
    }

    /// How far it has come.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Trains until the end, or until `report`, which is called after each step, breaks.
    pub fn run(
        &mut self,
        mut report: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Ending, Error> {
        let settings = self.blueprint.description.settings.training.clone();
        let lacks_bf16 = settings.bf16 && !self.blueprint.device.has_bf16();
        loop {
            if let Some(ending) = self.ending() {
                return Ok(ending);
            }
            if lacks_bf16 {
                let cause = "`bf16` needs a processor with AVX-512 BF16, and this device is none";
                return Err(Error::Settings(cause.into()));
            }
            let started = Instant::now();
            let (batch, step) = self
                .plan
                .step(self.progress.step, &self.blueprint.description);
            self.learner.step(&batch, step)?;
            self.unread_tokens += batch.targets.packing.rows();
            self.progress.step += 1;
            let step = self.progress.step;
            let due = |every: usize| step.is_multiple_of(every) || step == settings.steps;
            if step == 1 || due(REPORT_EVERY) || due(settings.validate_every) {
                self.read_loss()?;
            }
            self.progress.seconds += started.elapsed().as_secs_f64();
            if due(settings.validate_every) {
                self.validate()?;
            }
            let interrupted = report(&self.progress).is_break();
            if interrupted || due(settings.checkpoint_every) || self.ending().is_some() {
                // A diverged run must not replace the last good checkpoint.
                self.read_loss()?;
                self.checkpoint
                    .iter()
                    .try_for_each(|path| self.save_checkpoint(path))?;
            }
            if interrupted {
                return Ok(self.ending().unwrap_or(Ending::Interrupted));
            }
        }
    }

    /// The model with the best validation loss so far, or without validation the latest.
    /// It fails only on a GPU.
    pub fn try_into_model(self) -> Result<Model, Error> {
        let weights = (self.best).map_or_else(|| self.learner.network().weights(), Ok)?;
        self.blueprint.build(&weights)
    }

    fn ending(&self) -> Option<Ending> {
        let patience = self.blueprint.description.settings.training.patience;
        if self.progress.step >= self.progress.steps {
            return Some(Ending::Finished);
        }
        (patience > 0 && self.progress.validations_since_best() >= patience)
            .then_some(Ending::StoppedEarly)
    }

    fn read_loss(&mut self) -> Result<(), Error> {
        let tokens = std::mem::take(&mut self.unread_tokens);
        if tokens > 0 {
            let loss = self.learner.take_loss()? / tokens as f32;
            self.progress.loss = self.finite(loss)?;
        }
        Ok(())
    }

    fn validate(&mut self) -> Result<(), Error> {
        let network = self.learner.network();
        let losses = |batch: &Batch| network.losses(batch);
        let Some(loss) = token_mean(&self.blueprint, self.validation, losses)? else {
            return Ok(());
        };
        let (step, training_loss) = (self.progress.step, self.progress.loss);
        self.progress.validations.push(Validation {
            step,
            training_loss,
            loss: self.finite(loss)?,
            token_accuracy: token_accuracy(&self.blueprint, network, self.validation)?,
        });
        if self.progress.validations_since_best() == 0 {
            self.best = Some(network.weights()?);
        }
        Ok(())
    }

    fn finite(&self, loss: f32) -> Result<f32, Error> {
        let (finite, step) = (loss.is_finite().then_some(loss), self.progress.step);
        finite.ok_or(Error::NotFinite { step })
    }
}

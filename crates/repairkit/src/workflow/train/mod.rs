//! From a data set to a saved model.

mod options;
mod reporter;

use std::fs;

use repairkit_atomic::Lock;
use repairkit_corpus::{Content, Dataset, Split};
use repairkit_repair::{self as repair, Calibration, Repairer};
use repairkit_seq2seq::{self as seq2seq, Device, Ending, Model, Precision, Settings, Validation};
use serde::Serialize;

pub use self::options::TrainOptions;
pub(crate) use self::reporter::TRAINING;
use self::reporter::reporter;
use super::device::on_device;
use super::output::staged;
use super::{Error, Monitor, Result, RuleBonus, Toolkit, at};

/// How a run of [`Toolkit::train`] went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The steps taken, with those of its checkpoint.
    pub steps: usize,
    /// The mean time of a step.
    pub seconds_per_step: f64,
    /// The training loss at the end.
    pub loss: f32,
    /// The lowest validation loss.
    pub validation_loss: Option<f32>,
    /// The losses at each validation.
    pub validations: Vec<Validation>,
    /// Why it ended. An interrupted run has saved its checkpoint, and no model.
    pub ending: Ending,
    /// The number of training pairs.
    pub pairs: usize,
    /// The samples that it could not train on.
    pub left_out: LeftOut,
    /// The number of weights.
    pub parameters: usize,
    /// The confidence from which the model warns.
    pub threshold: Option<f64>,
    /// How that was fitted.
    pub calibration: Option<Calibration>,
    /// Where it ran.
    pub device: String,
    /// Every setting of the model.
    pub settings: Settings,
}

/// Numbers of training samples that were left out.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Those with more tokens than the settings allow.
    pub too_long: usize,
    /// Those whose fix the target representation cannot express.
    pub inexpressible: usize,
}

impl Toolkit {
    /// Trains a model and saves it. A run that is cancelled after its first step saves a
    /// checkpoint, from which the same call goes on.
    pub fn train(&self, options: &TrainOptions, monitor: &Monitor) -> Result<Trained> {
        options.check()?;
        on_device(options.device, monitor, |device| {
            monitor.abandonable(|| self.train_on(device, options, monitor))
        })
    }

    fn train_on(
        &self,
        device: &Device,
        options: &TrainOptions,
        monitor: &Monitor,
    ) -> Result<Trained> {
        let data = Dataset::open(&options.data)?;
        Model::check_destination(&options.out)?;
        let checkpoint = options.checkpoint()?;
        drop(staged(&checkpoint)?);
        let _lock = Lock::new(checkpoint.with_added_extension("lock")).map_err(at(&options.out))?;
        let from = (options.from.as_ref())
            .map(|name| self.catalog().model(name, device))
            .transpose()?;
        let training = options.training(self, from.as_ref(), device)?;
        monitor.note(format!("device: {device}"));

        let report = reporter(options.selection.count(&data, Split::Train), monitor);
        if data.manifest().content == Content::Text && !options.representations.are_named() {
            let run = training.train_on_text(from, &data, report);
            let run = run.map_err(explain)?;
            return finish(&run, &run.model, None, options, monitor);
        }
        let run = match from {
            Some(model) => {
                let repairer = Repairer::from_model(model, &self.representations)?;
                training.train_further(repairer, &data, &self.front_ends, report)
            }
            None => {
                let names = options.representations.names(&data);
                let pair = self.pair(names, &data, &options.selection)?;
                training.train(&pair, &data, &self.front_ends, report)
            }
        };
        let mut run = run.map_err(explain)?;
        if let Some(RuleBonus(bonus)) = options.rules {
            run.model.set_rule_bonus(bonus);
        }
        let (model, calibration) = (run.model.model(), run.model.calibration());
        finish(&run, model, calibration, options, monitor)
    }
}

fn finish<M>(
    run: &repair::Trained<M>,
    model: &Model,
    calibration: Option<&Calibration>,
    options: &TrainOptions,
    monitor: &Monitor,
) -> Result<Trained> {
    let (progress, checkpoint) = (&run.progress, options.checkpoint()?);
    if run.ending == Ending::Interrupted {
        let (step, path) = (progress.step, checkpoint.display());
        monitor.note(format!(
            "stopped at step {step} and saved {path}; the same command goes on from there"
        ));
    } else {
        let precision = match options.half {
            true => Precision::Half,
            false => Precision::Full,
        };
        model.save(&options.out, precision)?;
        if !options.keep_checkpoint {
            fs::remove_file(&checkpoint).map_err(at(&checkpoint))?;
        }
        monitor.note(format!("saved {}", options.out.display()));
    }
    Ok(Trained {
        steps: progress.step,
        seconds_per_step: progress.seconds / progress.step.max(1) as f64,
        loss: progress.loss,
        validation_loss: progress.best().map(|best| best.loss),
        validations: progress.validations.clone(),
        ending: run.ending,
        pairs: run.pairs,
        left_out: LeftOut {
            too_long: progress.too_long,
            inexpressible: run.inexpressible,
        },
        parameters: model.parameters(),
        threshold: calibration.map(|it| it.threshold),
        calibration: calibration.cloned(),
        device: model.device().to_string(),
        settings: model.settings().clone(),
    })
}

fn explain(error: repair::Error) -> Error {
    match error {
        repair::Error::Model(cause @ seq2seq::Error::Resume { .. }) => Error::Checkpoint(cause),
        _ => error.into(),
    }
}

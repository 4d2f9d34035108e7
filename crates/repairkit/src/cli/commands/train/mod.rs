mod reporter;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use repairkit_atomic::Lock;
use repairkit_corpus::{Content, Dataset, Split};
use repairkit_embed::{Embeddings, Method};
use repairkit_repair::{Calibration, Error, Repairer, Trained, Training, Vectors};
use repairkit_seq2seq::{
    self as seq2seq, Device, DeviceChoice, Ending, Model, Precision, Settings,
};
use serde_json::json;

use self::reporter::Reporter;
use crate::cli::options::{Representations, Reuse, Selection};
use crate::cli::output::{Format, note, row, staged, table};
use crate::cli::{Result, Status, Toolkit, at};
use crate::workflow::RuleBonus;
use crate::workflow::device::{DeviceParser, on_device};

/// Train a model; Ctrl-C saves a checkpoint, and the same command goes on from it
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit train data --repr TF1 --steps 2000 --set batch_size=32 --out model"
)]
pub struct Train {
    /// A data set
    data: PathBuf,
    /// Also train on the whole training split of this data set; can be repeated
    #[arg(long, value_name = "DATA")]
    with: Vec<PathBuf>,
    /// Encode every sample anew, and keep nothing in DATA/.encoded
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    reuse: Reuse,
    /// The model's folder; the checkpoint is MODEL.checkpoint
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    representations: Representations,
    /// The settings to start from: small, reptory, sequencer or transformer [default: small]
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// How many batches to train on [default: the preset's]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Change one setting, such as copy=false; can be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Go on from the weights, vocabulary, representations and settings of a folder or bundled:NAME
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["repr", "target_repr", "preset", "embeddings"])]
    from: Option<PathBuf>,
    /// Start both tables from a word2vec text file, or train cbow, skipgram, glove or fasttext first
    #[arg(long, value_name = "FILE|METHOD")]
    embeddings: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Count each sample of a bug N times, as in wrong-operator/uniform=3, or each of the fixes or sole-changes; can be repeated
    #[arg(long, value_name = "BUG=N", value_parser = weight)]
    weight: Vec<(String, u8)>,
    /// The most validation pairs
    #[arg(long, value_name = "N", default_value_t = 2000)]
    validation_pairs: usize,
    /// About how many validation sites confidences are calibrated on; 0 leaves the model without
    #[arg(long, value_name = "N", default_value_t = 5000)]
    calibration_sites: usize,
    /// Calibrate also on the validation bugs of this data set from `dataset sites`
    #[arg(long, value_name = "DATA")]
    calibrate_on: Option<PathBuf>,
    /// The default threshold is fitted for at most one warning in this many lines of unseen code
    #[arg(long, value_name = "N", default_value_t = repairkit_repair::Calibration::LINES_PER_WARNING)]
    lines_per_warning: usize,
    /// Save that the model ranks rule-made edits of a line with its own, raised by this log-likelihood [default: that of --from, or off]
    #[arg(long, value_name = "BONUS|off", allow_negative_numbers = true)]
    rules: Option<RuleBonus>,
    /// Save the weights as f16, at half the size
    #[arg(long)]
    half: bool,
    /// Keep the checkpoint of a finished run, so that more --steps can follow
    #[arg(long)]
    keep_checkpoint: bool,
    /// Where the model runs
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
    /// Seed of the weights, the batches and dropout [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Train {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(
            self.device,
            &crate::cli::meter::Terminal::new().monitor(),
            |device| self.run_on(device, toolkit, format),
        )
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let data = Dataset::open(&self.data)?;
        Model::check_destination(&self.out)?;
        let checkpoint = self.checkpoint()?;
        drop(staged(&checkpoint)?);
        let _lock = Lock::new(checkpoint.with_added_extension("lock")).map_err(at(&self.out))?;
        let from = self
            .from
            .as_ref()
            .map(|folder| toolkit.catalog().model(folder, device))
            .transpose()?;
        let (settings, vectors) = self.settings(toolkit, from.as_ref())?;

        let mut training = Training::new(settings, device.clone());
        training.architectures = toolkit.architectures.clone();
        training.samples = self.selection.options(training.settings.training.seed);
        training.more_data = self
            .with
            .iter()
            .map(Dataset::open)
            .collect::<std::result::Result<_, _>>()?;
        training.keeps_encoded = !self.no_cache;
        training.assumes_unchanged = self.reuse.assume_unchanged;
        for (bug, times) in &self.weight {
            training.weights.set(bug, usize::from(*times));
        }
        training.validation_pairs = self.validation_pairs;
        training.vectors = vectors;
        training.checkpoint = Some(checkpoint);
        training.calibration_sites = self.calibration_sites;
        training.real_bugs = self.calibrate_on.as_ref().map(Dataset::open).transpose()?;
        training.lines_per_warning = self.lines_per_warning;
        note(format!("device: {}", training.device));

        let mut reporter = Reporter::new(self.selection.count(&data, Split::Train));
        let report = move |event: repairkit_repair::Event| reporter.report(event);
        if data.manifest().content == Content::Text && !self.representations.are_named() {
            let trained = training
                .train_on_text(from, &data, report)
                .map_err(explain)?;
            return self.finish(&trained, &trained.model, None, format);
        }
        let trained = match from {
            Some(model) => {
                let repairer = Repairer::from_model(model, &toolkit.representations)?;
                training.train_further(repairer, &data, &toolkit.front_ends, report)
            }
            None => {
                let bug = self.selection.bug.as_deref();
                let pair = toolkit.pair(self.representations.names(&data), &data, bug)?;
                training.train(&pair, &data, &toolkit.front_ends, report)
            }
        };
        let mut trained = trained.map_err(explain)?;
        if let Some(RuleBonus(bonus)) = self.rules {
            trained.model.set_rule_bonus(bonus);
        }
        self.finish(
            &trained,
            trained.model.model(),
            trained.model.calibration(),
            format,
        )
    }

    fn checkpoint(&self) -> Result<PathBuf> {
        if self.out.file_name().is_none() {
            return Err(at(&self.out)(
                "--out must end in the name of the model's folder",
            ));
        }
        Ok(self
            .out
            .components()
            .as_path()
            .with_added_extension("checkpoint"))
    }

    fn settings(
        &self,
        toolkit: &Toolkit,
        from: Option<&Model>,
    ) -> Result<(Settings, Option<Vectors>)> {
        let mut settings = match from {
            Some(model) => model.settings().clone(),
            None => toolkit
                .architectures
                .preset(self.preset.as_deref().unwrap_or("small"))?,
        };
        let mut vectors = self.embeddings.as_deref().map(vectors).transpose()?;
        if let Some(Vectors::Given(given)) = &vectors {
            settings.model.embedding_size = given.dimensions();
        }
        for setting in &self.set {
            let parts = setting.split_once('=');
            let (name, value) =
                parts.ok_or(format!("--set takes NAME=VALUE, and was given `{setting}`"))?;
            settings.set(name, value)?;
        }
        settings.training.steps = self.steps.unwrap_or(settings.training.steps);
        settings.training.seed = self.seed.unwrap_or(settings.training.seed);
        if settings.training.freeze_embeddings && from.is_none() {
            vectors.get_or_insert(Vectors::Learned(Method::Cbow));
        }
        Ok((settings, vectors))
    }

    fn finish<M>(
        &self,
        trained: &Trained<M>,
        model: &Model,
        calibration: Option<&Calibration>,
        format: Format,
    ) -> Result {
        let (progress, checkpoint) = (&trained.progress, self.checkpoint()?);
        let is_interrupted = trained.ending == Ending::Interrupted;
        if is_interrupted {
            let (step, path) = (progress.step, checkpoint.display());
            note(format!(
                "stopped at step {step} and saved {path}; the same command goes on from there"
            ));
        } else {
            model.save(
                &self.out,
                if self.half {
                    Precision::Half
                } else {
                    Precision::Full
                },
            )?;
            if !self.keep_checkpoint {
                fs::remove_file(&checkpoint).map_err(at(&checkpoint))?;
            }
            note(format!("saved {}", self.out.display()));
        }
        let left_out = progress.too_long + trained.inexpressible;
        let seconds_per_step = progress.seconds / progress.step.max(1) as f64;
        let json = json!({
            "steps": progress.step,
            "seconds_per_step": seconds_per_step,
            "loss": progress.loss,
            "validation_loss": progress.best().map(|best| best.loss),
            "validations": progress.validations,
            "ending": trained.ending,
            "pairs": trained.pairs,
            "left_out": { "too_long": progress.too_long, "inexpressible": trained.inexpressible },
            "parameters": model.parameters(),
            "threshold": calibration.map(|it| it.threshold),
            "calibration": calibration,
            "device": model.device().to_string(),
            "settings": model.settings(),
        });
        let mut rows = vec![
            row!["training pairs", trained.pairs],
            row!["pairs left out", left_out],
            row!["steps", progress.step],
            row!["seconds per step", format!("{seconds_per_step:.4}")],
            row!["loss", format!("{:.4}", progress.loss)],
        ];
        let best = progress
            .best()
            .map(|best| format!("{:.4} at step {}", best.loss, best.step));
        rows.extend(best.map(|best| row!["validation loss", best]));
        if let Some(it) = calibration {
            rows.push(row!["threshold", format!("{:.3}", it.threshold)]);
            let warnings = format!("{} of {} unchanged sites", it.warnings, it.sites);
            rows.push(row!["warnings", warnings]);
            rows.extend(
                it.repaired.iter().map(|(bug, share)| {
                    row![bug, format!("{:.1}% found and fixed", 100.0 * share)]
                }),
            );
        }
        format.print(&json, |out| table(out, 2, &rows))?;
        Ok(if is_interrupted {
            Status::Interrupted
        } else {
            Status::Success
        })
    }
}

fn weight(given: &str) -> std::result::Result<(String, u8), &'static str> {
    let parts = given.split_once('=');
    (parts.and_then(|(bug, times)| Some((bug.to_owned(), times.parse().ok()?))))
        .ok_or("it takes BUG=N, with a whole number from 0 to 255")
}

fn vectors(given: &Path) -> Result<Vectors> {
    match given.to_string_lossy().parse() {
        Ok(method) => Ok(Vectors::Learned(method)),
        Err(_) if given.exists() => Ok(Vectors::Given(Arc::new(Embeddings::load(given)?))),
        Err(error) => {
            Err(format!("there is no file {}, and it is an {error}", given.display()).into())
        }
    }
}

fn explain(error: Error) -> String {
    match error {
        Error::Model(seq2seq::Error::Resume { .. }) => {
            format!("{error}; remove it to start afresh")
        }
        _ => error.to_string(),
    }
}

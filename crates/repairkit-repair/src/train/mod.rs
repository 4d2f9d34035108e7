//! From a data set to a trained model.

mod encoding;
mod vectors;
mod weights;

use std::ops::ControlFlow;
use std::path::PathBuf;

use repairkit_codec::Pair;
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_score::Encoded;
use repairkit_seq2seq::{Architectures, Device, Ending, Model, Pairs, Progress, Settings, Trainer};

use self::encoding::{Codecs, Encoding};
pub use self::vectors::Vectors;
pub use self::weights::Weights;
use crate::calibration::Budget;
use crate::{
    Error, FrontEnds, Repairer, Samples, Task, builtin_architectures, has_builtin_architecture,
};

/// How to train. Start from [`Training::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The model, its optimiser and the seed.
    pub settings: Settings,
    /// What the settings can name. The default is the built-in ones.
    pub architectures: Architectures,
    /// Where it runs.
    pub device: Device,
    /// Which training samples to use. All but the limit holds for validation too.
    pub samples: ReadOptions,
    /// More data sets of source code, whose whole training splits are added. Representations are not
    /// fitted on them. They get the [clones](ReadOptions::clones) and [corpora](ReadOptions::corpora) of `samples`.
    pub more_data: Vec<Dataset>,
    /// Whether a large data set keeps its encoded samples in its [folder](Dataset::cache_folder) for
    /// the next run. The default is true.
    pub keeps_encoded: bool,
    /// Whether to take it that no code of the caller's own has been edited since the last run. Only
    /// then are its representations' kept samples read, and its architecture's checkpoint resumed.
    pub assumes_unchanged: bool,
    /// How much each bug counts.
    pub weights: Weights,
    /// The most validation pairs, which are a seeded sample. The default is 2,000.
    pub validation_pairs: usize,
    /// What the embedding tables start from, if not from random values.
    pub vectors: Option<Vectors>,
    /// A file to keep a checkpoint in, and to go on from if it exists.
    pub checkpoint: Option<PathBuf>,
    /// About how many unchanged sites, and at most how many planted bugs, of the validation split
    /// the [calibration](crate::Calibration) is fitted on. The default is 5,000, and 0 fits none.
    pub calibration_sites: usize,
    /// A data set of [real bugs](repairkit_corpus::real_sites). In the calibration, those of
    /// its validation split count as much as all the planted ones.
    pub real_bugs: Option<Dataset>,
    /// The threshold is [fitted](crate::Calibration::threshold_for) for at most one warning in this many
    /// lines of unseen code. The default is 25,000.
    pub lines_per_warning: usize,
}

/// What training reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A sample has been read.
    Read,
    /// The embedding tables are about to be filled.
    Vectors,
    /// The first step of this run is next.
    #[non_exhaustive]
    Started {
        /// The number of training pairs.
        pairs: usize,
        /// The number of weights.
        parameters: usize,
        /// Where the checkpoint had come to.
        progress: &'a Progress,
    },
    /// A step has been taken. Breaking here saves the checkpoint and ends the run.
    Step(&'a Progress),
    /// The [calibration](crate::Calibration) is about to be fitted.
    Calibrating,
}

/// The result of a run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained<M> {
    /// A [`Repairer`], or for parallel text a bare [`Model`].
    pub model: M,
    /// Why the run ended. An interrupted repairer has no threshold.
    pub ending: Ending,
    /// Its steps, time and losses.
    pub progress: Progress,
    /// The number of training pairs.
    pub pairs: usize,
    /// Training samples left out because the target representation cannot express their fix.
    pub inexpressible: usize,
}

type Report<'a> = &'a mut dyn FnMut(Event) -> ControlFlow<()>;

impl Training {
    /// On all training samples, without a checkpoint.
    pub fn new(settings: Settings, device: Device) -> Self {
        Self {
            settings,
            architectures: builtin_architectures(),
            device,
            samples: ReadOptions::default(),
            more_data: Vec::new(),
            keeps_encoded: true,
            assumes_unchanged: false,
            weights: Weights::default(),
            validation_pairs: 2000,
            vectors: None,
            checkpoint: None,
            calibration_sites: 5000,
            real_bugs: None,
            lines_per_warning: crate::Calibration::LINES_PER_WARNING,
        }
    }

    /// Fits the representations on a data set of source code, trains a model and fits its threshold.
    pub fn train(
        &self,
        pair: &Pair,
        data: &Dataset,
        front_ends: &FrontEnds,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        self.check(None)?;
        self.weights.check(self.more_data.iter().chain([data]))?;
        let samples = Samples::new(data, Split::Train, &self.samples, front_ends)?;
        let fitted = self.encode(&samples, Codecs::Unfitted(pair), &mut report)?;
        self.train_repairer(None, fitted, data, front_ends, &mut report)
    }

    /// As [`train`](Self::train) on the given samples, for runs that share them. It fits no
    /// threshold, so the repairer ranks changes and does not detect bugs. With no data set to check
    /// them against, weights of bugs that the samples lack have no effect.
    pub fn train_on(
        &self,
        pair: &Pair,
        training: &Samples,
        validation: &Samples,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        self.check(None)?;
        let fitted = self.encode(training, Codecs::Unfitted(pair), &mut report)?;
        self.train_shared(None, fitted, validation, &mut report)
    }

    /// As [`train_on`](Self::train_on), from all that a repairer has but its calibration.
    pub fn train_further_on(
        &self,
        repairer: Repairer,
        training: &Samples,
        validation: &Samples,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        self.check(Some(&repairer.model))?;
        let fitted = self.encode(training, Codecs::Of(&repairer.task), &mut report)?;
        self.train_shared(Some(repairer), fitted, validation, &mut report)
    }

    /// As [`train`](Self::train), from all that a repairer has but its calibration.
    pub fn train_further(
        &self,
        repairer: Repairer,
        data: &Dataset,
        front_ends: &FrontEnds,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        self.check(Some(&repairer.model))?;
        self.weights.check(self.more_data.iter().chain([data]))?;
        let samples = Samples::new(data, Split::Train, &self.samples, front_ends)?;
        let fitted = self.encode(&samples, Codecs::Of(&repairer.task), &mut report)?;
        self.train_repairer(Some(repairer), fitted, data, front_ends, &mut report)
    }

    /// Trains on imported parallel text, from a trained model if one is given. The result is no
    /// repairer even if that was one, since its threshold would no longer hold.
    pub fn train_on_text(
        &self,
        mut from: Option<Model>,
        data: &Dataset,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Model>, Error> {
        self.check(from.as_ref())?;
        self.weights.check(self.more_data.iter().chain([data]))?;
        if let Some(model) = from.as_mut().filter(|folder| Repairer::is_in(folder)) {
            model.set_metadata(serde_json::Value::Null);
        }
        let read = |split, options: &ReadOptions| -> Result<Pairs, Error> {
            let pairs = data.pairs(split, options)?.into_iter();
            Ok(pairs.map(|pair| (pair.source, pair.target)).collect())
        };
        let validation = match self.validation(data, self.validation_pairs) {
            Some(options) => read(Split::Validation, &options)?,
            None => Pairs::new(),
        };
        self.run(
            from,
            &read(Split::Train, &self.samples)?,
            &validation,
            &mut report,
        )
    }

    /// The samples and those of the other data sets, each as often as it counts.
    fn encode(
        &self,
        samples: &Samples,
        codecs: Codecs<'_>,
        report: Report,
    ) -> Result<(Task, Encoded), Error> {
        let (mut all, mut read) = (Encoded::default(), || _ = report(Event::Read));
        let mut add = |samples: &Samples, codecs: Codecs<'_>| {
            let encoding = Encoding::of(samples, codecs, self, &mut read)?;
            encoding.add_to(&mut all.pairs, &self.weights);
            all.inexpressible += encoding.inexpressible;
            Ok::<_, Error>(encoding.task)
        };
        let mut task = add(samples, codecs)?;
        if let Codecs::Of(earlier) = codecs {
            task = task.inherit_from(earlier);
        }
        let whole = self.whole();
        for data in &self.more_data {
            let more = add(
                &samples.of_other(data, Split::Train, &whole),
                Codecs::Of(&task),
            )?;
            task = task.merge_with(&more);
        }
        Ok((task, all))
    }

    /// All samples of a split, with their projects.
    fn whole(&self) -> ReadOptions {
        let mut whole = ReadOptions::default();
        whole.clones.clone_from(&self.samples.clones);
        whole.corpora.clone_from(&self.samples.corpora);
        whole
    }

    fn train_shared(
        &self,
        from: Option<Repairer>,
        (task, encoded): (Task, Encoded),
        validation: &Samples,
        report: Report,
    ) -> Result<Trained<Repairer>, Error> {
        let rule_bonus = from.as_ref().and_then(Repairer::rule_bonus);
        let from = from.map(|parent| parent.model);
        let trained = self.run(from, &encoded.pairs, &task.pairs(validation)?, report)?;
        Ok(trained.into_repairer(task, rule_bonus, encoded.inexpressible))
    }

    fn check(&self, from: Option<&Model>) -> Result<(), Error> {
        if self.lines_per_warning == 0 {
            return Err(Error::LinesPerWarning);
        }
        let Settings {
            architecture,
            model,
            search,
            ..
        } = &self.settings;
        if from.map(Model::settings).is_some_and(|old| {
            old.architecture != *architecture || old.model != *model || old.search != *search
        }) {
            return Err(Error::FixedShape);
        }
        let may_resume = self.assumes_unchanged || has_builtin_architecture(&self.settings);
        if let Some(path) = (self.checkpoint.as_ref()).filter(|path| !may_resume && path.exists()) {
            return Err(Error::UncheckedCheckpoint(path.clone()));
        }
        Ok(self.architectures.check(&self.settings)?)
    }

    /// Which validation samples to read, if any. The draw does not depend on the training seed, so
    /// that the losses of different runs can be compared.
    fn validation(&self, data: &Dataset, limit: usize) -> Option<ReadOptions> {
        let mut options = self.samples.clone();
        (options.limit, options.seed) = (Some(limit), 0);
        (limit > 0 && data.len(Split::Validation) > 0).then_some(options)
    }

    fn train_repairer(
        &self,
        from: Option<Repairer>,
        (task, training): (Task, Encoded),
        data: &Dataset,
        front_ends: &FrontEnds,
        report: Report,
    ) -> Result<Trained<Repairer>, Error> {
        let validation = |limit| {
            let read = |options| Samples::new(data, Split::Validation, &options, front_ends);
            self.validation(data, limit).map(read).transpose()
        };
        let pairs = match validation(self.validation_pairs)? {
            Some(samples) => task.pairs(&samples)?,
            None => Pairs::new(),
        };
        let rule_bonus = from.as_ref().and_then(Repairer::rule_bonus);
        let from = from.map(|parent| parent.model);
        let trained = self.run(from, &training.pairs, &pairs, report)?;
        let mut trained = trained.into_repairer(task, rule_bonus, training.inexpressible);
        let repairer = &mut trained.model;
        let is_due = repairer.task.knows_correct_code() && trained.ending != Ending::Interrupted;
        // Half the samples are bugs.
        let samples = validation(self.calibration_sites.saturating_mul(2))?.filter(|_| is_due);
        let calibration = match samples.zip(data.manifest().splits.get(&Split::Validation)) {
            Some((samples, split)) => {
                _ = report(Event::Calibrating);
                let budget = Budget {
                    split,
                    sites: self.calibration_sites,
                    lines_per_warning: self.lines_per_warning,
                };
                let real = self.real_bugs.as_ref();
                let real =
                    real.map(|data| samples.of_other(data, Split::Validation, &self.whole()));
                repairer.calibrate(&samples, real.as_ref(), &budget)?
            }
            None => None,
        };
        repairer.finish(calibration);
        Ok(trained)
    }

    fn run(
        &self,
        from: Option<Model>,
        training: &Pairs,
        validation: &Pairs,
        report: Report,
    ) -> Result<Trained<Model>, Error> {
        let mut model = from.map_or_else(
            || {
                self.architectures
                    .create(&self.settings, training, &self.device)
            },
            Ok,
        )?;
        if let Some(vectors) = &self.vectors {
            _ = report(Event::Vectors);
            vectors.fill(&mut model, training)?;
        }
        let parameters = model.parameters();
        let mut trainer = Trainer::new(model, &self.settings.training, training, validation)?;
        if let Some(path) = &self.checkpoint {
            trainer = trainer.with_checkpoint(path)?;
        }
        let pairs = training.len() - trainer.progress().too_long;
        _ = report(Event::Started {
            pairs,
            parameters,
            progress: trainer.progress(),
        });
        Ok(Trained {
            ending: trainer.run(|progress| report(Event::Step(progress)))?,
            progress: trainer.progress().clone(),
            model: trainer.try_into_model()?,
            pairs,
            inexpressible: 0,
        })
    }
}

impl Trained<Model> {
    /// With the model as a repairer that is not calibrated.
    fn into_repairer(
        self,
        task: Task,
        rule_bonus: Option<f32>,
        inexpressible: usize,
    ) -> Trained<Repairer> {
        let mut repairer = Repairer {
            task,
            model: self.model,
            calibration: None,
            rule_bonus,
        };
        repairer.finish(None);
        Trained {
            model: repairer,
            ending: self.ending,
            progress: self.progress,
            pairs: self.pairs,
            inexpressible,
        }
    }
}

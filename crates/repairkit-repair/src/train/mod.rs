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
use crate::detect::Budget;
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

/// What a repairer's training starts from.
pub enum Start {
    /// Representations, which are fitted on the training samples.
    Untrained(Pair),
    /// All that a repairer has but its calibration.
    Trained(Box<Repairer>),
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
        self.train_on_data(
            Start::Untrained(pair.clone()),
            data,
            front_ends,
            &mut report,
        )
    }

    /// As [`train`](Self::train), from all that a repairer has but its calibration.
    pub fn train_further(
        &self,
        repairer: Repairer,
        data: &Dataset,
        front_ends: &FrontEnds,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        self.train_on_data(
            Start::Trained(repairer.into()),
            data,
            front_ends,
            &mut report,
        )
    }

    /// As either of those on the given samples, for runs that share them. It fits no threshold, so
    /// the repairer ranks changes and does not detect bugs. With no data set to check them against,
    /// weights of bugs that the samples lack have no effect.
    pub fn train_on(
        &self,
        start: Start,
        training: &Samples,
        validation: Option<&Samples>,
        mut report: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Trained<Repairer>, Error> {
        let (codecs, model, rule_bonus) = match &start {
            Start::Untrained(pair) => (Codecs::Unfitted(pair), None, None),
            Start::Trained(parent) => (
                Codecs::Of(&parent.task),
                Some(&parent.model),
                parent.rule_bonus,
            ),
        };
        self.check(model)?;
        let (task, encoded) = self.encode(training, codecs, &mut report)?;
        let validation = validation.map_or(Ok(Pairs::new()), |samples| task.pairs(samples))?;
        let from = match start {
            Start::Untrained(_) => None,
            Start::Trained(parent) => Some(parent.model),
        };
        let trained = self.run(from, &encoded.pairs, &validation, &mut report)?;
        let mut repairer = Repairer {
            task,
            model: trained.model,
            calibration: None,
            rule_bonus,
        };
        repairer.finish(None);
        Ok(Trained {
            model: repairer,
            ending: trained.ending,
            progress: trained.progress,
            pairs: trained.pairs,
            inexpressible: encoded.inexpressible,
        })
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
        let training = read(Split::Train, &self.samples)?;
        self.run(from, &training, &validation, &mut report)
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
            all.inexpressible += encoding.encoded.inexpressible;
            Ok::<_, Error>(encoding.task)
        };
        let mut task = add(samples, codecs)?;
        if let Codecs::Of(earlier) = codecs {
            task = task.inherit_from(earlier);
        }
        let whole = self.whole();
        for data in &self.more_data {
            let more = samples.of_other(data, Split::Train, &whole);
            let of_more = add(&more, Codecs::Of(&task))?;
            task = task.merge_with(&of_more);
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

    fn check(&self, from: Option<&Model>) -> Result<(), Error> {
        if self.lines_per_warning == 0 {
            return Err(Error::LinesPerWarning);
        }
        let new = &self.settings;
        if from.map(Model::settings).is_some_and(|old| {
            old.architecture != new.architecture
                || old.model != new.model
                || old.search != new.search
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

    fn train_on_data(
        &self,
        start: Start,
        data: &Dataset,
        front_ends: &FrontEnds,
        report: Report,
    ) -> Result<Trained<Repairer>, Error> {
        self.weights.check(self.more_data.iter().chain([data]))?;
        let training = Samples::new(data, Split::Train, &self.samples, front_ends)?;
        let validation = |limit| {
            let read = |options| Samples::new(data, Split::Validation, &options, front_ends);
            self.validation(data, limit).map(read).transpose()
        };
        let watched = validation(self.validation_pairs)?;
        let mut trained = self.train_on(start, &training, watched.as_ref(), &mut *report)?;
        let repairer = &mut trained.model;
        let is_due = repairer.task.knows_correct_code() && trained.ending != Ending::Interrupted;
        // Half the samples are bugs.
        let samples = validation(self.calibration_sites.saturating_mul(2))?.filter(|_| is_due);
        if let Some((samples, split)) = samples.zip(data.manifest().splits.get(&Split::Validation))
        {
            _ = report(Event::Calibrating);
            let budget = Budget {
                split,
                sites: self.calibration_sites,
                lines_per_warning: self.lines_per_warning,
            };
            let real = self.real_bugs.as_ref();
            let real = real.map(|data| samples.of_other(data, Split::Validation, &self.whole()));
            let calibration = repairer.calibrate(&samples, real.as_ref(), &budget)?;
            repairer.finish(calibration);
        }
        Ok(trained)
    }

    fn run(
        &self,
        from: Option<Model>,
        training: &Pairs,
        validation: &Pairs,
        report: Report,
    ) -> Result<Trained<Model>, Error> {
        let mut model = match from {
            Some(model) => model,
            None => self
                .architectures
                .create(&self.settings, training, &self.device)?,
        };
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

//! Scoring fixes of whole lines, as SequenceR is scored.

mod edits;
mod judge;
mod origin;
mod report;
mod scores;

use std::iter::zip;

use rayon::prelude::*;
use repairkit_core::{Protocol, Sample};
use repairkit_propose::search_width;
use rustc_hash::FxHashSet;

pub use self::edits::TrainingEdits;
use self::judge::{Judge, Judged};
pub use self::origin::{Origin, OriginCounts};
pub use self::report::{Hits, LineComparison, LineGroup, LineReport, TokenScores};
use crate::prediction::require_paired;
use crate::{Error, Prediction, SOURCE_TEXT, Samples, Task, Verdict};

/// How lines are evaluated. Start from [`LineSettings::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineSettings {
    /// How many candidates a task gets.
    pub beam: usize,
    /// How many of a system's candidates they are filtered from. The default is the [`search_width`] of `beam`.
    pub width: Option<usize>,
    /// Whether to search again for the plain beam, and score the reference token by token. The
    /// default is true.
    pub unfiltered: bool,
    /// With these, the report has a baseline, and the tasks that training has not seen.
    pub training: Option<TrainingEdits>,
}

/// A system's answers for lines, judged.
#[derive(Debug)]
pub struct LineEvaluation {
    judged: Vec<Judged>,
    protocol: Protocol,
    representation: String,
    beam: usize,
    width: usize,
    has_unfiltered: bool,
    has_training: bool,
    tokens: Option<TokenScores>,
}

/// What a model answers for a sample: the candidates to filter, and its plain beam if that differs.
pub type LineAnswer = (Prediction, Option<Prediction>);

impl LineSettings {
    /// With this many candidates for each task. SequenceR has 50.
    pub fn new(beam: usize) -> Self {
        Self {
            beam,
            width: None,
            unfiltered: true,
            training: None,
        }
    }

    /// How many candidates every system is to be asked for. Any more are not judged.
    pub fn width(&self) -> usize {
        self.width.unwrap_or(search_width(self.beam))
    }
}

impl LineEvaluation {
    /// Judges a system on the buggy samples. It is given thousands of them at a time, and returns a
    /// prediction for each, in the task's target representation or as source text.
    ///
    /// `each` is shown every sample in order, with its prediction and the rank of the fix among the
    /// candidates that pass the filter.
    pub fn of_system(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<Prediction>, Error>,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        let system = |batch: &[Sample]| {
            Ok(system(batch)?
                .into_iter()
                .map(|answer| (answer, None))
                .collect())
        };
        Self::new(task, samples, settings, None, system, each)
    }

    /// As [`of_system`](Self::of_system) for a model.
    /// `vocabulary` is the source text that it can write without copying.
    pub fn of_model<'a>(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        vocabulary: impl IntoIterator<Item = &'a str>,
        model: impl FnMut(&[Sample]) -> Result<Vec<LineAnswer>, Error>,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        let vocabulary = Some(vocabulary.into_iter().collect());
        Self::new(task, samples, settings, vocabulary, model, each)
    }

    /// Adds how well a model predicts the references' tokens: its accuracy and its mean loss.
    pub fn add_token_scores(&mut self, accuracy: f32, loss: f32) {
        self.tokens = Some(TokenScores {
            accuracy: accuracy.into(),
            perplexity: f64::from(loss).exp(),
        });
    }

    fn new(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        vocabulary: Option<FxHashSet<&str>>,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<LineAnswer>, Error>,
        mut each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        task.check(samples)?;
        let judge = Judge {
            task,
            front_end: samples.front_end,
            settings,
            vocabulary,
        };
        let (mut all, mut representation) = (Vec::new(), task.codecs.target().name.as_str());
        samples.batches(|mut batch| {
            batch.retain(|sample| !sample.is_correct);
            let answers = system(&batch)?;
            require_paired(
                batch.iter().map(|it| &it.id),
                answers.iter().map(|it| &it.0),
            )?;
            if answers.iter().any(|it| !it.0.texts.is_empty()) {
                representation = SOURCE_TEXT;
            }
            let judged: Result<Vec<_>, Error> = (batch.par_iter().zip(&answers))
                .map(|(sample, (wide, plain))| {
                    judge.judge(sample, wide, plain.as_ref().unwrap_or(wide))
                })
                .collect();
            for (judged, (sample, (prediction, _))) in zip(judged?, zip(&batch, &answers)) {
                let (id, rank) = (judged.id.clone(), judged.filtered);
                let change_rank = None;
                each(
                    sample,
                    prediction,
                    &Verdict {
                        id,
                        rank,
                        change_rank,
                    },
                );
                all.push(judged);
            }
            Ok(())
        })?;
        Ok(Self {
            judged: all,
            representation: representation.into(),
            protocol: task.protocol(),
            beam: settings.beam,
            width: settings.width(),
            has_unfiltered: settings.unfiltered,
            has_training: settings.training.is_some(),
            tokens: None,
        })
    }
}

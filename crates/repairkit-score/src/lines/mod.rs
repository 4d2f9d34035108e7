//! Scoring fixes of whole lines, as SequenceR is scored.

mod edits;
mod judge;
mod origin;
mod report;
mod scores;
mod similarity;

use std::iter::zip;

use rayon::prelude::*;
use repairkit_core::{Protocol, Sample};
use repairkit_propose::search_width;

pub use self::edits::TrainingEdits;
use self::judge::{Judge, Judged};
pub use self::origin::{Origin, OriginCounts};
pub use self::report::{Hits, LineComparison, LineGroup, LineReport, TokenScores};
pub use self::similarity::LineCodeBleu;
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
    settings: LineSettings,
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
            let answers = system(batch)?.into_iter();
            Ok(answers.map(|answer| (answer, None)).collect())
        };
        Self::of_model(task, samples, settings, None, system, each)
    }

    /// Adds how well a model predicts the references' tokens: its accuracy and its mean loss.
    pub fn add_token_scores(&mut self, accuracy: f32, loss: f32) {
        self.tokens = Some(TokenScores {
            accuracy: accuracy.into(),
            perplexity: f64::from(loss).exp(),
        });
    }

    /// As [`of_system`](Self::of_system), for a system that may have a plain beam too. With a model's
    /// `vocabulary`, the source text that it can write without copying, the report has [origins](Origin).
    pub fn of_model(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        vocabulary: Option<Vec<&str>>,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<LineAnswer>, Error>,
        mut each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        task.check(samples)?;
        let judge = Judge {
            task,
            front_end: samples.front_end,
            settings,
            vocabulary: vocabulary.map(FromIterator::from_iter),
        };
        let (mut all, mut representation) = (Vec::new(), task.codecs.target().name.as_str());
        samples.batches(|mut batch| {
            batch.retain(|sample| !sample.is_correct);
            let answers = system(&batch)?;
            let predictions = || answers.iter().map(|(wide, _)| wide);
            require_paired(batch.iter().map(|it| &it.id), predictions())?;
            if predictions().any(|wide| !wide.texts.is_empty()) {
                representation = SOURCE_TEXT;
            }
            let judged: Result<Vec<_>, Error> = (batch.par_iter().zip(&answers))
                .map(|(sample, (wide, plain))| {
                    judge.judge(sample, wide, plain.as_ref().unwrap_or(wide))
                })
                .collect();
            for (judged, (sample, prediction)) in zip(judged?, zip(&batch, predictions())) {
                let verdict = Verdict {
                    id: judged.id.clone(),
                    rank: judged.filtered,
                    change_rank: None,
                };
                each(sample, prediction, &verdict);
                all.push(judged);
            }
            Ok(())
        })?;
        Ok(Self {
            judged: all,
            representation: representation.into(),
            protocol: task.protocol(),
            settings: settings.clone(),
            tokens: None,
        })
    }
}

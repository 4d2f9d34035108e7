//! Scoring fixes of whole lines, as SequenceR is scored.

mod edits;
mod judge;
mod origin;
mod report;

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::{Input, token};
use repairkit_core::Sample;
use repairkit_seq2seq::{Pairs, Search, Side};
use rustc_hash::FxHashSet;

pub use self::edits::TrainingEdits;
use self::judge::{Judge, Judged};
pub use self::origin::{Origin, OriginCounts};
pub use self::report::{Hits, LineComparison, LineGroup, LineReport, TokenScores};
use super::prediction::require_paired;
use crate::{Error, Prediction, Repairer, Samples, Task, Verdict};

/// How lines are evaluated. Start from [`LineSettings::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineSettings {
    /// How many candidates a task gets.
    pub beam: usize,
    /// The width of the search that they are filtered from. The default is the one that a
    /// [`Suggester`](crate::Suggester) starts with: six times `beam`, or the model's beam.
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
    representation: String,
    beam: usize,
    width: Option<usize>,
    has_unfiltered: bool,
    has_training: bool,
    tokens: Option<TokenScores>,
}

/// What a system answers for a sample: the candidates to filter, and its plain beam if that differs.
type Answer = (Prediction, Option<Prediction>);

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
}

impl Repairer {
    /// Predicts and judges the buggy lines among the samples.
    ///
    /// `each` is shown every sample in order, with all that the search found, and with the rank of
    /// the fix among the candidates that pass the filter.
    pub fn evaluate_lines(
        &self,
        samples: &Samples,
        settings: &LineSettings,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<LineEvaluation, Error> {
        let (task, model) = (&self.task, &self.model);
        let width = settings.width.unwrap_or(self.first_width(settings.beam));
        let mut wide = Search::new(width);
        wide.allow_unknown = false;
        let mut references = Pairs::new();
        let system = |batch: &[Sample]| {
            let encode = |sample| {
                let input = Input::of(sample, task.protocol());
                Ok((task.codecs.encode_source(input)?, task.target(sample)?))
            };
            let encoded: Result<Vec<_>, Error> = batch.par_iter().map(encode).collect();
            let (sources, targets): (Vec<_>, Vec<_>) = encoded?.into_iter().unzip();
            let predict = |search| {
                let found = zip(batch, model.try_predict(&sources, search)?);
                Ok::<_, Error>(
                    found.map(|(sample, found)| Prediction::from_hypotheses(&sample.id, found)),
                )
            };
            let mut plain = (settings.unfiltered)
                .then(|| predict(Search::new(settings.beam)))
                .transpose()?;
            let answers = predict(wide)?.map(|it| (it, plain.as_mut().and_then(Iterator::next)));
            let answers: Vec<Answer> = answers.collect();
            for (source, target) in zip(sources, targets) {
                if let Some(target) = target.filter(|_| settings.unfiltered) {
                    references.push(source, target);
                }
            }
            Ok(answers)
        };
        let known = model.vocabulary(Side::Target).iter();
        let known = known.map(|known| token::unescape(known)).collect();
        let evaluation = LineEvaluation::new(task, samples, settings, Some(known), system, each)?;
        let tokens = model
            .try_token_accuracy(&references)?
            .zip(model.try_loss(&references)?);
        Ok(LineEvaluation {
            width: Some(width),
            tokens: tokens.map(|(accuracy, loss)| TokenScores {
                accuracy: accuracy.into(),
                perplexity: f64::from(loss).exp(),
            }),
            ..evaluation
        })
    }
}

impl LineEvaluation {
    /// As [`Repairer::evaluate_lines`], for another system. It is given thousands of samples at a
    /// time, and returns a prediction for each, in the task's target representation.
    pub fn of_system(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<Prediction>, Error>,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        let system = |batch: &[Sample]| {
            let predictions = system(batch)?;
            require_paired(batch.iter().map(|it| &it.id), &predictions)?;
            Ok(predictions.into_iter().map(|it| (it, None)).collect())
        };
        Self::new(task, samples, settings, None, system, each)
    }

    fn new(
        task: &Task,
        samples: &Samples,
        settings: &LineSettings,
        vocabulary: Option<FxHashSet<&str>>,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<Answer>, Error>,
        mut each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        task.check(samples)?;
        let judge = Judge {
            task,
            front_end: samples.front_end,
            settings,
            vocabulary,
        };
        let mut all = Vec::new();
        samples.batches(|mut batch| {
            batch.retain(|sample| !sample.is_correct);
            let answers = system(&batch)?;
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
            representation: task.codecs.target().name.clone(),
            beam: settings.beam,
            width: None,
            has_unfiltered: settings.unfiltered,
            has_training: settings.training.is_some(),
            tokens: None,
        })
    }
}

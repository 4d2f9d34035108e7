//! Whatever a study scores, through the scorer that `eval` uses.

use std::collections::HashMap;

use repairkit_core::Sample;
use repairkit_propose::Proposer;
use repairkit_repair::Repairer;
use repairkit_score::{
    Error as ScoreError, Evaluation, LineEvaluation, LineSettings, Prediction, ReportSettings,
    Samples, Task,
};
use repairkit_seq2seq::Search;

use super::data::Draw;
use crate::{Error, SampleVerdict, Scored};

#[derive(Clone, Copy)]
pub(super) enum System<'a> {
    Model(&'a Repairer),
    Outside(&'a Task, &'a dyn Proposer),
    /// Predictions by sample id. A sample without one is a miss.
    Recorded(&'a Task, &'a HashMap<&'a String, &'a Prediction>),
}

impl<'a> System<'a> {
    pub fn task(self) -> &'a Task {
        match self {
            Self::Model(repairer) => repairer.task(),
            Self::Outside(task, _) | Self::Recorded(task, _) => task,
        }
    }

    /// Its scores beside the draw's baselines. `each` is shown every sample with its prediction.
    pub fn score(
        self,
        draw: &Draw,
        samples: &Samples,
        search: Search,
        settings: &ReportSettings,
        mut each: impl FnMut(&Sample, &Prediction),
    ) -> Result<(Scored, Vec<SampleVerdict>), Error> {
        let (report, ranks) = if draw.set.has_lines() {
            let mut lines = LineSettings::new(search.n_best);
            lines.training = Some(draw.training_edits()?.clone());
            let wide = Search::new(lines.width());
            let predict = |batch: &[Sample]| self.predict(batch, samples, wide);
            let each = |sample: &Sample, prediction: &Prediction, _: &_| each(sample, prediction);
            let evaluation = match self {
                Self::Model(repairer) => repairer.evaluate_lines(samples, &lines, each)?,
                _ => LineEvaluation::of_system(self.task(), samples, &lines, predict, each)?,
            };
            (evaluation.scores(settings)?, evaluation.ranks())
        } else {
            let predict = |batch: &[Sample]| {
                let mut predictions = self.predict(batch, samples, search)?;
                for (sample, prediction) in batch.iter().zip(&mut predictions) {
                    if matches!(self, Self::Outside(..)) {
                        prediction.truncate(search.n_best);
                    }
                    each(sample, prediction);
                }
                Ok(predictions)
            };
            let mut evaluation = Evaluation::of_sites(self.task(), samples, predict, |_, _| {})?;
            if let Some(baseline) = draw.names_only()? {
                evaluation.add_names_only(baseline, samples)?;
            }
            (evaluation.report(settings)?, evaluation.ranks())
        };
        Ok((report.into(), ranks.into_iter().map(Into::into).collect()))
    }

    fn predict(
        self,
        batch: &[Sample],
        samples: &Samples,
        search: Search,
    ) -> Result<Vec<Prediction>, ScoreError> {
        match self {
            Self::Model(repairer) => Ok(repairer.predict(batch, search)?),
            Self::Outside(_, proposer) => {
                let ask = |sample| {
                    Prediction::from_proposer(proposer, sample, samples.front_end(), search.n_best)
                };
                batch.iter().map(ask).collect()
            }
            Self::Recorded(task, by_id) => {
                let answer = |sample: &Sample| {
                    recorded(by_id, &sample.id).lexed(
                        &sample.buggy,
                        task.codecs(),
                        samples.front_end(),
                    )
                };
                Ok(batch.iter().map(answer).collect())
            }
        }
    }
}

/// A sample without a prediction gets no candidates.
pub(super) fn recorded(by_id: &HashMap<&String, &Prediction>, id: &String) -> Prediction {
    by_id
        .get(id)
        .map_or_else(|| Prediction::new(id, Vec::new()), |&it| it.clone())
}

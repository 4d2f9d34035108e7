//! Whatever a study or an evaluation scores.

use rayon::prelude::*;
use repairkit_core::Sample;
use repairkit_corpus::TextPair;
use repairkit_propose::Proposer;
use repairkit_repair::{Predictor, Repairer, TokenModel};
use repairkit_score::{
    Error, Evaluation, LineEvaluation, LineSettings, Prediction, Samples, Task, Verdict,
};
use repairkit_seq2seq::Search;
use serde::Serialize;

/// Something that answers samples of source code.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum System<'a> {
    /// One of repairkit's models.
    Model(&'a Repairer),
    /// Another model of a representation's tokens.
    Tokens(Predictor<'a>),
    /// A proposer of source text. Its first failure ends the evaluation.
    Outside(&'a Task, &'a dyn Proposer),
    /// Predictions by sample id. A sample without one is a miss.
    Recorded(&'a Task, &'a dyn Fn(&str) -> Option<Prediction>),
}

/// What of another system's answers could not be scored.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Unscored {
    /// Samples that have no prediction.
    pub missing: usize,
    /// Candidates that are not tokens of their representation.
    pub undecodable: usize,
}

impl<'a> System<'a> {
    /// What it is judged by.
    pub fn task(self) -> &'a Task {
        match self {
            Self::Model(repairer) => repairer.task(),
            Self::Tokens(predictor) => predictor.task,
            Self::Outside(task, _) | Self::Recorded(task, _) => task,
        }
    }

    /// Judges it on calls and binary expressions. A proposer gets `search.n_best` candidates.
    pub fn evaluate(
        self,
        samples: &Samples,
        search: Search,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<(Evaluation, Unscored), Error> {
        let mut unscored = Unscored::default();
        let predict = |batch: &[Sample]| {
            let mut predictions = self.predict(batch, samples, search, &mut unscored)?;
            if let Self::Outside(..) = self {
                (predictions.iter_mut()).for_each(|prediction| prediction.truncate(search.n_best));
            }
            Ok(predictions)
        };
        let evaluation = Evaluation::of_sites(self.task(), samples, predict, each)?;
        Ok((evaluation, unscored))
    }

    /// Judges it on lines. Every kind of system is asked for the same number of candidates.
    pub fn evaluate_lines(
        self,
        samples: &Samples,
        settings: &LineSettings,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<(LineEvaluation, Unscored), Error> {
        let (mut unscored, wide) = (Unscored::default(), Search::new(settings.width()));
        let predict = |batch: &[Sample]| self.predict(batch, samples, wide, &mut unscored);
        let evaluation = match self {
            Self::Model(repairer) => repairer.evaluate_lines(samples, settings, each)?,
            Self::Tokens(predictor) => predictor.evaluate_lines(samples, settings, each)?,
            _ => LineEvaluation::of_system(self.task(), samples, settings, predict, each)?,
        };
        Ok((evaluation, unscored))
    }

    fn predict(
        self,
        batch: &[Sample],
        samples: &Samples,
        search: Search,
        unscored: &mut Unscored,
    ) -> Result<Vec<Prediction>, Error> {
        let (front_end, codecs) = (samples.front_end(), self.task().codecs());
        match self {
            Self::Model(repairer) => Ok(repairer.predict(batch, search)?),
            Self::Tokens(predictor) => Ok(predictor.predict(batch, search)?),
            Self::Outside(_, proposer) => {
                let ask =
                    |sample| Prediction::from_proposer(proposer, sample, front_end, search.n_best);
                batch.iter().map(ask).collect()
            }
            Self::Recorded(_, lookup) => {
                let answer = |sample: &Sample| unscored.answer(&sample.id, lookup(&sample.id));
                let answers = Vec::from_iter(batch.iter().map(answer));
                let read = |(sample, answer): (&Sample, Prediction)| {
                    let lexed = answer.lexed(&sample.buggy, codecs, front_end);
                    (lexed.undecodable(sample, codecs), lexed)
                };
                let (counts, answers): (Vec<_>, _) =
                    (batch, answers).into_par_iter().map(read).unzip();
                unscored.undecodable += counts.iter().sum::<usize>();
                Ok(answers)
            }
        }
    }
}

impl Unscored {
    /// A sample's prediction. One without is counted, and gets no candidates.
    pub fn answer(&mut self, id: &str, recorded: Option<Prediction>) -> Prediction {
        self.missing += usize::from(recorded.is_none());
        recorded.unwrap_or_else(|| Prediction::new(id, Vec::new()))
    }
}

/// A model's answers for parallel text.
pub fn predict_text(
    model: &dyn TokenModel,
    pairs: &[TextPair],
    search: Search,
) -> Result<Vec<Prediction>, Error> {
    let sources = Vec::from_iter(pairs.iter().map(|pair| &pair.source[..]));
    let found = model.propose(&sources, search)?;
    let answer = |(pair, found): (&TextPair, _)| Prediction::from_hypotheses(&pair.id, found);
    Ok(pairs.iter().zip(found).map(answer).collect())
}

//! Running the model on a data set of lines.

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::{Input, token};
use repairkit_core::Sample;
use repairkit_score::{LineAnswer, LineEvaluation, Prediction, Verdict};
use repairkit_seq2seq::{Pairs, Search, Side};

use crate::rerank::Searched;
use crate::{Error, LineSettings, Predictor, Repairer, Samples};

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
        let mut references = Pairs::new();
        let system = |batch: &[Sample]| {
            let rerank = |searched: Vec<Searched>| {
                if settings.unfiltered {
                    let targets = batch.par_iter().map(|sample| task.target(sample));
                    let targets = targets.collect::<Result<Vec<_>, _>>()?;
                    let pairs = zip(&searched, targets);
                    references.extend(pairs.filter_map(|(read, target)| Some((read.1, target?))));
                }
                self.rerank(searched, samples.front_end(), settings.beam)
            };
            Ok(self.predictor().answer_lines(batch, settings, rerank)?)
        };
        let known = model.vocabulary(Side::Target).iter();
        let known = Some(known.map(|known| token::unescape(known)).collect());
        let mut evaluation =
            LineEvaluation::of_model(task, samples, settings, known, system, each)?;
        let accuracy = model.try_token_accuracy(&references)?;
        if let Some((accuracy, loss)) = accuracy.zip(model.try_loss(&references)?) {
            evaluation.add_token_scores(accuracy, loss);
        }
        Ok(evaluation)
    }
}

impl Predictor<'_> {
    /// As [`Repairer::evaluate_lines`], without the figures that need a vocabulary.
    pub fn evaluate_lines(
        &self,
        samples: &Samples,
        settings: &LineSettings,
        each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<LineEvaluation, Error> {
        let system = |batch: &[Sample]| Ok(self.answer_lines(batch, settings, |_| Ok(()))?);
        Ok(LineEvaluation::of_model(
            self.task, samples, settings, None, system, each,
        )?)
    }

    /// Each sample's wide search, once `rerank` has seen it, and its plain beam.
    fn answer_lines(
        &self,
        batch: &[Sample],
        settings: &LineSettings,
        rerank: impl FnOnce(Vec<Searched>) -> Result<(), Error>,
    ) -> Result<Vec<LineAnswer>, Error> {
        let codecs = self.task.codecs();
        let encode = |sample| codecs.encode_source(Input::of(sample, codecs.protocol()));
        let sources: Vec<_> = batch.par_iter().map(encode).collect::<Result<_, _>>()?;
        let read = Vec::from_iter(sources.iter().map(Vec::as_slice));
        let predictions = |found: Vec<_>| {
            zip(batch, found).map(|(sample, found)| Prediction::from_hypotheses(&sample.id, found))
        };
        let search_plain = || self.model.propose(&read, Search::new(settings.beam));
        let mut plain = (settings.unfiltered.then(search_plain).transpose()?).map(predictions);
        let mut wide = Search::new(settings.width());
        wide.allow_unknown = false;
        let mut found = self.model.propose(&read, wide)?;
        let all = zip(batch, &sources).zip(&mut found);
        let all = all.map(|((sample, source), found)| (&sample.buggy, source, found));
        rerank(all.collect())?;
        let with_plain = |wide| (wide, plain.as_mut().and_then(Iterator::next));
        Ok(predictions(found).map(with_plain).collect())
    }
}

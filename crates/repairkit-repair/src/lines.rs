//! Running the model on a data set of lines.

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::{Input, token};
use repairkit_core::Sample;
use repairkit_score::{LineAnswer, LineEvaluation, Prediction, Verdict};
use repairkit_seq2seq::{Pairs, Search, Side};

use crate::{Error, LineSettings, Repairer, Samples};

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
        let mut wide = Search::new(settings.width());
        wide.allow_unknown = false;
        let mut references = Pairs::new();
        let system = |batch: &[Sample]| {
            let encode = |sample| {
                let input = Input::of(sample, task.protocol());
                Ok((task.codecs().encode_source(input)?, task.target(sample)?))
            };
            let encoded: Result<Vec<_>, Error> = batch.par_iter().map(encode).collect();
            let (sources, targets): (Vec<_>, Vec<_>) = encoded?.into_iter().unzip();
            let predictions = |found: Vec<_>| {
                zip(batch, found)
                    .map(|(sample, found)| Prediction::from_hypotheses(&sample.id, found))
            };
            let search_plain = || {
                model
                    .try_predict(&sources, Search::new(settings.beam))
                    .map(predictions)
            };
            let mut plain = settings.unfiltered.then(search_plain).transpose()?;
            let mut found = model.try_predict(&sources, wide)?;
            let all = zip(batch, &sources).zip(&mut found);
            let all = all.map(|((sample, source), found)| (&sample.buggy, source, found));
            self.rerank(all.collect(), samples.front_end(), settings.beam)?;
            let with_plain = |wide| (wide, plain.as_mut().and_then(Iterator::next));
            let answers: Vec<LineAnswer> = predictions(found).map(with_plain).collect();
            for (source, target) in zip(sources, targets) {
                if let Some(target) = target.filter(|_| settings.unfiltered) {
                    references.push(source, target);
                }
            }
            Ok(answers)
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

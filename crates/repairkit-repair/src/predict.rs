//! Running the model on many sites at once.

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::{Decoded, Input};
use repairkit_core::{Protocol, Sample};
use repairkit_score::{Evaluation, Prediction, Verdict};
use repairkit_seq2seq::{Hypothesis, Search};
use rustc_hash::FxHashMap;

use crate::{Error, Repairer, Samples, Task};

/// Where a change is likelier than the site as written, it leads the beam, so a narrow one finds it.
pub(crate) const DETECTION_BEAM: usize = 5;

/// More one-token targets than a site has, so that the site as written is among them.
const CHOICES: usize = 32;

/// Scoring takes a row of the vocabulary's size for each token, and no model writes this many.
const LONGEST_SCORED: usize = 10_000;

/// What the model makes of one input.
pub(crate) struct SearchResult {
    pub hypotheses: Vec<Hypothesis>,
    /// The target that leaves the site alone.
    pub as_written: Vec<String>,
    /// Its log-likelihood. The `paper` protocol has no use for it.
    pub as_written_score: Option<f32>,
}

impl Repairer {
    /// Predicts and judges the samples. `each` is shown every prediction, in order.
    pub fn evaluate(
        &self,
        samples: &Samples,
        search: Search,
        each: impl FnMut(&Prediction, &Verdict),
    ) -> Result<Evaluation, Error> {
        let predict = |batch: &[Sample]| Ok(self.predict(batch, search)?);
        Ok(Evaluation::of_sites(&self.task, samples, predict, each)?)
    }

    /// The ranked targets and the suspicion of each sample's input. Pass thousands at a time.
    pub fn predict(&self, samples: &[Sample], search: Search) -> Result<Vec<Prediction>, Error> {
        let protocol = self.task.protocol();
        let inputs: Vec<_> = samples
            .iter()
            .map(|sample| Input::of(sample, protocol))
            .collect();
        let searched = self.search(&inputs, search)?;
        let predict = |(sample, input, searched): (&Sample, Input, SearchResult)| {
            let suspicion = searched.as_written_score.and_then(|kept| {
                let (best, _) = searched.changes(&self.task, input).next()?;
                Some(f64::from(best.score - kept))
            });
            let mut prediction = Prediction::from_hypotheses(&sample.id, searched.hypotheses);
            prediction.suspicion = suspicion;
            prediction
        };
        let all = (samples, inputs, searched).into_par_iter();
        Ok(all.map(predict).collect())
    }

    pub(crate) fn search(
        &self,
        inputs: &[Input],
        search: Search,
    ) -> Result<Vec<SearchResult>, Error> {
        Ok(self.search_sources(inputs, search)?.1)
    }

    /// The same, after what the model read.
    pub(crate) fn search_sources(
        &self,
        inputs: &[Input],
        search: Search,
    ) -> Result<(Vec<Vec<String>>, Vec<SearchResult>), Error> {
        let codecs = self.task.codecs();
        let encode = |&input: &Input| {
            let as_written = codecs.encode_target(input, input.site())?;
            Ok((codecs.encode_source(input)?, as_written))
        };
        let encoded: Result<Vec<_>, Error> = inputs.par_iter().map(encode).collect();
        let (sources, as_written): (Vec<_>, Vec<_>) = encoded?.into_iter().unzip();

        // A correct site stands beside each of its mutants, so many sources repeat.
        let (mut distinct, mut places) = (Vec::new(), FxHashMap::default());
        let mut place_of = |source| {
            *places.entry(source).or_insert_with(|| {
                distinct.push(source);
                distinct.len() - 1
            })
        };
        let places: Vec<usize> = sources.iter().map(&mut place_of).collect();
        let found = if self.task.has_one_token_targets() {
            let mut wide = search;
            wide.n_best = search.n_best.max(CHOICES);
            self.model.try_choose(&distinct, wide)?
        } else {
            self.model.try_predict(&distinct, search)?
        };

        let is_strict = self.task.protocol() == Protocol::Strict;
        let mut searched: Vec<SearchResult> = zip(places, as_written)
            .map(|(place, as_written)| {
                let found = found[place].iter();
                let kept = found
                    .clone()
                    .find(|hypothesis| is_strict && hypothesis.tokens == as_written);
                SearchResult {
                    hypotheses: found.take(search.n_best).cloned().collect(),
                    as_written_score: kept.map(|hypothesis| hypothesis.score),
                    as_written,
                }
            })
            .collect();
        if is_strict {
            self.score_as_written(&sources, &mut searched)?;
        }
        Ok((sources, searched))
    }

    /// The beam has scored most sites as written already. The model is asked for the others.
    fn score_as_written(
        &self,
        sources: &[Vec<String>],
        searched: &mut [SearchResult],
    ) -> Result<(), Error> {
        let (questions, answers): (Vec<_>, Vec<_>) = zip(sources, searched)
            .filter(|(_, found)| {
                found.as_written_score.is_none() && found.as_written.len() <= LONGEST_SCORED
            })
            .map(|(source, found)| {
                (
                    (source, vec![&found.as_written]),
                    &mut found.as_written_score,
                )
            })
            .unzip();
        for (answer, scores) in zip(answers, self.model.try_score(&questions)?) {
            *answer = scores.first().copied();
        }
        Ok(())
    }
}

impl SearchResult {
    /// Each hypothesis, best first, with its log-likelihood minus that of the site as written.
    pub fn suspicions(&self) -> impl Iterator<Item = (&[String], f64)> {
        let kept = self.as_written_score.unwrap_or(0.0);
        (self.hypotheses.iter())
            .map(move |hypothesis| (&hypothesis.tokens[..], f64::from(hypothesis.score - kept)))
    }

    /// The hypotheses that change the site, best first.
    pub fn changes<'a>(
        &'a self,
        task: &'a Task,
        input: Input<'a>,
    ) -> impl Iterator<Item = (&'a Hypothesis, Decoded)> {
        self.hypotheses.iter().filter_map(move |hypothesis| {
            let decoded = task.change(input, &self.as_written, &hypothesis.tokens)?;
            Some((hypothesis, decoded))
        })
    }
}

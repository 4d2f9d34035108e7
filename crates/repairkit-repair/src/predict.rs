//! Running the model on many sites at once.

use std::iter::zip;

use rayon::prelude::*;
use repairkit_codec::{Decoded, Input};
use repairkit_core::{Protocol, Sample};
use repairkit_score::Prediction;
use repairkit_seq2seq::{Hypothesis, Search};
use rustc_hash::FxHashMap;

use crate::{Error, Repairer, Task, TokenModel};

/// Scoring takes a row of the vocabulary's size for each token, and no model writes this many.
const LONGEST_SCORED: usize = 10_000;

/// Any model of tokens, with the task that it was trained for.
#[derive(Clone, Copy, Debug)]
pub struct Predictor<'a> {
    /// What turns sites into its tokens.
    pub task: &'a Task,
    /// The model.
    pub model: &'a dyn TokenModel,
}

/// What the model makes of one input.
pub(crate) struct SearchResult {
    /// What the model read.
    pub source: Vec<String>,
    pub hypotheses: Vec<Hypothesis>,
    /// The target that leaves the site alone.
    pub as_written: Vec<String>,
    /// Its log-likelihood. The `paper` protocol has no use for it.
    pub as_written_score: Option<f32>,
}

impl Repairer {
    /// The ranked targets and the suspicion of each sample's input. Pass thousands at a time.
    pub fn predict(&self, samples: &[Sample], search: Search) -> Result<Vec<Prediction>, Error> {
        self.predictor().predict(samples, search)
    }

    pub(crate) fn predictor(&self) -> Predictor<'_> {
        Predictor {
            task: &self.task,
            model: &self.model,
        }
    }
}

impl Predictor<'_> {
    /// As [`Repairer::predict`].
    pub fn predict(&self, samples: &[Sample], search: Search) -> Result<Vec<Prediction>, Error> {
        let input = |sample| Input::of(sample, self.task.protocol());
        let inputs = Vec::from_iter(samples.iter().map(input));
        let searched = self.search(&inputs, search)?;
        let predict = |(sample, input, searched): (&Sample, Input, SearchResult)| {
            let suspicion = searched.as_written_score.and_then(|kept| {
                let (best, _) = searched.changes(self.task, input).next()?;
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
        let places: Vec<usize> = sources
            .iter()
            .map(Vec::as_slice)
            .map(&mut place_of)
            .collect();
        let found = if self.task.has_one_token_targets() {
            self.model.choose(&distinct, search)?
        } else {
            self.model.propose(&distinct, search)?
        };

        let is_strict = self.task.protocol() == Protocol::Strict;
        let result = |((source, as_written), place): ((_, Vec<String>), usize)| {
            let found: &[Hypothesis] = &found[place];
            let kept = found
                .iter()
                .find(|hypothesis| is_strict && hypothesis.tokens == as_written);
            SearchResult {
                hypotheses: found.iter().take(search.n_best).cloned().collect(),
                as_written_score: kept.map(|it| it.score),
                as_written,
                source,
            }
        };
        let mut searched = Vec::from_iter(zip(sources, as_written).zip(places).map(result));
        if is_strict {
            self.score_as_written(&mut searched)?;
        }
        Ok(searched)
    }

    /// The beam has scored most sites as written already. The model is asked for the others.
    fn score_as_written(&self, searched: &mut [SearchResult]) -> Result<(), Error> {
        let (mut questions, mut answers) = (Vec::new(), Vec::new());
        for found in searched {
            if found.as_written_score.is_none() && found.as_written.len() <= LONGEST_SCORED {
                questions.push((&found.source[..], &found.as_written[..]));
                answers.push(&mut found.as_written_score);
            }
        }
        for (answer, score) in zip(answers, self.model.score(&questions)?) {
            *answer = Some(score);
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

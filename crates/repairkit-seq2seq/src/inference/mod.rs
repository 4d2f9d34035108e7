//! What a trained model is asked: to search, to score and to show its workings.

mod batches;

use std::iter::zip;

use self::batches::in_batches;
use crate::batch::{Batch, Extension, Sources};
use crate::model::Blueprint;
use crate::network::Network;
use crate::{Error, Hypothesis, Model, Pairs, Search, Side};
use repairkit_sequence::beam::{Beam, Finished};
use repairkit_sequence::vocabulary::UNKNOWN;

/// Decoder rows in one batch: enough for full-speed products, few enough to stay in the cache.
const SEARCH_ROWS: usize = 400;
/// What a source of [`Model::try_choose`] counts as, which keeps its encoder's states in the cache.
const CHOICE_ROWS: usize = 4;
const SCORED_ROWS: usize = 2048;

/// These fail only on a GPU. A model whose GPU has failed stays failed; load it again.
impl Model {
    /// The best targets for each source, best first. A list is empty if no hypothesis ended
    /// within `max_target_tokens`. No source's result depends on the others.
    pub fn try_predict<T: AsRef<str>>(
        &self,
        sources: &[impl AsRef<[T]>],
        search: Search,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        self.hypotheses(sources, search.beam.max(search.n_best), |batch| {
            let beam = Beam::new(search, self.settings().model.max_target_tokens);
            self.network.search(self.description(), batch, beam)
        })
    }

    /// As [`try_predict`](Self::try_predict) for a model whose targets are all one token: the `n_best`
    /// likeliest, from a single decoder step. Their scores leave out the end marker.
    pub fn try_choose<T: AsRef<str>>(
        &self,
        sources: &[impl AsRef<[T]>],
        search: Search,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        self.hypotheses(sources, CHOICE_ROWS, |batch| {
            self.network
                .search(self.description(), batch, Beam::one_token(search))
        })
    }

    /// The log-likelihood of each candidate target of each source. A source is encoded once.
    /// A token that the model can neither generate nor copy is scored as the unknown token.
    pub fn try_score<T, S, C>(&self, sources: &[(S, Vec<C>)]) -> Result<Vec<Vec<f32>>, Error>
    where
        T: AsRef<str>,
        S: AsRef<[T]>,
        C: AsRef<[T]>,
    {
        let items: Vec<(Vec<&str>, Vec<Vec<&str>>)> = (sources.iter())
            .map(|(source, candidates)| {
                (borrowed(source), candidates.iter().map(borrowed).collect())
            })
            .collect();
        let size = |(source, candidates): &(Vec<_>, Vec<Vec<_>>)| {
            let rows = candidates.iter().map(|tokens| tokens.len() + 1);
            (source.len(), rows.sum())
        };
        let sizes: Vec<_> = items.iter().map(size).collect();
        in_batches(&self.blueprint, &sizes, SCORED_ROWS, |chosen| {
            let (mut sources, mut targets) = (Vec::new(), Vec::new());
            for (source, candidates) in chosen.iter().map(|&index| items[index].clone()) {
                targets.extend(candidates.into_iter().map(|tokens| (sources.len(), tokens)));
                sources.push(source);
            }
            let mut scores = vec![Vec::new(); chosen.len()];
            if !targets.is_empty() {
                let batch = self.description().batch(&sources, &targets, &mut || false);
                let losses = self.network.losses(&batch)?;
                for (target, (source, _)) in targets.iter().enumerate() {
                    let rows = batch.targets.rows_of(target);
                    scores[*source].push(-rows.map(|row| losses[row]).sum::<f32>());
                }
            }
            Ok(scores)
        })
    }

    /// The mean negative log-likelihood of a target token, end markers included. Its exponential
    /// is the perplexity. `None` without pairs.
    pub fn try_loss(&self, pairs: &Pairs) -> Result<Option<f32>, Error> {
        token_mean(&self.blueprint, pairs, |batch| self.network.losses(batch))
    }

    /// The share of target tokens, end markers included, that the model ranks first when it is
    /// given the right ones before them. The unknown token is never right. `None` without pairs.
    pub fn try_token_accuracy(&self, pairs: &Pairs) -> Result<Option<f32>, Error> {
        token_accuracy(&self.blueprint, &*self.network, pairs)
    }

    /// The attention weights while `target` is written: a row for each of its tokens and its end,
    /// and a column for each token that the model reads of `source` and its end. It is empty if
    /// the architecture shows none.
    pub fn try_attention<T: AsRef<str>>(
        &self,
        source: &[T],
        target: &[T],
    ) -> Result<Vec<Vec<f32>>, Error> {
        let batch = self.single(source, target);
        let weights = self.network.attention(&batch)?;
        let rows = weights.chunks(batch.sources.packing.rows());
        Ok(rows.map(<[f32]>::to_vec).collect())
    }

    /// The weight of copying, `1 - p_gen`, at each row of [`try_attention`](Self::try_attention). It is
    /// empty for a model that does not copy.
    pub fn try_copy_weights<T: AsRef<str>>(
        &self,
        source: &[T],
        target: &[T],
    ) -> Result<Vec<f32>, Error> {
        if !self.settings().model.copy {
            return Ok(Vec::new());
        }
        let batch = self.single(source, target);
        let logits = self.network.generation_logits(&batch)?.into_iter();
        Ok(logits.map(|logit| 1.0 / (1.0 + logit.exp())).collect())
    }

    /// The encoder's top state at each token that the model reads of `source`, and at its end. It is
    /// empty if the architecture shows none.
    pub fn try_encode<T: AsRef<str>>(&self, source: &[T]) -> Result<Vec<Vec<f32>>, Error> {
        let sources = self.single(source, &[]).sources;
        let states = self.network.states(&sources)?;
        let rows = states.chunks((states.len() / sources.packing.rows()).max(1));
        Ok(rows.map(<[f32]>::to_vec).collect())
    }

    fn single<T: AsRef<str>>(&self, source: &[T], target: &[T]) -> Batch {
        let (sources, targets) = ([borrowed(&source)], [(0, borrowed(&target))]);
        self.description().batch(&sources, &targets, &mut || false)
    }

    /// `width` is the number of decoder rows that a source takes.
    fn hypotheses<T: AsRef<str>>(
        &self,
        sources: &[impl AsRef<[T]>],
        width: usize,
        find: impl Fn(&Sources) -> Result<Vec<Vec<Finished>>, Error> + Sync,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        let sources: Vec<Vec<&str>> = sources.iter().map(borrowed).collect();
        let sizes: Vec<_> = sources.iter().map(|source| (source.len(), width)).collect();
        in_batches(&self.blueprint, &sizes, SEARCH_ROWS, |chosen| {
            let chosen: Vec<_> = chosen.iter().map(|&index| sources[index].clone()).collect();
            let (batch, extensions) = self.description().sources(&chosen, &mut || false);
            let spell = |(found, extension): (Vec<Finished>, Extension)| {
                let spelling = |id| self.description().spelling(id, &extension);
                let hypothesis = |Finished { tokens, score, .. }| {
                    Hypothesis::new(tokens.into_iter().map(spelling), score)
                };
                found.into_iter().map(hypothesis).collect()
            };
            Ok(zip(find(&batch)?, extensions).map(spell).collect())
        })
    }
}

pub(crate) fn token_accuracy(
    blueprint: &Blueprint,
    network: &dyn Network,
    pairs: &Pairs,
) -> Result<Option<f32>, Error> {
    token_mean(blueprint, pairs, |batch| {
        let is_right =
            |(found, &expected)| f32::from(found == Some(expected) && expected != UNKNOWN);
        let found = zip(network.likeliest(batch)?, &batch.targets.expected);
        Ok(found.map(is_right).collect())
    })
}

/// The mean over all target tokens of what `measure` gives for each row of a batch.
pub(crate) fn token_mean(
    blueprint: &Blueprint,
    pairs: &Pairs,
    measure: impl Fn(&Batch) -> Result<Vec<f32>, Error> + Sync,
) -> Result<Option<f32>, Error> {
    let length = |pair, side| pairs.length(pair, side);
    let size = |pair| (length(pair, Side::Source), length(pair, Side::Target) + 1);
    let sizes: Vec<_> = (0..pairs.len()).map(size).collect();
    let sums = in_batches(blueprint, &sizes, SCORED_ROWS, |chosen| {
        let batch = blueprint.description.batch_of(pairs, chosen, &mut || false);
        let values = measure(&batch)?;
        let of_target = |target| {
            let rows = batch.targets.rows_of(target);
            rows.map(|row| f64::from(values[row])).sum()
        };
        Ok((0..chosen.len()).map(of_target).collect::<Vec<f64>>())
    })?;
    let tokens: usize = sizes.iter().map(|size| size.1).sum();
    Ok((tokens > 0).then(|| (sums.iter().sum::<f64>() / tokens as f64) as f32))
}

fn borrowed<'a, T: AsRef<str> + 'a>(tokens: &'a impl AsRef<[T]>) -> Vec<&'a str> {
    tokens.as_ref().iter().map(T::as_ref).collect()
}

//! Fitting a ranker's weights to real fixes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::features::Context;
use super::ngrams::hash;
use super::{Ranker, code_of, entries};
use crate::{Candidate, Request, Source};

/// Of the wrong candidates that the model has not proposed, one in this many stands for all.
const THINNING: u64 = 10;
/// A feature that fewer fixes have gets no weight.
const RAREST: usize = 4;
const EPOCHS: usize = 8;
const LEARNING_RATE: f32 = 0.06;

/// The features of one bug's candidates, and which of them is the developer's fix.
#[derive(Debug)]
pub struct RankedFix {
    language: &'static str,
    names: Vec<String>,
    /// Each candidate's features by their index in `names`, and the logarithm of how many it stands for.
    rows: Vec<(Vec<(u32, f32)>, f32)>,
    fix: Option<usize>,
}

impl RankedFix {
    /// `prior` is a model's answer to the request. The model must not have been trained on this fix.
    pub fn new(request: &Request, prior: &[Candidate], fix: &str) -> Self {
        let entries = entries(Source::ALL, request, prior);
        let (context, code) = (Context::new(request, &entries), code_of(fix));
        let (mut indices, mut rows, mut fix) = (FxHashMap::default(), Vec::new(), None);
        for entry in &entries {
            let is_fix = code_of(&entry.text) == code;
            let is_kept = is_fix || entry.prior.is_some();
            if is_kept || (hash(&entry.text) >> 8).is_multiple_of(THINNING) {
                let mut row = Vec::new();
                context.describe(entry, &mut |name, value| {
                    let next = indices.len() as u32;
                    row.push((*indices.entry(name.to_string()).or_insert(next), value));
                });
                fix = is_fix.then_some(rows.len()).or(fix);
                rows.push((row, if is_kept { 0.0 } else { (THINNING as f32).ln() }));
            }
        }
        let mut names = vec![String::new(); indices.len()];
        (indices.into_iter()).for_each(|(name, index)| names[index as usize] = name);
        Self {
            language: request.front_end().language(),
            names,
            rows,
            fix,
        }
    }
}

impl Ranker {
    /// Maximises the likelihood of each fix among its candidates, or of there being none, by AdaGrad.
    /// The same fixes give the same weights.
    pub fn fit(fixes: &[RankedFix]) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for fix in fixes {
            let features = fix.fix.iter().flat_map(|&row| &fix.rows[row].0);
            features.for_each(|feature| {
                *counts.entry(&fix.names[feature.0 as usize]).or_default() += 1
            });
        }
        // A feature that is common in wrong candidates is worth a weight even if no fix has it.
        let mut seen = FxHashMap::<&str, usize>::default();
        (fixes.iter().flat_map(|fix| &fix.names))
            .for_each(|name| *seen.entry(name).or_default() += 1);
        let is_kept = |name: &&str| {
            counts.get(name).is_some_and(|count| *count >= RAREST) || seen[name] * 8 >= fixes.len()
        };
        let mut names = Vec::from_iter(seen.keys().copied().filter(is_kept));
        names.sort_unstable();
        let places = |fix: &RankedFix| {
            Vec::from_iter(
                fix.names
                    .iter()
                    .map(|name| names.binary_search(&&**name).ok()),
            )
        };
        let mut all = Vec::from_iter(fixes.iter().map(|fix| (fix, places(fix))));
        let (mut weights, mut squares) = (vec![0.0_f32; names.len()], vec![1.0_f32; names.len()]);
        let mut mean = weights.clone();
        for epoch in 0..EPOCHS {
            all.sort_by_cached_key(|(fix, _)| {
                hash((epoch, &fix.names))
                    .rotate_left(20)
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            for (fix, places) in &all {
                let own = Vec::from_iter(
                    places
                        .iter()
                        .map(|place| place.map_or(0.0, |place| weights[place])),
                );
                for (place, slope) in places.iter().zip(fix.gradient(&own)) {
                    if let Some(place) = *place {
                        squares[place] += slope * slope;
                        weights[place] -= LEARNING_RATE * slope / squares[place].sqrt();
                    }
                }
            }
            let count = (epoch + 1).saturating_sub(EPOCHS / 2).max(1) as f32;
            mean.iter_mut()
                .zip(&weights)
                .for_each(|(mean, weight)| *mean += (weight - *mean) / count);
        }
        let rounded = mean
            .into_iter()
            .map(|weight| (weight * 100.0).round() / 100.0);
        let rows = names.into_iter().map(String::from).zip(rounded);
        // A language's own weights stay however small they are, since they show that it is known.
        let languages = FxHashSet::from_iter(fixes.iter().map(|fix| fix.language));
        let matters = |(name, weight): &(String, f32)| {
            let start = name.split_once(' ');
            weight.abs() >= 0.025 || start.is_some_and(|start| languages.contains(start.0))
        };
        Self {
            weights: Arc::new(rows.filter(matters).collect()),
            sources: Source::ALL.into(),
        }
    }
}

impl RankedFix {
    /// That of the negative log-likelihood, for each of its own features.
    fn gradient(&self, weights: &[f32]) -> Vec<f32> {
        let odds = |(row, offset): &(Vec<(u32, f32)>, f32)| {
            let logit: f32 = row
                .iter()
                .map(|&(index, value)| weights[index as usize] * value)
                .sum();
            f64::from(logit + offset).exp()
        };
        let odds = Vec::from_iter(self.rows.iter().map(odds));
        let (total, mut gradient) = (1.0 + odds.iter().sum::<f64>(), vec![0.0; weights.len()]);
        for (place, ((row, _), odds)) in self.rows.iter().zip(odds).enumerate() {
            let error = (odds / total) as f32 - f32::from(self.fix == Some(place));
            row.iter()
                .for_each(|&(index, value)| gradient[index as usize] += error * value);
        }
        gradient
    }
}

//! A conditional logit: which of a line's candidate names does its fix add?

use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::clues::{CLUES, Candidate};

/// Each added name is compared with about this many others, taken at even steps.
const RIVALS: usize = 64;
const EPOCHS: usize = 8;
const LEARNING_RATE: f32 = 0.3;
/// A prime, so that stepping by it visits each example once, and mixes the projects.
const STRIDE: usize = 1_000_003;

/// A weight for each clue, in thousandths, so that it is saved exactly.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranker(Vec<i32>);

/// For each name that a fix adds, its clues and then those of its rivals.
#[derive(Default)]
pub(super) struct Examples(Vec<Vec<[f32; CLUES]>>);

impl Ranker {
    /// Sorts the likeliest first. A tie keeps its order.
    pub fn sort(&self, candidates: &mut [Candidate<'_>]) {
        let weights: Vec<f32> = self.0.iter().map(|&weight| weight as f32).collect();
        candidates.sort_by_cached_key(|name| -score(&weights, &name.clues) as i32);
    }
}

impl Examples {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, candidates: &[Candidate<'_>], is_added: impl Fn(&str) -> bool) {
        let (added, others): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|name| is_added(name.text));
        let step = others.len().div_ceil(RIVALS).max(1);
        // A fix that adds many names is new code, which no list of names would let a model write.
        for name in added.iter().filter(|_| added.len() <= 3) {
            let rivals = others.iter().skip(self.0.len() % step).step_by(step);
            let example = [name].into_iter().chain(rivals);
            self.0.push(example.map(|it| it.clues).collect());
        }
    }

    /// By Adagrad, from zero.
    pub fn fit(&self) -> Ranker {
        let (mut weights, mut squares) = ([0.0; CLUES], [1.0f32; CLUES]);
        for step in 0..EPOCHS * self.0.len() {
            let example = &self.0[step % self.0.len() * STRIDE % self.0.len()];
            let scores: Vec<f32> = example.iter().map(|clues| score(&weights, clues)).collect();
            let best = scores.iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f32> = scores.iter().map(|score| (score - best).exp()).collect();
            let total: f32 = odds.iter().sum();
            for clue in 0..CLUES {
                let values = zip(example, &odds).map(|(clues, odds)| clues[clue] * odds);
                let gradient = example[0][clue] - values.sum::<f32>() / total;
                squares[clue] += gradient * gradient;
                weights[clue] += LEARNING_RATE * gradient / squares[clue].sqrt();
            }
        }
        let thousandths = |weight: f32| (1000.0 * weight).round() as i32;
        Ranker(weights.map(thousandths).into())
    }
}

fn score(weights: &[f32], clues: &[f32; CLUES]) -> f32 {
    zip(weights, clues)
        .map(|(weight, clue)| weight * clue)
        .sum()
}

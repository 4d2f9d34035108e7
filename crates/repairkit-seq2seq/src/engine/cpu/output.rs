//! The output distribution: its loss, and its best tokens.

use std::iter::zip;

use rayon::prelude::*;

use super::Cpu;
use super::grid::{Grid, GridMut};
use super::math::{exponentiate, map, sigmoid};
use crate::engine::{Copying, Span};
use repairkit_sequence::beam::{Best, Continuation};

pub(super) fn token_loss(
    cpu: &Cpu,
    logits: GridMut,
    expected: &[u32],
    smoothing: f32,
    copying: Option<Copying<Cpu>>,
    out: GridMut,
) {
    let copying = copying.map(|copying| (Grid::from(copying.weights), copying));
    let vocabulary = logits.cols - usize::from(copying.is_some());
    let (kept, spread) = (1.0 - smoothing, smoothing / vocabulary as f32);
    cpu.each_row(
        [logits, out],
        10 * vocabulary,
        #[inline(always)]
        |row, [logits, out]| {
            let (logits, gate) = logits.split_at_mut(vocabulary);
            let token = expected[row] as usize;
            let logit = logits.get(token).map_or(f32::NEG_INFINITY, |&logit| logit);
            let (most, total) = exponentiate(logits);
            let mut likelihood = logit - most - total.ln();
            // The part of the token's probability that comes from the vocabulary.
            let mut generated = 1.0;
            out[1] = 0.0;
            if let Some((weights, copying)) = &copying {
                let tokens = &copying.tokens[copying.spans[row].range()];
                let on_token =
                    zip(weights.row(row), tokens).filter(|pair| *pair.1 == expected[row]);
                let mass = on_token.map(|pair| pair.0).sum::<f32>().max(1e-30);
                let by_vocabulary = likelihood - softplus(-gate[0]);
                let by_copying = mass.ln() - softplus(gate[0]);
                generated = 1.0 / (1.0 + (by_copying - by_vocabulary).exp());
                likelihood = by_vocabulary.max(by_copying)
                    + (-(by_vocabulary - by_copying).abs()).exp().ln_1p();
                gate[0] = sigmoid(gate[0]) - (kept * generated + smoothing);
                out[1] = kept * (generated - 1.0) / mass;
            }
            out[0] = -likelihood;
            let share = (kept * generated + smoothing) / total;
            map(logits, |value| value * share - spread);
            if let Some(d_logit) = logits.get_mut(token) {
                *d_logit -= kept * generated;
            }
        },
    );
}

pub(super) fn token_loss_backward(
    cpu: &Cpu,
    d_logits: GridMut,
    expected: &[u32],
    (spans, tokens): (&[Span], &[u32]),
    (losses, d_losses): (Grid, Grid),
    d_weights: GridMut,
) {
    let row_cost = d_logits.cols + d_weights.cols;
    cpu.each_row(
        [d_logits, d_weights],
        row_cost,
        #[inline(always)]
        |row, [d_logits, d_weights]| {
            let d_loss = d_losses.row(row)[0];
            if d_loss != 1.0 {
                map(d_logits, |value| value * d_loss);
            }
            let on_token = losses.row(row)[1] * d_loss;
            for (d_weight, &token) in zip(d_weights, &tokens[spans[row].range()]) {
                *d_weight = if token == expected[row] {
                    on_token
                } else {
                    0.0
                };
            }
        },
    );
}

pub(super) fn distribution(
    cpu: &Cpu,
    logits: GridMut,
    vocabulary: usize,
    copying: Option<Copying<Cpu>>,
) {
    let copying = copying.map(|copying| (Grid::from(copying.weights), copying));
    cpu.each_row(
        [logits],
        10 * vocabulary,
        #[inline(always)]
        |row, [logits]| {
            let gate = copying.as_ref().map(|_| logits[vocabulary]);
            let (known, extended) = logits.split_at_mut(vocabulary);
            let share = gate.map_or(1.0, sigmoid) / exponentiate(known).1;
            map(known, |value| value * share);
            extended.fill(0.0);
            if let (Some((weights, copying)), Some(gate)) = (&copying, gate) {
                let copied = sigmoid(-gate);
                let tokens = &copying.tokens[copying.spans[row].range()];
                for (weight, &token) in zip(weights.row(row), tokens) {
                    logits[token as usize] += copied * weight;
                }
            }
        },
    );
}

pub(super) fn best_tokens(
    cpu: &Cpu,
    distribution: Grid,
    priors: &[f32],
    runs: &[Span],
    first_token: usize,
    count: usize,
) -> Vec<Vec<Continuation>> {
    const CHUNK: usize = 64;
    let best_of = |run: &Span| {
        let mut best = Best::new(count);
        cpu.vectors.run(
            #[inline(always)]
            || {
                for row in run.range() {
                    let mut floor = best.floor(priors[row]);
                    let chunks = distribution.row(row)[first_token..].chunks(CHUNK);
                    for (chunk, first) in chunks.zip((first_token..).step_by(CHUNK)) {
                        if !chunk
                            .iter()
                            .fold(false, |any, &chance| any | (chance > floor))
                        {
                            continue;
                        }
                        for (&chance, token) in zip(chunk, first as u32..) {
                            if chance > floor {
                                best.offer(row, token, priors[row] + chance.ln());
                            }
                        }
                        floor = best.floor(priors[row]);
                    }
                }
            },
        );
        best.finish()
    };
    runs.par_iter().map(best_of).collect()
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

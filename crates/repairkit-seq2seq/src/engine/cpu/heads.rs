//! Attention with several heads, which lie side by side in each row and are never copied apart.

use std::ops::Range;

use rayon::prelude::*;

use super::Cpu;
use super::attention::SHARED_QUERIES;
use super::gemm::matmul;
use super::grid::{Grid, GridMut, WORTH_SHARING};
use super::math::{add_rows, dot, exponentiate, map, map_with};
use super::tile::Start;
use crate::engine::{Engine, Matrix, View};

/// A weight below this is 0. `exp` stops short of 0, and products of what it gives for a masked
/// position would be subnormal, which some processors take a hundred times as long over.
const NEGLIGIBLE: f32 = 1e-20;

/// Queries `[items · queries, size]` read keys and values `[items · length, size]`.
#[derive(Clone, Copy)]
pub(crate) struct Heads {
    pub items: usize,
    pub queries: usize,
    pub length: usize,
    pub size: usize,
    pub heads: usize,
}

/// What is added to the scores: rows of `length`, for each item or for all, and within that for
/// each query or for all.
#[derive(Clone, Copy)]
pub(crate) struct Mask<'a> {
    pub values: View<'a, Cpu>,
    pub items: usize,
    pub queries: usize,
}

impl Heads {
    /// The context, and if `keeps` the weights, as `[items · heads · queries, length]`.
    pub fn forward(
        self,
        cpu: &Cpu,
        operands: [View<Cpu>; 3],
        mask: Option<Mask>,
        keeps: bool,
    ) -> (Matrix<Cpu>, Option<Matrix<Cpu>>) {
        let operands = operands.map(Grid::from);
        let mask = mask.map(|mask| (Grid::from(mask.values), mask));
        let mut context = cpu.matrix(self.items * self.queries, self.size);
        let rows = self.items * self.heads * self.queries;
        let mut kept = keeps.then(|| cpu.matrix(rows, self.length));
        let mut all_weights = kept.as_mut().map(|kept| GridMut::from(kept.view_mut()));
        let mut contexts = GridMut::from(context.view_mut());
        let outputs = (0..self.items).map(|_| {
            let weights = all_weights.as_mut();
            let weights = weights.map(|all| all.take_rows(self.heads * self.queries));
            (contexts.take_rows(self.queries), weights)
        });
        self.each_item(
            cpu,
            outputs.collect(),
            |item, (mut context, mut kept), scratch| {
                let mask_of = |query: usize| {
                    let (rows, mask) = mask.as_ref()?;
                    Some(rows.row(item % mask.items * mask.queries + query % mask.queries))
                };
                for head in 0..self.heads {
                    let weights = match &mut kept {
                        Some(kept) => kept.take_rows(self.queries),
                        None => scratch.view_mut().into(),
                    };
                    let context = context.cols(self.cols(head));
                    self.attend(
                        cpu,
                        self.parts(operands, item, head),
                        mask_of,
                        weights,
                        context,
                    );
                }
            },
        );
        (context, kept)
    }

    /// The gradients of the queries, the keys and the values.
    pub fn backward(
        self,
        cpu: &Cpu,
        operands: [View<Cpu>; 3],
        weights: View<Cpu>,
        d_context: View<Cpu>,
    ) -> [Matrix<Cpu>; 3] {
        let operands = operands.map(Grid::from);
        let [weights, d_context] = [weights, d_context].map(Grid::from);
        let mut gradients = operands.map(|operand| cpu.matrix(operand.rows, self.size));
        let mut rest = gradients
            .each_mut()
            .map(|all| GridMut::from(all.view_mut()));
        let outputs = (0..self.items).map(|item| {
            (rest.each_mut()).map(|rest| rest.take_rows(rest.rows / (self.items - item)))
        });
        self.each_item(cpu, outputs.collect(), |item, mut outputs, d_scores| {
            for head in 0..self.heads {
                let d_context = d_context.part(nth(item, self.queries), self.cols(head));
                let weights =
                    weights.part(nth(item * self.heads + head, self.queries), 0..self.length);
                let outputs = outputs.each_mut().map(|all| all.cols(self.cols(head)));
                let operands = self.parts(operands, item, head);
                self.attend_backward(
                    cpu,
                    operands,
                    [weights, d_context],
                    d_scores.view_mut().into(),
                    outputs,
                );
            }
        });
        gradients
    }

    /// One head of one item.
    fn attend<'a>(
        self,
        cpu: &Cpu,
        [queries, keys, values]: [Grid; 3],
        mask_of: impl Fn(usize) -> Option<&'a [f32]> + Sync,
        mut weights: GridMut,
        mut context: GridMut,
    ) {
        let (scale, all) = (self.scale(), 0..self.length);
        if self.is_small() {
            return cpu.vectors.run(
                #[inline(always)]
                || {
                    for query in 0..self.queries {
                        let (weights, context) = (weights.row(query), context.row(query));
                        for (position, weight) in weights.iter_mut().enumerate() {
                            *weight = dot(queries.row(query), keys.row(position));
                        }
                        softmax(weights, scale, mask_of(query));
                        context.fill(0.0);
                        add_rows(context, weights, |position| values.row(position));
                    }
                },
            );
        }
        matmul(
            cpu,
            weights.cols(all.clone()),
            queries,
            keys.t(),
            Start::Zero,
        );
        cpu.each_row(
            [weights.cols(all)],
            self.length,
            #[inline(always)]
            |query, [weights]| softmax(weights, scale, mask_of(query)),
        );
        matmul(cpu, context, weights.shared(), values, Start::Zero);
    }

    fn attend_backward(
        self,
        cpu: &Cpu,
        [queries, keys, values]: [Grid; 3],
        [weights, d_context]: [Grid; 2],
        mut d_scores: GridMut,
        [mut d_queries, mut d_keys, mut d_values]: [GridMut; 3],
    ) {
        let (scale, all) = (self.scale(), 0..self.length);
        if self.is_small() {
            return cpu.vectors.run(
                #[inline(always)]
                || {
                    for position in all.clone() {
                        d_keys.row(position).fill(0.0);
                        d_values.row(position).fill(0.0);
                    }
                    for query in 0..self.queries {
                        let (slopes, d_query) = (d_scores.row(query), d_queries.row(query));
                        let (weights, d_context) = (weights.row(query), d_context.row(query));
                        for (position, slope) in slopes.iter_mut().enumerate() {
                            *slope = dot(d_context, values.row(position));
                        }
                        softmax_backward(slopes, scale, weights);
                        d_query.fill(0.0);
                        add_rows(d_query, slopes, |position| keys.row(position));
                        for at in all.clone() {
                            let (slope, weight) = (slopes[at], weights[at]);
                            map_with(d_keys.row(at), queries.row(query), |sum, x| sum + slope * x);
                            map_with(d_values.row(at), d_context, |sum, d| sum + weight * d);
                        }
                    }
                },
            );
        }
        matmul(cpu, d_values, weights.t(), d_context, Start::Zero);
        matmul(
            cpu,
            d_scores.cols(all.clone()),
            d_context,
            values.t(),
            Start::Zero,
        );
        cpu.each_row(
            [d_scores.cols(all)],
            self.length,
            #[inline(always)]
            |query, [slopes]| softmax_backward(slopes, scale, weights.row(query)),
        );
        matmul(cpu, d_queries, d_scores.shared(), keys, Start::Zero);
        matmul(cpu, d_keys, d_scores.shared().t(), queries, Start::Zero);
    }

    /// Whether packing a head's operands for a product would cost more than it saves.
    fn is_small(self) -> bool {
        self.queries < SHARED_QUERIES || self.queries * self.length <= 64
    }

    /// Calls `work` with each item's number, its outputs, and room for one head's scores.
    fn each_item<T: Send>(
        self,
        cpu: &Cpu,
        outputs: Vec<T>,
        work: impl Fn(usize, T, &mut Matrix<Cpu>) + Sync,
    ) {
        let least = WORTH_SHARING.div_ceil(self.queries * self.length * self.size);
        let items = outputs.into_par_iter().with_min_len(least).enumerate();
        items.for_each_init(
            || cpu.matrix(self.queries, self.length),
            |scratch, (item, outputs)| work(item, outputs, scratch),
        );
    }

    fn parts(self, operands: [Grid; 3], item: usize, head: usize) -> [Grid; 3] {
        let [queries, keys, values] = operands;
        let part = |(all, rows)| Grid::part(all, nth(item, rows), self.cols(head));
        [
            (queries, self.queries),
            (keys, self.length),
            (values, self.length),
        ]
        .map(part)
    }

    fn cols(self, head: usize) -> Range<usize> {
        nth(head, self.size / self.heads)
    }

    fn scale(self) -> f32 {
        ((self.size / self.heads) as f32).sqrt().recip()
    }
}

fn nth(index: usize, len: usize) -> Range<usize> {
    index * len..(index + 1) * len
}

#[inline(always)]
fn softmax(scores: &mut [f32], scale: f32, mask: Option<&[f32]>) {
    match mask {
        Some(mask) => map_with(scores, mask, |score, mask| score * scale + mask),
        None => map(scores, |score| score * scale),
    }
    let share = 1.0 / exponentiate(scores).1;
    map(scores, |power| {
        share * if power < NEGLIGIBLE { 0.0 } else { power }
    });
}

#[inline(always)]
fn softmax_backward(slopes: &mut [f32], scale: f32, weights: &[f32]) {
    let mean = dot(slopes, weights);
    map_with(slopes, weights, |slope, weight| {
        scale * weight * (slope - mean)
    });
}

//! Luong attention over sources of different lengths.

use rayon::prelude::*;

use super::Cpu;
use super::gemm::matmul;
use super::grid::{Grid, GridMut};
use super::math::{add_rows, dot, exponentiate, map, map_with};
use super::tile::Start;
use crate::engine::{Attended, AttentionGradients, Groups, Memory, Span, Window};

/// With this many queries to a source, as in a beam, packing the source for a product pays.
pub(super) const SHARED_QUERIES: usize = 6;

pub(super) fn forward(
    cpu: &Cpu,
    memory: Memory<Cpu>,
    query: Grid,
    mut weights: GridMut,
    mut context: GridMut,
) {
    let states = Grid::from(memory.states);
    let scale = Grid::from(memory.scale).values[0];
    let sources = memory.spans.chunk_by(Span::eq).count();
    if query.rows < SHARED_QUERIES * sources {
        let row_cost = 2 * weights.cols * states.cols;
        return cpu.each_row(
            [weights, context],
            row_cost,
            #[inline(always)]
            |row, [weights, context]| {
                let span = memory.spans[row].range();
                let weights = &mut weights[..span.len()];
                for (position, weight) in weights.iter_mut().enumerate() {
                    *weight = dot(query.row(row), states.row(span.start + position));
                }
                softmax(weights, scale);
                context.fill(0.0);
                add_rows(context, weights, |position| {
                    states.row(span.start + position)
                });
            },
        );
    }
    let split = |run: Span| {
        let rows = run.len as usize;
        (
            run.range(),
            weights.take_rows(rows),
            context.take_rows(rows),
        )
    };
    let runs: Vec<_> = Span::runs(memory.spans).into_iter().map(split).collect();
    runs.into_par_iter()
        .for_each(|(rows, mut weights, context)| {
            let source = states.part(memory.spans[rows.start].range(), 0..states.cols);
            let (query, positions) = (query.part(rows, 0..query.cols), 0..source.rows);
            matmul(
                cpu,
                weights.cols(positions.clone()),
                query,
                source.t(),
                Start::Zero,
            );
            cpu.each_row(
                [weights.cols(positions.clone())],
                10 * source.rows,
                #[inline(always)]
                |_, [weights]| softmax(weights, scale),
            );
            matmul(
                cpu,
                context,
                weights.cols(positions).shared(),
                source,
                Start::Zero,
            );
        });
}

pub(super) fn backward(
    cpu: &Cpu,
    memory: Memory<Cpu>,
    attended: Attended<Cpu>,
    gradients: AttentionGradients<Cpu>,
) {
    let states = Grid::from(memory.states);
    let scale = Grid::from(memory.scale).values[0];
    let (query, weights) = (Grid::from(attended.query), Grid::from(attended.weights));
    let d_context = Grid::from(gradients.d_context);
    cpu.each_row(
        [gradients.d_weights.into(), gradients.d_query.into()],
        2 * weights.cols * states.cols,
        #[inline(always)]
        |row, [d_weights, d_query]| {
            let span = memory.spans[row].range();
            let (weights, d_weights) = (weights.row(row), &mut d_weights[..span.len()]);
            for (position, d_weight) in d_weights.iter_mut().enumerate() {
                *d_weight += dot(d_context.row(row), states.row(span.start + position));
            }
            let mean = dot(d_weights, weights);
            map_with(d_weights, weights, |d_weight, weight| {
                weight * (d_weight - mean)
            });
            let (d_query, d_scale) = d_query.split_at_mut(states.cols);
            d_query.fill(0.0);
            add_rows(d_query, d_weights, |position| {
                states.row(span.start + position)
            });
            d_scale[0] = dot(d_query, query.row(row));
            map(d_query, |value| value * scale);
            map(d_weights, |value| value * scale);
        },
    );
}

pub(super) fn spread(
    cpu: &Cpu,
    mut out: GridMut,
    spans: &[Span],
    readers: &Groups,
    coefficients: Grid,
    vectors: Grid,
) {
    let sources: Vec<_> = spans
        .iter()
        .map(|span| out.take_rows(span.len as usize))
        .collect();
    sources
        .into_par_iter()
        .enumerate()
        .for_each(|(source, out)| {
            let rows = readers.get(source);
            if rows.is_empty() {
                return;
            }
            let window = Window::dense(0, rows.len(), out.rows + out.cols);
            let mut block = cpu.pool.block(window.rows * window.cols);
            for (line, &row) in block.values_mut().chunks_exact_mut(window.cols).zip(rows) {
                line[..out.rows].copy_from_slice(&coefficients.row(row as usize)[..out.rows]);
                line[out.rows..].copy_from_slice(vectors.row(row as usize));
            }
            let left = Grid::new(block.values(), window.cols(0..out.rows));
            let right = Grid::new(block.values(), window.cols(out.rows..window.cols));
            matmul(cpu, out, left.t(), right, Start::Current);
        });
}

#[inline(always)]
fn softmax(scores: &mut [f32], scale: f32) {
    map(scores, |score| score * scale);
    let share = 1.0 / exponentiate(scores).1;
    map(scores, |score| score * share);
}

//! The optimiser's pass over the weights.

use std::iter::zip;

use rayon::prelude::*;

use super::Cpu;
use super::grid::{Grid, GridMut};
use super::math::{dot, map_with};
use crate::engine::{Rule, Update};

pub(super) fn sum_squares(cpu: &Cpu, out: GridMut, values: Grid) {
    let part = values.values.len().div_ceil(out.rows);
    cpu.each_row(
        [out],
        part,
        #[inline(always)]
        |row, [out]| {
            let values = values.values.chunks(part).nth(row).unwrap_or_default();
            out[0] = dot(values, values);
        },
    );
}

pub(super) fn update(cpu: &Cpu, mut weights: GridMut, mut moments: GridMut, update: Update<Cpu>) {
    let norm = update.gradient_scale * Grid::from(update.squared_norm).values[0].sqrt();
    if !norm.is_finite() {
        return;
    }
    let scale = update.gradient_scale * (update.max_norm / norm).min(1.0);
    let gradient = Grid::from(update.gradient);
    let mut next = 0;
    let take = |&row: &u32| {
        let skipped = (row - std::mem::replace(&mut next, row + 1)) as usize;
        weights.take_rows(skipped);
        moments.take_rows(skipped);
        (weights.take_rows(1), moments.take_rows(1))
    };
    let rows: Vec<_> = update.rows.iter().map(take).collect();
    let least = ((1 << 14) / gradient.cols).max(1);
    rows.into_par_iter()
        .with_min_len(least)
        .enumerate()
        .for_each(|(index, mut row)| {
            cpu.vectors.run(
                #[inline(always)]
                || {
                    let (weights, gradient) = (row.0.row(0), gradient.row(index));
                    match update.rule {
                        Rule::Sgd => {
                            let step = update.rate * scale;
                            map_with(weights, gradient, |weight, slope| weight - step * slope);
                        }
                        Rule::Adam(corrections) => {
                            adam(
                                weights,
                                row.1.row(0),
                                gradient,
                                scale,
                                update.rate,
                                corrections,
                            );
                        }
                    }
                },
            );
        });
}

#[inline(always)]
fn adam(
    weights: &mut [f32],
    moments: &mut [f32],
    gradient: &[f32],
    scale: f32,
    rate: f32,
    corrections: [f32; 2],
) {
    let [beta_1, beta_2] = Rule::BETAS;
    let (step, spread) = (rate / corrections[0], corrections[1].sqrt().recip());
    let (means, squares) = moments.split_at_mut(weights.len());
    for ((weight, slope), (mean, square)) in zip(zip(weights, gradient), zip(means, squares)) {
        let slope = slope * scale;
        *mean = beta_1 * *mean + (1.0 - beta_1) * slope;
        *square = beta_2 * *square + (1.0 - beta_2) * slope * slope;
        *weight -= step * *mean / (square.sqrt() * spread + Rule::EPSILON);
    }
}

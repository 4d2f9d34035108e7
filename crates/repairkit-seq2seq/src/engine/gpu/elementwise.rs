//! Kernels with a unit for each element of a `[len / cols, cols]` result.

use cubecl::prelude::*;

use super::grid::{Grid, SIDE, UNITS, over_cube, tanh};
use crate::engine::{Binary, Dropout, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    Fill,
    Tanh,
    Relu,
    Dropout,
}

const FIRST_MULTIPLIER: u32 = Dropout::MULTIPLIERS[0];
const SECOND_MULTIPLIER: u32 = Dropout::MULTIPLIERS[1];
const BETA_1: f32 = Rule::BETAS[0];
const BETA_2: f32 = Rule::BETAS[1];
const EPSILON: f32 = Rule::EPSILON;

/// `constant` is the value to fill with, or dropout's gain.
#[cube(launch)]
pub(super) fn apply(
    values: &mut Grid,
    len: usize,
    cols: usize,
    constant: f32,
    seed: u32,
    threshold: u32,
    #[comptime] function: Function,
) {
    if ABSOLUTE_POS < len {
        let (row, col) = (ABSOLUTE_POS / cols, ABSOLUTE_POS % cols);
        let value = values.get(row, col);
        let result = match function {
            Function::Fill => constant,
            Function::Tanh => tanh(value),
            Function::Relu => select(value > 0.0f32, value, 0.0f32),
            Function::Dropout => {
                let mut bits = ABSOLUTE_POS as u32 ^ seed;
                bits = (bits ^ (bits >> 16)) * FIRST_MULTIPLIER;
                bits = (bits ^ (bits >> 15)) * SECOND_MULTIPLIER;
                select((bits ^ (bits >> 16)) < threshold, 0.0f32, value * constant)
            }
        };
        values.set(row, col, result);
    }
}

#[cube(launch)]
pub(super) fn combine(
    values: &mut Grid,
    other: &Grid,
    len: usize,
    cols: usize,
    #[comptime] operation: Binary,
) {
    if ABSOLUTE_POS < len {
        let (row, col) = (ABSOLUTE_POS / cols, ABSOLUTE_POS % cols);
        let (value, other) = (values.get(row, col), other.get(row, col));
        let result = match operation {
            Binary::Copy => other,
            Binary::Add => value + other,
            Binary::TanhBackward => value * (1.0f32 - other * other),
            Binary::ReluBackward => select(other > 0.0f32, value, 0.0f32),
        };
        values.set(row, col, result);
    }
}

#[cube(launch)]
pub(super) fn sum_rows(
    out: &mut Grid,
    rows: &Grid,
    bounds: &[u32],
    members: &[u32],
    len: usize,
    cols: usize,
) {
    if ABSOLUTE_POS < len {
        let (group, col) = (ABSOLUTE_POS / cols, ABSOLUTE_POS % cols);
        let mut sum = 0.0f32;
        for member in bounds[group]..bounds[group + 1] {
            sum += rows.get(members[member as usize] as usize, col);
        }
        out.set(group, col, sum);
    }
}

/// A cube for each [`SIDE`] columns, whose units each sum every `SIDE`th row of one.
#[cube(launch)]
pub(super) fn sum_all_rows(out: &mut Grid, values: &Grid, rows: usize, cols: usize) {
    let mut sums = Shared::<[f32]>::new_slice(UNITS);
    let unit = UNIT_POS as usize;
    let col = CUBE_POS * SIDE + unit % SIDE;
    let mut sum = 0.0f32;
    if col < cols {
        for row in range_stepped(unit / SIDE, rows, SIDE) {
            sum += values.get(row, col);
        }
    }
    sums[unit] = sum;
    sync_cube();
    if unit < SIDE && col < cols {
        for part in 1..SIDE {
            sum += sums[part * SIDE + unit];
        }
        out.set(0, col, sum);
    }
}

/// A cube for each of the `parts` rows of `out`, which share the `len` contiguous values.
#[cube(launch)]
pub(super) fn sum_squares(out: &mut Grid, values: &Grid, len: usize, parts: usize) {
    if CUBE_POS >= parts {
        terminate!();
    }
    let part = len.div_ceil(parts);
    let end = select((CUBE_POS + 1) * part < len, (CUBE_POS + 1) * part, len);
    let mut sum = 0.0f32;
    for index in range_stepped(CUBE_POS * part + UNIT_POS as usize, end, UNITS) {
        let value = values.get(0, index);
        sum += value * value;
    }
    let sum = over_cube(sum, false);
    if UNIT_POS == 0 {
        out.set(CUBE_POS, 0, sum);
    }
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Rates {
    pub gradient_scale: f32,
    pub max_norm: f32,
    /// The learning rate, over the first moment's bias correction.
    pub step: f32,
    /// One over the root of the second moment's.
    pub spread: f32,
}

#[cube(launch)]
pub(super) fn update(
    weights: &mut Grid,
    moments: &mut Grid,
    gradient: &Grid,
    rows: &[u32],
    squared_norm: &Grid,
    rates: &Rates,
    len: usize,
    cols: usize,
    #[comptime] adam: bool,
) {
    let squared_norm = squared_norm.get(0, 0);
    if ABSOLUTE_POS < len && squared_norm < 3.0e38f32 {
        let (index, col) = (ABSOLUTE_POS / cols, ABSOLUTE_POS % cols);
        let row = rows[index] as usize;
        let norm = rates.gradient_scale * f32::sqrt(squared_norm);
        let clip = select(norm > rates.max_norm, rates.max_norm / norm, 1.0f32);
        let mut slope = gradient.get(index, col) * rates.gradient_scale * clip;
        if adam {
            let mean = BETA_1 * moments.get(row, col) + (1.0f32 - BETA_1) * slope;
            let square = BETA_2 * moments.get(row, cols + col) + (1.0f32 - BETA_2) * slope * slope;
            moments.set(row, col, mean);
            moments.set(row, cols + col, square);
            slope = mean / (f32::sqrt(square) * rates.spread + EPSILON);
        }
        let weight = weights.get(row, col);
        weights.set(row, col, weight - rates.step * slope);
    }
}

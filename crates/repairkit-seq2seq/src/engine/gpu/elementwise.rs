//! Kernels with a unit for each element of a `[len / cols, cols]` result.

use cubecl::prelude::*;

use super::grid::{Grid, UNITS, over_cube, sigmoid, tanh};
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

#[cube(launch)]
pub(super) fn cell(
    gates: &mut Grid,
    state: &mut Grid,
    previous: &mut Grid,
    output: &mut Grid,
    len: usize,
    size: usize,
) {
    if ABSOLUTE_POS < len {
        let (row, unit) = (ABSOLUTE_POS / size, ABSOLUTE_POS % size);
        let input = sigmoid(gates.get(row, unit));
        let forget = sigmoid(gates.get(row, size + unit));
        let candidate = tanh(gates.get(row, 2 * size + unit));
        let exit = sigmoid(gates.get(row, 3 * size + unit));
        gates.set(row, unit, input);
        gates.set(row, size + unit, forget);
        gates.set(row, 2 * size + unit, candidate);
        gates.set(row, 3 * size + unit, exit);
        let old_cell = state.get(row, size + unit);
        previous.set(row, unit, state.get(row, unit));
        previous.set(row, size + unit, old_cell);
        let cell = forget * old_cell + input * candidate;
        let hidden = exit * tanh(cell);
        state.set(row, unit, hidden);
        state.set(row, size + unit, cell);
        output.set(row, unit, hidden);
    }
}

#[cube(launch)]
pub(super) fn cell_backward(
    gates: &mut Grid,
    d_state: &mut Grid,
    previous: &Grid,
    d_output: &Grid,
    len: usize,
    size: usize,
) {
    if ABSOLUTE_POS < len {
        let (row, unit) = (ABSOLUTE_POS / size, ABSOLUTE_POS % size);
        let (input, forget) = (gates.get(row, unit), gates.get(row, size + unit));
        let (candidate, exit) = (
            gates.get(row, 2 * size + unit),
            gates.get(row, 3 * size + unit),
        );
        let old_cell = previous.get(row, size + unit);
        let shown = tanh(forget * old_cell + input * candidate);
        let d_shown = d_state.get(row, unit) + d_output.get(row, unit);
        let d_cell = d_state.get(row, size + unit) + d_shown * exit * (1.0f32 - shown * shown);
        gates.set(row, unit, d_cell * candidate * input * (1.0f32 - input));
        gates.set(
            row,
            size + unit,
            d_cell * old_cell * forget * (1.0f32 - forget),
        );
        gates.set(
            row,
            2 * size + unit,
            d_cell * input * (1.0f32 - candidate * candidate),
        );
        gates.set(
            row,
            3 * size + unit,
            d_shown * shown * exit * (1.0f32 - exit),
        );
        d_state.set(row, size + unit, d_cell * forget);
    }
}

/// A cube for each row of `out`, which takes `part` of the `len` contiguous values.
#[cube(launch)]
pub(super) fn sum_squares(out: &mut Grid, values: &Grid, len: usize, part: usize) {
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

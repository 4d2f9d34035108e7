//! The LSTM cell: one step with a unit for each value, or many steps with a cube for each sequence.
//!
//! Sequences do not depend on each other, so a cube can run through time by itself. That spares
//! two launches a step, which take far longer than the step's arithmetic.

use cubecl::prelude::*;

use super::grid::{Grid, UNITS, sigmoid, tanh};

/// Products of a dot product that are written out, so that their loads' waits overlap.
const UNROLL: usize = 16;

/// What a step reads and writes. `state` has a row for each sequence, and is the state's gradient
/// in the backward pass, as `output` is the output's.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Cells {
    pub gates: Grid,
    pub state: Grid,
    pub previous: Grid,
    pub output: Grid,
}

/// The steps `first..end` of each sequence, counted in the order in which they are taken.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Steps {
    /// The first row of each time step, and then the length of each sequence.
    pub layout: Box<[u32]>,
    pub longest: usize,
    pub first: usize,
    pub end: usize,
}

#[cube]
impl Cells {
    /// Returns the new `h`.
    fn forward(&mut self, row: usize, sequence: usize, unit: usize, size: usize) -> f32 {
        let input = sigmoid(self.gates.get(row, unit));
        let forget = sigmoid(self.gates.get(row, size + unit));
        let candidate = tanh(self.gates.get(row, 2 * size + unit));
        let exit = sigmoid(self.gates.get(row, 3 * size + unit));
        self.gates.set(row, unit, input);
        self.gates.set(row, size + unit, forget);
        self.gates.set(row, 2 * size + unit, candidate);
        self.gates.set(row, 3 * size + unit, exit);
        let old_hidden = self.state.get(sequence, unit);
        let old_cell = self.state.get(sequence, size + unit);
        self.previous.set(row, unit, old_hidden);
        self.previous.set(row, size + unit, old_cell);
        let cell = forget * old_cell + input * candidate;
        let hidden = exit * tanh(cell);
        self.state.set(sequence, unit, hidden);
        self.state.set(sequence, size + unit, cell);
        self.output.set(row, unit, hidden);
        hidden
    }

    fn backward(&mut self, row: usize, sequence: usize, unit: usize, size: usize) {
        let input = self.gates.get(row, unit);
        let forget = self.gates.get(row, size + unit);
        let candidate = self.gates.get(row, 2 * size + unit);
        let exit = self.gates.get(row, 3 * size + unit);
        let old_cell = self.previous.get(row, size + unit);
        let shown = tanh(forget * old_cell + input * candidate);
        let d_shown = self.state.get(sequence, unit) + self.output.get(row, unit);
        let d_cell =
            self.state.get(sequence, size + unit) + d_shown * exit * (1.0f32 - shown * shown);
        let d_input = d_cell * candidate * input * (1.0f32 - input);
        let d_forget = d_cell * old_cell * forget * (1.0f32 - forget);
        let d_candidate = d_cell * input * (1.0f32 - candidate * candidate);
        let d_exit = d_shown * shown * exit * (1.0f32 - exit);
        self.gates.set(row, unit, d_input);
        self.gates.set(row, size + unit, d_forget);
        self.gates.set(row, 2 * size + unit, d_candidate);
        self.gates.set(row, 3 * size + unit, d_exit);
        self.state.set(sequence, size + unit, d_cell * forget);
    }
}

#[cube]
impl Steps {
    fn sequences(&self) -> usize {
        self.layout.len() - self.longest
    }

    fn end_of(&self, sequence: usize) -> usize {
        let length = self.layout[self.longest + sequence] as usize;
        select(length < self.end, length, self.end)
    }

    fn row(&self, sequence: usize, step: usize, #[comptime] reversed: bool) -> usize {
        let mut time = step;
        if reversed {
            time = self.layout[self.longest + sequence] as usize - 1 - step;
        }
        self.layout[time] as usize + sequence
    }
}

#[cube(launch)]
pub(super) fn cell(cells: &mut Cells, len: usize, size: usize, #[comptime] backward: bool) {
    if ABSOLUTE_POS < len {
        let (row, unit) = (ABSOLUTE_POS / size, ABSOLUTE_POS % size);
        if backward {
            cells.backward(row, row, unit, size);
        } else {
            cells.forward(row, row, unit, size);
        }
    }
}

/// `weights` is `[H, 4H]`, so that neighbouring units read neighbouring addresses.
#[cube(launch_unchecked)]
pub(super) fn recur(
    cells: &mut Cells,
    weights: &Grid,
    steps: &Steps,
    #[comptime] size: usize,
    #[comptime] reversed: bool,
) {
    let (sequence, own) = (CUBE_POS, UNIT_POS as usize);
    if sequence >= steps.sequences() {
        terminate!();
    }
    let mut hidden = Shared::<[f32]>::new_slice(size);
    for unit in range_stepped(own, size, UNITS) {
        hidden[unit] = cells.state.get(sequence, unit);
    }
    for step in steps.first..steps.end_of(sequence) {
        let row = steps.row(sequence, step, reversed);
        sync_cube();
        for col in range_stepped(own, comptime![4 * size], UNITS) {
            let sum = cells.gates.get(row, col) + dot(&hidden, weights, 0, col, size);
            cells.gates.set(row, col, sum);
        }
        sync_storage();
        sync_cube();
        for unit in range_stepped(own, size, UNITS) {
            hidden[unit] = cells.forward(row, sequence, unit, size);
        }
    }
}

/// `weights` is `[4H, H]`. Each gate's share of `h`'s gradient is summed apart, which keeps four
/// times as many units busy.
#[cube(launch_unchecked)]
pub(super) fn recur_backward(
    cells: &mut Cells,
    weights: &Grid,
    steps: &Steps,
    #[comptime] size: usize,
    #[comptime] reversed: bool,
) {
    let (sequence, own) = (CUBE_POS, UNIT_POS as usize);
    if sequence >= steps.sequences() {
        terminate!();
    }
    let mut d_gates = Shared::<[f32]>::new_slice(comptime![4 * size]);
    let mut shares = Shared::<[f32]>::new_slice(comptime![4 * size]);
    for step in steps.first..steps.end_of(sequence) {
        let row = steps.row(sequence, step, reversed);
        for unit in range_stepped(own, size, UNITS) {
            cells.backward(row, sequence, unit, size);
            #[unroll]
            for gate in 0..4usize {
                d_gates[gate * size + unit] = cells.gates.get(row, gate * size + unit);
            }
        }
        sync_cube();
        for col in range_stepped(own, comptime![4 * size], UNITS) {
            shares[col] = dot(&d_gates, weights, col / size * size, col % size, size);
        }
        sync_cube();
        for unit in range_stepped(own, size, UNITS) {
            let low = shares[unit] + shares[size + unit];
            let high = shares[2 * size + unit] + shares[3 * size + unit];
            cells.state.set(sequence, unit, low + high);
        }
    }
}

/// `Σ vector[k] · weights[k, col]` over `len` values of `k` from `first`.
#[cube]
fn dot(
    vector: &Shared<[f32]>,
    weights: &Grid,
    first: usize,
    col: usize,
    #[comptime] len: usize,
) -> f32 {
    let whole = comptime![len / UNROLL * UNROLL];
    let mut sum = 0.0f32;
    for start in range_stepped(first, first + whole, UNROLL) {
        #[unroll]
        for k in 0..UNROLL {
            sum += vector[start + k] * weights.get(start + k, col);
        }
    }
    #[unroll]
    for k in whole..len {
        sum += vector[first + k] * weights.get(first + k, col);
    }
    sum
}

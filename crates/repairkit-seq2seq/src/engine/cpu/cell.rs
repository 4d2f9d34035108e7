//! The LSTM cell, a row at a time.

use super::Cpu;
use super::grid::{Grid, GridMut};
use super::math::{sigmoid, tanh};

pub(super) fn forward(
    cpu: &Cpu,
    gates: GridMut,
    state: GridMut,
    previous: GridMut,
    output: GridMut,
) {
    let size = output.cols;
    cpu.each_row(
        [gates, state, previous, output],
        40 * size,
        #[inline(always)]
        |_, [gates, state, previous, output]| {
            previous.copy_from_slice(state);
            let [input, forget, candidate, exit] = quarters(gates, size);
            for gate in [&mut *input, &mut *forget, &mut *exit] {
                for value in gate {
                    *value = sigmoid(*value);
                }
            }
            for value in candidate.iter_mut() {
                *value = tanh(*value);
            }
            let (hidden, cell) = state.split_at_mut(size);
            let cell = &mut cell[..size];
            for unit in 0..size {
                cell[unit] = forget[unit] * cell[unit] + input[unit] * candidate[unit];
            }
            for unit in 0..size {
                hidden[unit] = exit[unit] * tanh(cell[unit]);
            }
            output.copy_from_slice(hidden);
        },
    );
}

pub(super) fn backward(
    cpu: &Cpu,
    gates: GridMut,
    d_state: GridMut,
    previous: Grid,
    d_output: Grid,
) {
    let size = d_output.cols;
    cpu.each_row(
        [gates, d_state],
        20 * size,
        #[inline(always)]
        |row, [gates, d_state]| {
            let [input, forget, candidate, exit] = quarters(gates, size);
            let (d_hidden, d_cell) = d_state.split_at_mut(size);
            let d_cell = &mut d_cell[..size];
            let old_cell = &previous.row(row)[size..][..size];
            let d_output = &d_output.row(row)[..size];
            for unit in 0..size {
                let shown = tanh(forget[unit] * old_cell[unit] + input[unit] * candidate[unit]);
                let (d_shown, open) = (d_hidden[unit] + d_output[unit], exit[unit]);
                exit[unit] = d_shown * shown * open * (1.0 - open);
                d_cell[unit] += d_shown * open * (1.0 - shown * shown);
            }
            for unit in 0..size {
                let (i, f, g, d) = (input[unit], forget[unit], candidate[unit], d_cell[unit]);
                input[unit] = d * g * i * (1.0 - i);
                forget[unit] = d * old_cell[unit] * f * (1.0 - f);
                candidate[unit] = d * i * (1.0 - g * g);
                d_cell[unit] = d * f;
            }
        },
    );
}

#[inline(always)]
fn quarters(gates: &mut [f32], size: usize) -> [&mut [f32]; 4] {
    let (first, rest) = gates.split_at_mut(size);
    let (second, rest) = rest.split_at_mut(size);
    let (third, rest) = rest.split_at_mut(size);
    [first, second, third, &mut rest[..size]]
}

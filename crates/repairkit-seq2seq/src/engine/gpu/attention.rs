//! Attention, with a cube for each query. `spans` holds a start and a length for each.

use cubecl::prelude::*;

use super::grid::{Grid, UNITS, exponentiate, over_cube};

#[derive(CubeType, CubeLaunch)]
pub(super) struct Memory {
    pub states: Grid,
    pub spans: Box<[u32]>,
    pub scale: Grid,
    pub size: usize,
}

#[cube]
impl Memory {
    fn rows(&self) -> usize {
        self.spans.len() / 2
    }

    fn len(&self, row: usize) -> usize {
        self.spans[2 * row + 1] as usize
    }

    fn dot(&self, vectors: &Grid, row: usize, position: usize) -> f32 {
        let state = self.spans[2 * row] as usize + position;
        let mut sum = 0.0f32;
        for col in 0..self.size {
            sum += vectors.get(row, col) * self.states.get(state, col);
        }
        sum
    }

    fn weighted(&self, weights: &Grid, row: usize, col: usize) -> f32 {
        let start = self.spans[2 * row] as usize;
        let mut sum = 0.0f32;
        for position in 0..self.len(row) {
            sum += weights.get(row, position) * self.states.get(start + position, col);
        }
        sum
    }
}

#[cube(launch)]
pub(super) fn attend(memory: &Memory, query: &Grid, weights: &mut Grid, context: &mut Grid) {
    let (row, unit) = (CUBE_POS, UNIT_POS as usize);
    if row >= memory.rows() {
        terminate!();
    }
    let len = memory.len(row);
    for position in range_stepped(unit, len, UNITS) {
        weights.set(
            row,
            position,
            memory.scale.get(0, 0) * memory.dot(query, row, position),
        );
    }
    let (_, total) = exponentiate(weights, row, len);
    for position in range_stepped(unit, len, UNITS) {
        let weight = weights.get(row, position);
        weights.set(row, position, weight / total);
    }
    sync_storage();
    for col in range_stepped(unit, memory.size, UNITS) {
        context.set(row, col, memory.weighted(&*weights, row, col));
    }
}

#[cube(launch)]
pub(super) fn attend_backward(
    memory: &Memory,
    query: &Grid,
    weights: &Grid,
    d_context: &Grid,
    d_weights: &mut Grid,
    d_query: &mut Grid,
) {
    let (row, unit) = (CUBE_POS, UNIT_POS as usize);
    if row >= memory.rows() {
        terminate!();
    }
    let (len, scale) = (memory.len(row), memory.scale.get(0, 0));
    let mut mean = 0.0f32;
    for position in range_stepped(unit, len, UNITS) {
        let d_weight = d_weights.get(row, position) + memory.dot(d_context, row, position);
        d_weights.set(row, position, d_weight);
        mean += d_weight * weights.get(row, position);
    }
    let mean = over_cube(mean, false);
    for position in range_stepped(unit, len, UNITS) {
        let d_weight = d_weights.get(row, position);
        d_weights.set(
            row,
            position,
            weights.get(row, position) * (d_weight - mean),
        );
    }
    sync_storage();
    let mut d_scale = 0.0f32;
    for col in range_stepped(unit, memory.size, UNITS) {
        let sum = memory.weighted(&*d_weights, row, col);
        d_scale += sum * query.get(row, col);
        d_query.set(row, col, sum * scale);
    }
    let d_scale = over_cube(d_scale, false);
    sync_storage();
    if unit == 0 {
        d_query.set(row, memory.size, d_scale);
    }
    for position in range_stepped(unit, len, UNITS) {
        let d_score = d_weights.get(row, position);
        d_weights.set(row, position, d_score * scale);
    }
}

/// A unit for each source, position up to `longest` and column. The readers of source `s` are
/// `readers[bounds[s]..bounds[s + 1]]`.
#[cube(launch)]
pub(super) fn spread(
    out: &mut Grid,
    spans: &[u32],
    bounds: &[u32],
    readers: &[u32],
    coefficients: &Grid,
    vectors: &Grid,
    longest: usize,
    cols: usize,
) {
    let (source, position) = (ABSOLUTE_POS / cols / longest, ABSOLUTE_POS / cols % longest);
    let col = ABSOLUTE_POS % cols;
    if source + 1 < bounds.len() && position < spans[2 * source + 1] as usize {
        let state = spans[2 * source] as usize + position;
        let mut sum = out.get(state, col);
        for reader in bounds[source]..bounds[source + 1] {
            let row = readers[reader as usize] as usize;
            sum += coefficients.get(row, position) * vectors.get(row, col);
        }
        out.set(state, col, sum);
    }
}

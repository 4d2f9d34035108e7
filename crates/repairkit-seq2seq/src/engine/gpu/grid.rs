//! What the kernels share: a window on a buffer, and reductions over a cube.

use cubecl::prelude::*;

/// Units in a cube.
pub(super) const UNITS: usize = 256;
/// Units along each side of a cube that is read as a square.
pub(super) const SIDE: usize = 16;
/// Below every score. WGSL has no infinity.
pub(super) const LOWEST: f32 = -3.0e38;

/// A binding must start on an aligned offset, so the whole buffer is bound and indexed from here.
#[derive(CubeType, CubeLaunch)]
pub(super) struct Grid {
    pub values: Box<[f32]>,
    pub offset: usize,
    pub row_step: usize,
    pub col_step: usize,
}

#[cube]
impl Grid {
    pub fn get(&self, row: usize, col: usize) -> f32 {
        self.values[self.offset + row * self.row_step + col * self.col_step]
    }

    pub fn set(&mut self, row: usize, col: usize, value: f32) {
        self.values[self.offset + row * self.row_step + col * self.col_step] = value;
    }
}

/// The sum, or the maximum, of every unit's `value`. All units must call it.
#[cube]
pub(super) fn over_cube(value: f32, #[comptime] maximum: bool) -> f32 {
    let mut shared = Shared::<[f32]>::new_slice(UNITS);
    let unit = UNIT_POS as usize;
    sync_cube();
    shared[unit] = value;
    sync_cube();
    #[unroll]
    for level in 1..9usize {
        let half = comptime![UNITS >> level];
        if unit < half {
            let (mine, other) = (shared[unit], shared[unit + half]);
            if maximum {
                shared[unit] = select(mine > other, mine, other);
            } else {
                shared[unit] = mine + other;
            }
        }
        sync_cube();
    }
    shared[0]
}

/// Replaces the first `len` values of a row by `e^(value - max)`, and returns the maximum and
/// their sum. A unit touches only its own columns, `UNIT_POS + k · UNITS`.
#[cube]
pub(super) fn exponentiate(grid: &mut Grid, row: usize, len: usize) -> (f32, f32) {
    let mut most = f32::new(LOWEST);
    for col in range_stepped(UNIT_POS as usize, len, UNITS) {
        let value = grid.get(row, col);
        most = select(value > most, value, most);
    }
    let most = over_cube(most, true);
    let mut total = 0.0f32;
    for col in range_stepped(UNIT_POS as usize, len, UNITS) {
        let value = exp(grid.get(row, col) - most);
        grid.set(row, col, value);
        total += value;
    }
    (most, over_cube(total, false))
}

/// Clamped as on the CPU, so that no driver's overflow matters.
#[cube]
pub(super) fn exp(x: f32) -> f32 {
    f32::exp(select(
        x < -80.0f32,
        -80.0f32,
        select(x > 80.0f32, 80.0f32, x),
    ))
}

#[cube]
pub(super) fn sigmoid(x: f32) -> f32 {
    1.0f32 / (1.0f32 + exp(-x))
}

#[cube]
pub(super) fn tanh(x: f32) -> f32 {
    2.0f32 * sigmoid(2.0f32 * x) - 1.0f32
}

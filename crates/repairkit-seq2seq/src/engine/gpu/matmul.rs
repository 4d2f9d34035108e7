//! A tiled matrix product that reads and adds into windows.
//!
//! Burn's own takes whole tensors and overwrites its result, which would cost each time step a
//! slice and an addition as further launches.

use cubecl::prelude::*;

use super::grid::{Grid, SIDE, UNITS};

/// How many values of each operand a unit loads at a time. The loads' waits overlap.
const LOADS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Start {
    Zero,
    Current,
    Bias,
}

#[derive(CubeType, CubeLaunch)]
pub(super) struct Sizes {
    pub rows: usize,
    pub cols: usize,
    pub depth: usize,
}

/// A cube's units each compute `reach` × `reach` results.
#[cube(launch_unchecked)]
pub(super) fn matmul(
    out: &mut Grid,
    left: &Grid,
    right: &Grid,
    bias: &Grid,
    sizes: &Sizes,
    #[comptime] reach: usize,
    #[comptime] start: Start,
) {
    let tile = comptime![SIDE * reach];
    let pass = comptime![LOADS * SIDE / reach];
    // One more than a tile, so that a column's elements fall in different memory banks.
    let line = comptime![tile + 1];
    let mut lefts = Shared::<[f32]>::new_slice(comptime![pass * line]);
    let mut rights = Shared::<[f32]>::new_slice(comptime![pass * line]);
    let (y, x) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);
    let across = sizes.cols.div_ceil(tile);
    let (first_row, first_col) = (CUBE_POS / across * tile, CUBE_POS % across * tile);
    let mut sums = Array::<f32>::new(comptime![reach * reach]);
    #[unroll]
    for index in 0..comptime![reach * reach] {
        sums[index] = 0.0f32;
    }
    for first_k in range_stepped(0, sizes.depth, pass) {
        #[unroll]
        for part in 0..LOADS {
            let (k, at) = loaded(left.col_step, part, pass, tile);
            let mut value = 0.0f32;
            if first_k + k < sizes.depth && first_row + at < sizes.rows {
                value = left.get(first_row + at, first_k + k);
            }
            lefts[k * line + at] = value;
            let (k, at) = loaded(right.row_step, part, pass, tile);
            let mut value = 0.0f32;
            if first_k + k < sizes.depth && first_col + at < sizes.cols {
                value = right.get(first_k + k, first_col + at);
            }
            rights[k * line + at] = value;
        }
        sync_cube();
        #[unroll]
        for k in 0..pass {
            #[unroll]
            for i in 0..reach {
                let factor = lefts[k * line + i * SIDE + y];
                #[unroll]
                for j in 0..reach {
                    sums[i * reach + j] += factor * rights[k * line + j * SIDE + x];
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for i in 0..reach {
        #[unroll]
        for j in 0..reach {
            let (row, col) = (first_row + i * SIDE + y, first_col + j * SIDE + x);
            if row < sizes.rows && col < sizes.cols {
                let sum = sums[i * reach + j];
                let total = match start {
                    Start::Zero => sum,
                    Start::Current => sum + out.get(row, col),
                    Start::Bias => sum + bias.get(0, col),
                };
                out.set(row, col, total);
            }
        }
    }
}

/// The depth and the place in the tile that this unit loads. Neighbouring units take neighbouring
/// addresses, whichever way the operand is stored.
#[cube]
fn loaded(
    depth_step: usize,
    part: usize,
    #[comptime] pass: usize,
    #[comptime] tile: usize,
) -> (usize, usize) {
    let index = part * UNITS + UNIT_POS as usize;
    (
        select(depth_step == 1, index % pass, index / tile),
        select(depth_step == 1, index / pass, index % tile),
    )
}

//! Matrix products whose right-hand side can be packed once and used at every time step.
//!
//! A general library repacks the weights on each call, and with 16 to 64 rows on the left that
//! takes as long as the arithmetic. Each sum runs in a fixed order, whatever the thread count.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::grid::{Grid, GridMut};
use super::pool::Block;
use super::tile::{self, Tile};
use super::{Cpu, panels};

/// The depth of one pass: a tile's rows, this deep, stay in the first-level cache.
const DEPTH: usize = 512;
/// The floats of the panels that a task's rows sweep over, which stay in the second-level cache.
const BLOCK: usize = 1 << 15;
const TASK_ROWS: usize = 32 * tile::ROWS;
/// How many columns of a right-hand side that is used once get packed at a time.
const CHUNK_COLS: usize = 1024;
/// Multiply-adds from which another thread helps.
const WORTH_SHARING: usize = 1 << 19;

/// A `[depth, cols]` matrix as panels of a tile's width, each stored row after row.
pub(crate) struct Packed {
    panels: Block,
    width: usize,
    depth: usize,
    cols: usize,
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Zero,
    Current,
    Row(&'a [f32]),
}

/// Element `(i, k)` is at `i · row_step + k · depth_step` within its group of rows.
#[derive(Clone, Copy)]
struct Left<'a> {
    values: &'a [f32],
    row_step: usize,
    depth_step: usize,
    /// From one group of [`tile::ROWS`] rows to the next, if they are stored apart.
    group_step: Option<usize>,
}

/// The output, which tasks write in disjoint rectangles.
#[derive(Clone, Copy)]
struct Out {
    first: *mut f32,
    stride: usize,
}

// SAFETY: no two tasks touch the same element, and the borrow behind the pointer outlives them.
unsafe impl Sync for Out {}

struct Task<'a> {
    out: Out,
    left: Left<'a>,
    right: &'a Packed,
    start: Start<'a>,
    rows: Range<usize>,
    panels: Range<usize>,
}

pub(super) fn matmul(cpu: &Cpu, mut out: GridMut, left: Grid, right: Grid, start: Start) {
    let ((rows, depth), (right_depth, cols)) = (left.shape(), right.shape());
    assert!(depth == right_depth && depth > 0 && (rows, cols) == (out.rows, out.cols));
    for ks in chunks(0..depth, DEPTH) {
        let part = left.part(0..rows, ks.clone());
        let regrouped = left
            .transposed
            .then(|| panels::pack(cpu, part.t(), tile::ROWS));
        let left = match &regrouped {
            Some(groups) => Left {
                values: groups.values(),
                row_step: 1,
                depth_step: tile::ROWS,
                group_step: Some(tile::ROWS * ks.len()),
            },
            None => Left::plain(part),
        };
        for js in chunks(0..cols, CHUNK_COLS) {
            let start = match start {
                _ if ks.start > 0 => Start::Current,
                Start::Row(row) => Start::Row(&row[js.clone()]),
                other => other,
            };
            let right = pack(cpu, right.part(ks.clone(), js.clone()));
            multiply(cpu, out.cols(js), left, &right, start);
        }
    }
}

pub(super) fn matmul_packed(cpu: &Cpu, out: GridMut, left: Grid, right: &Packed, start: Start) {
    assert!(!left.transposed && (left.rows, left.cols) == (out.rows, right.depth));
    multiply(cpu, out, Left::plain(left), right, start);
}

pub(super) fn pack(cpu: &Cpu, right: Grid) -> Packed {
    let (depth, cols) = right.shape();
    let width = cpu.vectors.panel_width();
    Packed {
        panels: panels::pack(cpu, right, width),
        width,
        depth,
        cols,
    }
}

fn multiply(cpu: &Cpu, out: GridMut, left: Left, right: &Packed, start: Start) {
    assert!(out.cols == right.cols && right.width == cpu.vectors.panel_width());
    // The tasks write through a raw pointer, so rows must neither overlap nor pass the slice's end.
    assert!(out.stride >= out.cols, "the output's rows overlap");
    let extent = |last: usize| last.checked_mul(out.stride)?.checked_add(out.cols);
    let extent = out.rows.checked_sub(1).map_or(Some(0), extent);
    assert!(
        extent.is_some_and(|extent| extent <= out.values.len()),
        "the output's rows pass its end"
    );
    let panels = right.cols.div_ceil(right.width);
    let wanted = (out.rows * right.cols * right.depth / WORTH_SHARING)
        .clamp(1, 4 * rayon::current_num_threads());
    let row_tasks = out.rows.div_ceil(TASK_ROWS).max(1);
    let task_rows = out.rows.div_ceil(row_tasks).next_multiple_of(tile::ROWS);
    let col_tasks = wanted.div_ceil(row_tasks).min(panels);
    let (rows, target) = (
        out.rows,
        &Out {
            first: out.values.as_mut_ptr(),
            stride: out.stride,
        },
    );
    let run = |task: usize| {
        let (row, col) = (task / col_tasks, task % col_tasks);
        cpu.vectors.dispatch(Task {
            out: *target,
            left,
            right,
            start,
            rows: rows.min(row * task_rows)..rows.min((row + 1) * task_rows),
            panels: col * panels / col_tasks..(col + 1) * panels / col_tasks,
        });
    };
    match row_tasks * col_tasks {
        1 => run(0),
        tasks => (0..tasks).into_par_iter().for_each(run),
    }
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self {
            out, left, right, ..
        } = self;
        let width = tile::width::<S>();
        let passes = right.depth.div_ceil(DEPTH);
        for ks in chunks(0..right.depth, right.depth.div_ceil(passes)) {
            for block in chunks(self.panels.clone(), BLOCK / (ks.len() * width)) {
                let mut row = self.rows.start;
                // The first four groups of rows fetch the next block, a quarter each.
                let mut coming = right.lines(block.end, ks.start, width);
                while row < self.rows.end {
                    let (rows, first) = left.group(row, self.rows.end);
                    for panel in block.clone() {
                        let first_col = panel * width;
                        let cols = width.min(right.cols - first_col);
                        let tile = Tile {
                            out: out.first.wrapping_add(row * out.stride + first_col),
                            out_stride: out.stride,
                            cols,
                            left: &left.values[first + ks.start * left.depth_step..],
                            row_step: left.row_step,
                            depth_step: left.depth_step,
                            panel: &right.lines(panel, ks.start, width)[..ks.len() * width],
                            coming: coming.as_ptr(),
                            start: match self.start {
                                _ if ks.start > 0 => Start::Current,
                                Start::Row(row) => Start::Row(&row[first_col..][..cols]),
                                other => other,
                            },
                        };
                        // SAFETY: these rows and columns are inside the output, and are this
                        // task's own.
                        unsafe { tile.run(simd, rows) };
                        if row < self.rows.start + 4 * tile::ROWS {
                            coming = coming.get(ks.len() * width / 4..).unwrap_or_default();
                        }
                    }
                    row += rows;
                }
            }
        }
    }
}

impl Packed {
    /// From line `k` of a panel to the end of all panels.
    #[inline(always)]
    fn lines(&self, panel: usize, k: usize, width: usize) -> &[f32] {
        let first = (panel * self.depth + k) * width;
        self.panels.values().get(first..).unwrap_or_default()
    }
}

impl<'a> Left<'a> {
    fn plain(grid: Grid<'a>) -> Self {
        Self {
            values: grid.values,
            row_step: grid.stride,
            depth_step: 1,
            group_step: None,
        }
    }

    /// How many rows from `row` make the next tile, and where they start.
    #[inline(always)]
    fn group(&self, row: usize, end: usize) -> (usize, usize) {
        let left = end - row;
        match self.group_step {
            Some(step) => (left.min(tile::ROWS), row / tile::ROWS * step),
            // A tile of one to three rows would wait on its own sums, so the last few are evened.
            None if matches!(left, 7 | 8) => (4, row * self.row_step),
            None if matches!(left, 9 | 10 | 13..=15) => (5, row * self.row_step),
            None => (left.min(tile::ROWS), row * self.row_step),
        }
    }
}

fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range
        .step_by(size)
        .map(move |start| start..end.min(start + size))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::engine::Window;
    use crate::engine::cpu::Vectors;

    /// Small integers, so that every order of summation gives the same float.
    fn values(len: usize, seed: usize) -> Vec<f32> {
        (0..len)
            .map(|index| ((index * 31 + seed) % 7) as f32 - 3.0)
            .collect()
    }

    fn grid(values: &[f32], shape: (usize, usize), transposed: bool) -> Grid<'_> {
        let (rows, cols) = if transposed {
            (shape.1, shape.0)
        } else {
            shape
        };
        let grid = Grid::new(
            values,
            Window {
                offset: 1,
                rows,
                cols,
                stride: cols + 2,
            },
        );
        if transposed { grid.t() } else { grid }
    }

    fn at(grid: Grid, row: usize, col: usize) -> f32 {
        if grid.transposed {
            grid.row(col)[row]
        } else {
            grid.row(row)[col]
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]
        #[test]
        fn equals_the_definition_and_leaves_the_gaps_alone(
            rows in prop_oneof![1..20usize, 90..200usize],
            cols in prop_oneof![4 => 1..140usize, 1 => 1020..1050usize],
            depth in prop_oneof![1..20usize, 500..530usize],
            transposed in any::<(bool, bool)>(),
            mode in 0..3,
        ) {
            let left = values((rows + 3) * (depth + 3), 1);
            let right = values((cols + 3) * (depth + 3), 2);
            let left = grid(&left, (rows, depth), transposed.0);
            let right = grid(&right, (depth, cols), transposed.1);
            let (bias, out) = (values(cols, 3), values(rows * (cols + 1), 4));
            let mut expected = out.clone();
            for row in 0..rows {
                for col in 0..cols {
                    let cell = &mut expected[row * (cols + 1) + col];
                    *cell = [0.0, *cell, bias[col]][mode as usize]
                        + (0..depth).map(|k| at(left, row, k) * at(right, k, col)).sum::<f32>();
                }
            }
            let start = [Start::Zero, Start::Current, Start::Row(&bias)][mode as usize];
            let window = Window { offset: 0, rows, cols, stride: cols + 1 };
            for vectors in Vectors::available() {
                let mut out = out.clone();
                matmul(&Cpu::new(vectors), GridMut::new(&mut out, window), left, right, start);
                prop_assert!(out == expected, "{}", vectors.name());
            }
        }
    }

    fn multiply_into(len: usize, stride: usize) {
        let (operand, mut values) = (values(30, 0), vec![0.0; len]);
        let operand = grid(&operand, (3, 3), false);
        let out = GridMut {
            values: &mut values,
            rows: 3,
            cols: 3,
            stride,
        };
        let cpu = Cpu::new(Vectors::widest());
        matmul_packed(&cpu, out, operand, &pack(&cpu, operand), Start::Zero);
    }

    #[test]
    #[should_panic(expected = "rows overlap")]
    fn an_output_with_overlapping_rows_is_refused() {
        multiply_into(9, 2);
    }

    #[test]
    #[should_panic(expected = "pass its end")]
    fn an_output_that_is_too_short_is_refused() {
        multiply_into(10, 4);
    }
}

//! Runs a product's tiles over the rows of one task and one block of panels.

use pulp::{Simd, WithSimd};

use super::Cpu;
use super::grid::Grid;
use super::tile::{self, F32, MulAdd, Start, Tile};

/// More rows than this come from memory, so each group is fetched while the one before it runs.
const CACHED_ROWS: usize = 128;

/// All of a task's rows times a block of panels, which stays in the second-level cache.
pub(super) struct Sweep<'a> {
    /// Starts at the rectangle's corner, as `start` does.
    pub out: Out,
    pub rows: usize,
    pub cols: usize,
    pub depth: usize,
    pub left: Left<'a>,
    /// From the block's first line to the end of all panels.
    pub panels: &'a [f32],
    pub panel_step: usize,
    pub start: Start<'a>,
}

/// Element `(i, k)` is at `i · row_step + k · depth_step` within its group of rows.
#[derive(Clone, Copy)]
pub(super) struct Left<'a> {
    values: &'a [f32],
    row_step: usize,
    depth_step: usize,
    /// From one group of [`tile::ROWS`] rows to the next, if they are stored apart.
    group_step: Option<usize>,
}

/// The output, which tasks write in disjoint rectangles.
#[derive(Clone, Copy)]
pub(super) struct Out {
    pub first: *mut f32,
    pub stride: usize,
}

// SAFETY: no two tasks touch the same element, and the borrow behind the pointer outlives them.
unsafe impl Send for Out {}

impl Sweep<'_> {
    /// # Safety
    /// The rectangle at `out` must be valid for writing, and the caller's alone.
    pub unsafe fn run(self, cpu: &Cpu) {
        match cpu.bf16 {
            // SAFETY: passed on from the caller, and `bf16` is proof of its instructions.
            Some(bf16) => unsafe { bf16.sweep(self) },
            None => cpu.vectors.dispatch(Owned(self)),
        }
    }

    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    pub unsafe fn run_tiles<S: Simd>(self, unit: impl MulAdd<Simd = S>) {
        let (out, left, width) = (self.out, self.left, tile::width::<S>());
        let (panels, panel_len) = (self.cols.div_ceil(width), self.depth * width);
        // The first four groups of rows fetch the next block, a quarter each.
        let mut coming = self
            .panels
            .get(panels * self.panel_step..)
            .unwrap_or_default();
        let mut row = 0;
        while row < self.rows {
            let (rows, first) = left.group(row, self.rows);
            for panel in 0..panels {
                let first_col = panel * width;
                let cols = width.min(self.cols - first_col);
                if self.rows > CACHED_ROWS {
                    left.fetch(row + rows, self.depth, panel, panels);
                }
                let is_fetching = row < 4 * tile::ROWS && !coming.is_empty();
                let tile = Tile {
                    out: out.first.wrapping_add(row * out.stride + first_col),
                    out_stride: out.stride,
                    cols,
                    left: &left.values[first..],
                    row_step: left.row_step,
                    depth_step: left.depth_step,
                    panel: &self.panels[panel * self.panel_step..][..panel_len],
                    coming: is_fetching.then_some(coming.as_ptr()),
                    start: self.start.cols(first_col..first_col + cols),
                };
                // SAFETY: the tile lies in the sweep's rectangle.
                unsafe { tile.run(unit, rows) };
                coming = coming.get(panel_len / 4..).unwrap_or_default();
            }
            row += rows;
        }
    }
}

/// A sweep whose caller has vouched for its output.
struct Owned<'a>(Sweep<'a>);

impl WithSimd for Owned<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // SAFETY: only `Sweep::run` makes one.
        unsafe { self.0.run_tiles(F32(simd)) }
    }
}

impl<'a> Left<'a> {
    pub fn plain(grid: Grid<'a>) -> Self {
        Self {
            values: grid.values,
            row_step: grid.stride,
            depth_step: 1,
            group_step: None,
        }
    }

    pub fn grouped(values: &'a [f32], depth: usize) -> Self {
        Self {
            values,
            row_step: 1,
            depth_step: tile::ROWS,
            group_step: Some(tile::ROWS * depth),
        }
    }

    /// Prefetches one of `shares` shares of the group of rows that starts at `row`.
    #[inline(always)]
    fn fetch(&self, row: usize, depth: usize, share: usize, shares: usize) {
        let (first, step) = match self.group_step {
            Some(step) => (row / tile::ROWS * step, depth),
            None => (row * self.row_step, self.row_step),
        };
        for line in (share..tile::ROWS).step_by(shares) {
            tile::prefetch(
                self.values.as_ptr().wrapping_add(first + line * step),
                depth,
            );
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

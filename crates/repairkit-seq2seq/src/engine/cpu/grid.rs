//! Matrices as plain slices, and the loop that runs a row kernel over them.

use std::ops::Range;

use super::Cpu;
use crate::engine::{View, ViewMut, Window};

/// Handing work to another thread pays from about this many simple operations.
pub(super) const WORTH_SHARING: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Grid<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub cols: usize,
    pub stride: usize,
    /// A product reads this grid as its transpose.
    pub transposed: bool,
}

pub(super) struct GridMut<'a> {
    pub values: &'a mut [f32],
    pub rows: usize,
    pub cols: usize,
    pub stride: usize,
}

impl Cpu {
    /// Calls `kernel` with each row number and that row of every grid, across threads. Mark it
    /// `#[inline(always)]`, so that it is vectorised. `row_cost` counts simple operations.
    pub(super) fn each_row<const N: usize>(
        &self,
        grids: [GridMut; N],
        row_cost: usize,
        kernel: impl Fn(usize, [&mut [f32]; N]) + Sync,
    ) {
        let rows = grids[0].rows;
        let shares = if self.is_alone {
            1
        } else {
            4 * rayon::current_num_threads()
        };
        let least = (WORTH_SHARING / row_cost.max(1)).max(rows / shares).max(1);
        self.split_rows(grids, 0, least, &kernel);
    }

    fn split_rows<const N: usize>(
        &self,
        mut grids: [GridMut; N],
        first: usize,
        least: usize,
        kernel: &(impl Fn(usize, [&mut [f32]; N]) + Sync),
    ) {
        let rows = grids[0].rows;
        if rows < 2 * least {
            return self.vectors.run(
                #[inline(always)]
                || {
                    for row in 0..rows {
                        (*kernel)(first + row, grids.each_mut().map(|grid| grid.row(row)));
                    }
                },
            );
        }
        let top = grids.each_mut().map(|grid| grid.take_rows(rows / 2));
        rayon::join(
            || self.split_rows(top, first, least, kernel),
            || self.split_rows(grids, first + rows / 2, least, kernel),
        );
    }
}

impl<'a> Grid<'a> {
    pub fn new(values: &'a [f32], window: Window) -> Self {
        let Window {
            rows, cols, stride, ..
        } = window;
        Self {
            values: &values[window.extent()],
            rows,
            cols,
            stride,
            transposed: false,
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.cols]
    }

    pub fn t(self) -> Self {
        Self {
            transposed: !self.transposed,
            ..self
        }
    }

    /// Rows and columns as a product sees them.
    pub fn shape(self) -> (usize, usize) {
        if self.transposed {
            (self.cols, self.rows)
        } else {
            (self.rows, self.cols)
        }
    }

    /// A part of the grid, in the coordinates of [`Self::shape`].
    pub fn part(self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let (rows, cols) = if self.transposed {
            (cols, rows)
        } else {
            (rows, cols)
        };
        let whole = Window {
            offset: 0,
            rows: self.rows,
            cols: self.cols,
            stride: self.stride,
        };
        Self {
            transposed: self.transposed,
            ..Self::new(self.values, whole.rows(rows).cols(cols))
        }
    }
}

impl<'a> GridMut<'a> {
    pub fn new(values: &'a mut [f32], window: Window) -> Self {
        let Window {
            rows, cols, stride, ..
        } = window;
        Self {
            values: &mut values[window.extent()],
            rows,
            cols,
            stride,
        }
    }

    #[inline(always)]
    pub fn row(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.stride..][..self.cols]
    }

    pub fn cols(&mut self, cols: Range<usize>) -> GridMut<'_> {
        let whole = Window {
            offset: 0,
            rows: self.rows,
            cols: self.cols,
            stride: self.stride,
        };
        GridMut::new(self.values, whole.cols(cols))
    }

    pub fn shared(&self) -> Grid<'_> {
        let Self {
            rows, cols, stride, ..
        } = *self;
        Grid {
            values: self.values,
            rows,
            cols,
            stride,
            transposed: false,
        }
    }

    /// Splits off the first `rows` rows.
    pub fn take_rows(&mut self, rows: usize) -> Self {
        let values = std::mem::take(&mut self.values);
        let (top, rest) = values.split_at_mut((rows * self.stride).min(values.len()));
        self.values = rest;
        self.rows -= rows;
        Self {
            values: top,
            rows,
            cols: self.cols,
            stride: self.stride,
        }
    }
}

impl<'a> From<View<'a, Cpu>> for Grid<'a> {
    fn from(view: View<'a, Cpu>) -> Self {
        Self {
            transposed: view.transposed,
            ..Self::new(view.buffer.storage(), view.window)
        }
    }
}

impl<'a> From<ViewMut<'a, Cpu>> for GridMut<'a> {
    fn from(view: ViewMut<'a, Cpu>) -> Self {
        Self::new(view.buffer.storage_mut(), view.window)
    }
}

//! Row-major matrices in a backend's flat tensors, and borrowed windows on them.

use std::ops::Range;

use burn::backend::tensor::FloatTensor;

use super::Engine;

pub(crate) type Buffer<E> = FloatTensor<<E as Engine>::Backend>;

/// Where a matrix lies in a flat buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub offset: usize,
    pub rows: usize,
    pub cols: usize,
    pub stride: usize,
}

#[derive(Clone)]
pub(crate) struct Matrix<E: Engine> {
    pub buffer: Buffer<E>,
    pub window: Window,
}

#[derive(Clone)]
pub(crate) struct View<'a, E: Engine> {
    pub buffer: &'a Buffer<E>,
    pub window: Window,
    /// Only products read this.
    pub transposed: bool,
}

impl<E: Engine> Copy for View<'_, E> {}

pub(crate) struct ViewMut<'a, E: Engine> {
    pub buffer: &'a mut Buffer<E>,
    pub window: Window,
}

impl Window {
    pub fn dense(offset: usize, rows: usize, cols: usize) -> Self {
        Self {
            offset,
            rows,
            cols,
            stride: cols,
        }
    }

    pub fn rows(self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows);
        Self {
            offset: self.offset + rows.start * self.stride,
            rows: rows.len(),
            ..self
        }
    }

    pub fn cols(self, cols: Range<usize>) -> Self {
        assert!(cols.end <= self.cols);
        Self {
            offset: self.offset + cols.start,
            cols: cols.len(),
            ..self
        }
    }

    /// The elements from the first to the last, with any gaps between rows.
    pub fn extent(self) -> Range<usize> {
        match self.rows {
            0 => 0..0,
            rows => self.offset..self.offset + (rows - 1) * self.stride + self.cols,
        }
    }
}

impl<E: Engine> Matrix<E> {
    pub fn new(buffer: Buffer<E>, rows: usize, cols: usize) -> Self {
        Self {
            buffer,
            window: Window::dense(0, rows, cols),
        }
    }

    pub fn at(&self, window: Window) -> View<'_, E> {
        View {
            buffer: &self.buffer,
            window,
            transposed: false,
        }
    }

    pub fn at_mut(&mut self, window: Window) -> ViewMut<'_, E> {
        ViewMut {
            buffer: &mut self.buffer,
            window,
        }
    }

    pub fn view(&self) -> View<'_, E> {
        self.at(self.window)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, E> {
        self.at_mut(self.window)
    }

    pub fn rows(&self, rows: &Range<usize>) -> View<'_, E> {
        self.at(self.window.rows(rows.clone()))
    }

    pub fn rows_mut(&mut self, rows: &Range<usize>) -> ViewMut<'_, E> {
        self.at_mut(self.window.rows(rows.clone()))
    }
}

impl<E: Engine> View<'_, E> {
    pub fn cols(self, cols: Range<usize>) -> Self {
        Self {
            window: self.window.cols(cols),
            ..self
        }
    }

    pub fn t(self) -> Self {
        Self {
            transposed: !self.transposed,
            ..self
        }
    }

    /// Rows and columns as a product sees them.
    pub fn shape(self) -> (usize, usize) {
        let Window { rows, cols, .. } = self.window;
        if self.transposed {
            (cols, rows)
        } else {
            (rows, cols)
        }
    }
}

impl<E: Engine> ViewMut<'_, E> {
    pub fn cols(self, cols: Range<usize>) -> Self {
        Self {
            window: self.window.cols(cols),
            ..self
        }
    }
}

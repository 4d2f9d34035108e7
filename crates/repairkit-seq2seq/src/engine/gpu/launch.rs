//! Sizing launches, and passing buffers to kernels.

use cubecl::prelude::*;

use super::Gpu;
use super::attention::MemoryLaunch;
use super::grid::{GridLaunch, UNITS};
use super::output::CopiedLaunch;
use crate::engine::{Copying, Engine, Memory, Span, View, ViewMut, Window};

/// The most cubes along one axis of a launch.
pub(super) const MAX_CUBES: usize = 65_535;

impl Gpu {
    pub(super) fn spans(&self, spans: &[Span]) -> BufferArg {
        let numbers = spans.iter().flat_map(|span| [span.start, span.len]);
        self.numbers(&numbers.collect::<Vec<_>>())
    }

    pub(super) fn memory(&self, memory: &Memory<Self>) -> MemoryLaunch {
        MemoryLaunch::new(
            memory.states.arg(),
            self.spans(memory.spans),
            memory.scale.arg(),
            memory.states.window.cols,
        )
    }

    /// Without copying, the kernel gets buffers that it does not read.
    pub(super) fn copying(&self, copying: Option<Copying<Self>>) -> (GridLaunch, CopiedLaunch) {
        let (weights, spans, tokens) = match copying {
            Some(copying) => (copying.weights.arg(), copying.spans, copying.tokens),
            None => (self.matrix(1, 1).view().arg(), &[][..], &[][..]),
        };
        (
            weights,
            CopiedLaunch::new(self.spans(spans), self.numbers(tokens)),
        )
    }
}

/// At least `count` cubes. Past one axis's limit they form a rectangle, which may hold a few more,
/// so every kernel checks its position.
pub(super) fn cubes(count: usize) -> CubeCount {
    let lines = count.div_ceil(MAX_CUBES).max(1);
    CubeCount::Static(count.div_ceil(lines) as u32, lines as u32, 1)
}

/// Enough cubes for a unit for each of `len` elements.
pub(super) fn units(len: usize) -> CubeCount {
    cubes(len.div_ceil(UNITS))
}

/// How many elements, and how many to a row.
pub(super) fn elements(window: Window) -> (usize, usize) {
    (window.rows * window.cols, window.cols)
}

impl View<'_, Gpu> {
    pub(super) fn arg(self) -> GridLaunch {
        let Window { offset, stride, .. } = self.window;
        // The kernels that are launched without bounds checks rely on this.
        assert!(self.window.extent().end <= self.buffer.meta.num_elements());
        let (row_step, col_step) = if self.transposed {
            (1, stride)
        } else {
            (stride, 1)
        };
        GridLaunch::new(
            self.buffer.clone().into_buffer_arg(),
            offset,
            row_step,
            col_step,
        )
    }
}

impl ViewMut<'_, Gpu> {
    pub(super) fn arg(&self) -> GridLaunch {
        View::<Gpu> {
            buffer: self.buffer,
            window: self.window,
            transposed: false,
        }
        .arg()
    }
}

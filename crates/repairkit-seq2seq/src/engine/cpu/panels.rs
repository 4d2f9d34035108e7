//! Copies a product's operand into narrow panels, which the innermost loop reads in order.

use super::grid::{Grid, GridMut};
use super::pool::Block;
use super::{Cpu, tile};
use crate::engine::Window;

/// `[depth, cols]` as panels of `[depth, width]`, the last one filled up with zeros.
pub(super) fn pack(cpu: &Cpu, source: Grid, width: usize) -> Block {
    let (depth, cols) = source.shape();
    let window = Window::dense(0, cols.div_ceil(width), depth * width);
    let mut block = cpu.pool.block(window.rows * window.cols);
    cpu.each_row(
        [GridMut::new(block.values_mut(), window)],
        2 * window.cols,
        #[inline(always)]
        |index, [panel]| {
            let part = source.part(0..depth, index * width..cols.min((index + 1) * width));
            // The common widths are constants, so that the copies unroll.
            match (width, part.shape().1) {
                (64, 64) => fill_whole::<64>(panel, part),
                (16, 16) => fill_whole::<16>(panel, part),
                (tile::ROWS, tile::ROWS) => fill_whole::<{ tile::ROWS }>(panel, part),
                _ => fill_any(panel, part, width),
            }
        },
    );
    block
}

#[inline(always)]
fn fill_whole<const WIDTH: usize>(panel: &mut [f32], part: Grid) {
    let (lines, _) = panel.as_chunks_mut::<WIDTH>();
    let depth = lines.len();
    if part.transposed {
        return transpose(lines, std::array::from_fn(|col| &part.row(col)[..depth]));
    }
    for (k, line) in lines.iter_mut().enumerate() {
        *line = part.row(k).as_chunks().0[0];
    }
}

/// Four by four, which the compiler turns into shuffles.
#[inline(always)]
fn transpose<const WIDTH: usize>(lines: &mut [[f32; WIDTH]], columns: [&[f32]; WIDTH]) {
    let (blocks, rest) = lines.as_chunks_mut::<4>();
    for (block, lines) in blocks.iter_mut().enumerate() {
        for first in (0..WIDTH).step_by(4) {
            let cols = 4.min(WIDTH - first);
            let mut square = [[0.0; 4]; 4];
            for col in 0..cols {
                square[col].copy_from_slice(&columns[first + col][4 * block..][..4]);
            }
            for (k, line) in lines.iter_mut().enumerate() {
                for col in 0..cols {
                    line[first + col] = square[col][k];
                }
            }
        }
    }
    for (line, k) in rest.iter_mut().zip(4 * blocks.len()..) {
        *line = columns.map(|column| column[k]);
    }
}

fn fill_any(panel: &mut [f32], part: Grid, width: usize) {
    panel.fill(0.0);
    let (row_step, col_step) = if part.transposed {
        (1, width)
    } else {
        (width, 1)
    };
    for row in 0..part.rows {
        for (col, &value) in part.row(row).iter().enumerate() {
            panel[row * row_step + col * col_step] = value;
        }
    }
}

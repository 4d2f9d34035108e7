//! Copies a product's operand into narrow panels, which the innermost loop reads in order.

use super::grid::Grid;
use super::{Vectors, tile};

/// Lines that are filled in every panel before the next ones are. Whichever way the operand is
/// stored, that reads it in a few runs of whole cache lines.
const PLAIN_LINES: usize = 8;
const TRANSPOSED_LINES: usize = 64;

/// Writes `[depth, cols]` as panels of `[depth, width]`, the last one filled up with zeros.
pub(super) fn pack(vectors: Vectors, panels: &mut [f32], source: Grid, width: usize) {
    vectors.run(
        #[inline(always)]
        // The widths are constants, so that the copies unroll.
        || match width {
            64 => fill::<64>(panels, source),
            16 => fill::<16>(panels, source),
            tile::ROWS => fill::<{ tile::ROWS }>(panels, source),
            2 => fill::<2>(panels, source),
            _ => unreachable!("no tile is {width} wide"),
        },
    );
}

#[inline(always)]
fn fill<const WIDTH: usize>(panels: &mut [f32], source: Grid) {
    let (depth, cols) = source.shape();
    let lines = &mut panels.as_chunks_mut::<WIDTH>().0[..cols.div_ceil(WIDTH) * depth];
    if !cols.is_multiple_of(WIDTH) {
        lines[cols / WIDTH * depth..].fill([0.0; WIDTH]);
    }
    if source.transposed {
        for (panel, first) in lines.chunks_mut(depth).zip((0..).step_by(WIDTH)) {
            for (lines, k) in panel
                .chunks_mut(TRANSPOSED_LINES)
                .zip((0..).step_by(TRANSPOSED_LINES))
            {
                transpose(
                    lines,
                    source.part(k..k + lines.len(), first..cols.min(first + WIDTH)),
                );
            }
        }
        return;
    }
    let (blocks, whole) = (depth / PLAIN_LINES, cols / WIDTH);
    for first in (0..blocks).map(|block| block * PLAIN_LINES) {
        let mut rows: [&[[f32; WIDTH]]; PLAIN_LINES] = [&[]; PLAIN_LINES];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = &source.row(first + k).as_chunks().0[..whole];
        }
        for panel in 0..whole {
            let lines = &mut lines[panel * depth + first..][..PLAIN_LINES];
            for k in 0..PLAIN_LINES {
                lines[k] = rows[k][panel];
            }
        }
    }
    for k in 0..depth {
        let (row, rest) = source.row(k).as_chunks();
        if k >= blocks * PLAIN_LINES {
            for (panel, line) in row.iter().enumerate() {
                lines[panel * depth + k] = *line;
            }
        }
        if !rest.is_empty() {
            lines[whole * depth + k][..rest.len()].copy_from_slice(rest);
        }
    }
}

/// Each row of `columns` becomes a column, four by four.
#[inline(always)]
fn transpose<const WIDTH: usize>(lines: &mut [[f32; WIDTH]], columns: Grid) {
    let (squares, whole) = (lines.len() / 4, columns.rows / 4 * 4);
    for first in (0..whole).step_by(4) {
        let four = |col: usize| &columns.row(first + col).as_chunks::<4>().0[..squares];
        let (a, b, c, d) = (four(0), four(1), four(2), four(3));
        for (square, lines) in lines.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let turned = transposed([a[square], b[square], c[square], d[square]]);
            for k in 0..4 {
                lines[k][first..first + 4].copy_from_slice(&turned[k]);
            }
        }
    }
    for col in 0..columns.rows {
        let done = if col < whole { 4 * squares } else { 0 };
        for (line, &value) in lines.iter_mut().zip(columns.row(col)).skip(done) {
            line[col] = value;
        }
    }
}

/// Left to itself, the compiler moves the values one at a time.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn transposed(square: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    let [mut a, mut b, mut c, mut d] = bytemuck::cast(square);
    // SAFETY: every x86-64 processor has these shuffles.
    unsafe { std::arch::x86_64::_MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
    bytemuck::cast([a, b, c, d])
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn transposed([a, b, c, d]: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    std::array::from_fn(|k| [a[k], b[k], c[k], d[k]])
}

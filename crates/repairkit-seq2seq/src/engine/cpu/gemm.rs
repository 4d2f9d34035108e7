//! Matrix products whose right-hand side can be packed once and used at every time step.
//!
//! A general library repacks the weights on each call, and with 16 to 64 rows on the left that
//! takes as long as the arithmetic. Each sum runs in a fixed order, whatever the thread count.

use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::grid::{Grid, GridMut};
use super::pool::Block;
use super::sweep::{Left, Out, Sweep};
use super::tile::{self, Start};
use super::{Cpu, panels};

/// The depth of one pass: a tile's rows, this deep, stay in the first-level cache.
const DEPTH: usize = 512;
/// The floats of a block of panels, which stays in the second-level cache while the rows pass by.
static BLOCK: LazyLock<usize> = LazyLock::new(|| {
    #[cfg(target_arch = "x86_64")]
    let cache_kib = std::arch::x86_64::__cpuid(0x8000_0006).ecx as usize >> 16;
    #[cfg(not(target_arch = "x86_64"))]
    let cache_kib: usize = 512;
    (cache_kib / 2).clamp(128, 256) * 1024 / size_of::<f32>()
});
/// Multiply-adds from which another thread helps.
const WORTH_SHARING: usize = 1 << 19;
/// From this many rows or columns, a task's own packing is a small share of its work.
const LONG_SIDE: usize = 384;

/// A `[depth, cols]` matrix as panels of a tile's width, each stored row after row.
pub(crate) struct Packed {
    panels: Block,
    width: usize,
    depth: usize,
    cols: usize,
    per_float: usize,
}

#[derive(Clone, Copy)]
enum Right<'a> {
    Packed(&'a Packed),
    /// Each task packs its own columns just before it uses them, while they are in its cache.
    Plain(Grid<'a>),
}

/// A rectangle of the product. Its columns start on a panel.
#[derive(Clone)]
struct Task<'a> {
    cpu: &'a Cpu,
    out: Out,
    left: Grid<'a>,
    right: Right<'a>,
    start: Start<'a>,
    rows: Range<usize>,
    cols: Range<usize>,
}

pub(super) fn matmul(cpu: &Cpu, out: GridMut, left: Grid, right: Grid, start: Start) {
    multiply(cpu, out, left, Right::Plain(right), start);
}

pub(super) fn matmul_packed(cpu: &Cpu, out: GridMut, left: Grid, right: &Packed, start: Start) {
    assert!(right.width == cpu.vectors.panel_width() && right.per_float == cpu.per_float());
    multiply(cpu, out, left, Right::Packed(right), start);
}

pub(super) fn pack(cpu: &Cpu, right: Grid) -> Packed {
    let ((depth, cols), width) = (right.shape(), cpu.vectors.panel_width());
    let lines = depth.div_ceil(cpu.per_float());
    let mut panels = cpu.pool.block(cols.next_multiple_of(width) * lines);
    let share = cols.div_ceil(2 * rayon::current_num_threads());
    let share = share
        .max(WORTH_SHARING / 16 / depth)
        .next_multiple_of(width);
    let shares = panels.values_mut().par_chunks_mut(share * lines);
    shares.enumerate().for_each(|(index, panels)| {
        let part = right.part(0..depth, index * share..cols.min((index + 1) * share));
        panels::pack(cpu.vectors, panels, cpu.operand(&mut None, part), width);
    });
    Packed {
        panels,
        width,
        depth,
        cols,
        per_float: cpu.per_float(),
    }
}

impl Cpu {
    /// How many values of an operand's depth a float holds.
    fn per_float(&self) -> usize {
        1 + usize::from(self.bf16.is_some())
    }

    /// `[depth, cols]` as the tiles read it. `room` grows to hold a rounded copy.
    fn operand<'a>(&self, room: &'a mut Option<Block>, grid: Grid<'a>) -> Grid<'a> {
        let Some(bf16) = self.bf16 else { return grid };
        let len = grid.shape().0.div_ceil(2) * grid.shape().1;
        room.take_if(|block| block.values().len() < len);
        let room = room.get_or_insert_with(|| self.pool.block(len));
        bf16.pairs(room.values_mut(), grid)
    }
}

fn multiply(cpu: &Cpu, out: GridMut, left: Grid, right: Right, start: Start) {
    let (rows, depth) = left.shape();
    let right_shape = match right {
        Right::Packed(packed) => (packed.depth, packed.cols),
        Right::Plain(grid) => grid.shape(),
    };
    assert!(depth > 0 && rows == out.rows && right_shape == (depth, out.cols));
    // The tasks write through a raw pointer, so rows must neither overlap nor pass the slice's end.
    assert!(out.stride >= out.cols, "the output's rows overlap");
    let Some(last) = rows.checked_sub(1) else {
        return;
    };
    let extent = last
        .checked_mul(out.stride)
        .and_then(|end| end.checked_add(out.cols));
    assert!(
        extent.is_some_and(|extent| extent <= out.values.len()),
        "the output's rows pass its end"
    );
    let task = Task {
        cpu,
        out: Out {
            first: out.values.as_mut_ptr(),
            stride: out.stride,
        },
        left,
        right,
        start,
        rows: 0..rows,
        cols: 0..out.cols,
    };
    task.share(1);
}

impl Task<'_> {
    /// `tasks` is how many of this size the product has.
    fn share(self, tasks: usize) {
        match self.halves(tasks) {
            Some([first, second]) => {
                rayon::join(
                    move || first.share(2 * tasks),
                    move || second.share(2 * tasks),
                );
            }
            None => self.run(),
        }
    }

    /// Both halves read, and may pack, the operand that is not cut. Once every thread has a task,
    /// further ones only even out the load, so they are made only where that costs little.
    fn halves(&self, tasks: usize) -> Option<[Self; 2]> {
        let rows = self.rows.len();
        let cols = self.cols.len();
        let threads = rayon::current_num_threads();
        let is_small = rows * cols * self.left.shape().1 < 2 * WORTH_SHARING;
        if self.cpu.is_alone || tasks >= 4 * threads || is_small {
            return None;
        }
        let width = self.cpu.vectors.panel_width();
        let cuts_cols = cols >= 2 * width && cols * if self.left.transposed { 1 } else { 4 } > rows;
        let (side, unit, is_packed_twice) = match cuts_cols {
            true => (&self.cols, width, self.left.transposed),
            false => (
                &self.rows,
                tile::ROWS,
                matches!(self.right, Right::Plain(_)),
            ),
        };
        let is_costly = is_packed_twice && side.len() < 2 * LONG_SIDE;
        if side.len() < 2 * unit || is_costly && tasks >= threads {
            return None;
        }
        let middle = side.start + (side.len() + unit) / (2 * unit) * unit;
        Some(
            [side.start..middle, middle..side.end].map(|half| match cuts_cols {
                true => Self {
                    cols: half,
                    ..self.clone()
                },
                false => Self {
                    rows: half,
                    ..self.clone()
                },
            }),
        )
    }

    fn run(self) {
        let Self { cpu, rows, .. } = &self;
        let (depth, per_float) = (self.left.shape().1, cpu.per_float());
        let (lines, width) = (depth.div_ceil(per_float), cpu.vectors.panel_width());
        let pass = lines.div_ceil(lines.div_ceil(DEPTH));
        let block_cols = (*BLOCK / (pass * width)).max(1) * width;
        let block_cols = block_cols.min(self.cols.len().max(1).next_multiple_of(width));
        let (mut own_left, mut own_right) = (None, None);
        let (mut rounded_left, mut rounded_right) = (None, None);
        for ks in chunks(0..lines, pass) {
            let deep = ks.start * per_float..depth.min(ks.end * per_float);
            let part = self.left.part(rows.clone(), deep.clone());
            let part = cpu.operand(&mut rounded_left, part.t()).t();
            let left = if part.transposed {
                let len = rows.len().next_multiple_of(tile::ROWS) * pass;
                let groups = own_left.get_or_insert_with(|| cpu.pool.block(len));
                panels::pack(cpu.vectors, groups.values_mut(), part.t(), tile::ROWS);
                Left::grouped(groups.values(), ks.len())
            } else {
                Left::plain(part)
            };
            for cols in chunks(self.cols.clone(), block_cols) {
                let (panels, panel_step) = match self.right {
                    Right::Packed(packed) => {
                        let first = cols.start * lines + ks.start * width;
                        (&packed.panels.values()[first..], lines * width)
                    }
                    Right::Plain(right) => {
                        let block =
                            own_right.get_or_insert_with(|| cpu.pool.block(block_cols * pass));
                        let part = right.part(deep.clone(), cols.clone());
                        let part = cpu.operand(&mut rounded_right, part);
                        panels::pack(cpu.vectors, block.values_mut(), part, width);
                        (block.values(), ks.len() * width)
                    }
                };
                let corner = rows.start * self.out.stride + cols.start;
                let sweep = Sweep {
                    out: Out {
                        first: self.out.first.wrapping_add(corner),
                        ..self.out
                    },
                    rows: rows.len(),
                    cols: cols.len(),
                    depth: ks.len(),
                    left,
                    panels,
                    panel_step,
                    start: match self.start {
                        _ if ks.start > 0 => Start::Current,
                        start => start.cols(cols),
                    },
                };
                // SAFETY: `multiply` has checked the output's extent, and no two tasks overlap.
                unsafe { sweep.run(cpu) };
            }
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
    use crate::engine::cpu::Vectors;
    use crate::engine::{Engine, Window};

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
            depth in prop_oneof![1..20usize, 500..530usize, 1020..1030usize],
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
            let exact = Vectors::available().into_iter().map(Cpu::new);
            for cpu in exact.chain(Cpu::new(Vectors::widest()).with_bf16()) {
                let (mut out, mut packed) = (out.clone(), out.clone());
                matmul(&cpu, GridMut::new(&mut out, window), left, right, start);
                matmul_packed(&cpu, GridMut::new(&mut packed, window), left, &pack(&cpu, right), start);
                prop_assert!(out == expected && packed == expected, "{} {:?}", cpu.vectors.name(), cpu.bf16);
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

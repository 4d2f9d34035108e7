//! The innermost loop of a matrix product: up to six rows by two or four vectors, held in registers.

use std::hint::black_box;
use std::ops::Range;

use pulp::Simd;

use super::math::map_with;

pub(super) const ROWS: usize = 6;
const UNROLL: usize = 4;
/// Four of the widest vectors.
const MAX_COLS: usize = 64;
const LINE_FLOATS: usize = 16;

/// The columns of a tile. Six rows of two vectors, their operands and a broadcast fill AVX2's 16
/// registers. Four vectors do the same for the 32 of AVX-512 and NEON.
#[inline(always)]
pub(super) const fn width<S: Simd>() -> usize {
    S::F32_LANES * if S::REGISTER_COUNT < 32 { 2 } else { 4 }
}

type Vector<M> = <<M as MulAdd>::Simd as Simd>::f32s;

/// The instruction that a product is made of.
pub(super) trait MulAdd: Copy {
    type Simd: Simd;

    fn simd(self) -> Self::Simd;
    fn mul_add(self, a: Vector<Self>, b: Vector<Self>, sum: Vector<Self>) -> Vector<Self>;
}

#[derive(Clone, Copy)]
pub(super) struct F32<S>(pub S);

impl<S: Simd> MulAdd for F32<S> {
    type Simd = S;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, a: S::f32s, b: S::f32s, sum: S::f32s) -> S::f32s {
        self.0.mul_add_e_f32s(a, b, sum)
    }
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(super) enum Start<'a> {
    Zero,
    Current,
    Row(&'a [f32]),
}

pub(super) struct Tile<'a> {
    pub out: *mut f32,
    pub out_stride: usize,
    pub cols: usize,
    pub left: &'a [f32],
    pub row_step: usize,
    /// 1, or [`ROWS`] where the rows are interleaved.
    pub depth_step: usize,
    /// Lines of [`width`] floats.
    pub panel: &'a [f32],
    /// Memory to fetch meanwhile, a quarter of the panel's size.
    pub coming: Option<*const f32>,
    pub start: Start<'a>,
}

impl Start<'_> {
    #[inline(always)]
    pub fn cols(self, cols: Range<usize>) -> Self {
        match self {
            Self::Row(row) => Self::Row(&row[cols]),
            other => other,
        }
    }
}

impl Tile<'_> {
    /// # Safety
    /// `rows` rows of `cols` floats at `out`, `out_stride` apart, must be the caller's alone.
    #[inline(always)]
    pub unsafe fn run<S: Simd>(self, unit: impl MulAdd<Simd = S>, rows: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            if const { width::<S>() == 2 * S::F32_LANES } || self.cols <= 2 * S::F32_LANES {
                self.run_vectors::<S, 2>(unit, rows);
            } else {
                self.run_vectors::<S, 4>(unit, rows);
            }
        }
    }

    #[inline(always)]
    unsafe fn run_vectors<S: Simd, const V: usize>(self, unit: impl MulAdd<Simd = S>, rows: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            match rows {
                1 => self.run_rows::<S, 1, V>(unit),
                2 => self.run_rows::<S, 2, V>(unit),
                3 => self.run_rows::<S, 3, V>(unit),
                4 => self.run_rows::<S, 4, V>(unit),
                5 => self.run_rows::<S, 5, V>(unit),
                _ => self.run_rows::<S, ROWS, V>(unit),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_rows<S: Simd, const N: usize, const V: usize>(self, unit: impl MulAdd<Simd = S>) {
        let simd = unit.simd();
        let sums = match self.depth_step {
            1 => self.sums::<S, N, V, 1>(unit),
            _ => self.sums::<S, N, V, ROWS>(unit),
        };
        let whole = V * S::F32_LANES;
        for (row, mut sums) in sums.into_iter().enumerate() {
            // SAFETY: the caller of `run` owns this row.
            let out = unsafe {
                std::slice::from_raw_parts_mut(self.out.add(row * self.out_stride), self.cols)
            };
            if self.cols == whole {
                let base: [S::f32s; V] = match self.start {
                    Start::Zero => [simd.splat_f32s(0.0); V],
                    Start::Current => read::<S, V>(out),
                    Start::Row(row) => read::<S, V>(row),
                };
                for vector in 0..V {
                    sums[vector] = simd.add_f32s(base[vector], sums[vector]);
                }
                out[..whole].copy_from_slice(bytemuck::cast_slice(&sums));
            } else {
                let mut lanes = [0.0; MAX_COLS];
                lanes[..whole].copy_from_slice(bytemuck::cast_slice(&sums));
                write_part(out, &lanes, self.start);
            }
        }
    }

    /// `STEP` is `depth_step`, as a constant that folds into the addresses.
    #[inline(always)]
    fn sums<S: Simd, const N: usize, const V: usize, const STEP: usize>(
        &self,
        unit: impl MulAdd<Simd = S>,
    ) -> [[S::f32s; V]; N] {
        let width = width::<S>();
        let depth = self.panel.len() / width;
        assert!((N - 1) * self.row_step + (depth - 1) * STEP < self.left.len());
        // Left to itself, the compiler derives each row's address from the last, a chain of
        // additions that is slower than the arithmetic.
        let rows: [*const f32; N] = black_box(std::array::from_fn(|row| {
            self.left[row * self.row_step..].as_ptr()
        }));
        let mut sums = [[unit.simd().splat_f32s(0.0); V]; N];
        let mut k = 0;
        let mut unrolled = self.panel.chunks_exact(UNROLL * width);
        for row in 0..N {
            prefetch(self.out.wrapping_add(row * self.out_stride), width);
        }
        for lines in &mut unrolled {
            if let Some(coming) = self.coming {
                prefetch(coming.wrapping_add(k * width / UNROLL), width);
            }
            for line in 0..UNROLL {
                // SAFETY: `k` is below `depth`, and the furthest element was checked above.
                unsafe { add_line(unit, &mut sums, &rows, k * STEP, &lines[line * width..]) };
                k += 1;
            }
        }
        for line in unrolled.remainder().chunks_exact(width) {
            // SAFETY: as above.
            unsafe { add_line(unit, &mut sums, &rows, k * STEP, line) };
            k += 1;
        }
        sums
    }
}

/// # Safety
/// Each of `rows` must be readable at `offset`.
#[inline(always)]
unsafe fn add_line<S: Simd, const N: usize, const V: usize>(
    unit: impl MulAdd<Simd = S>,
    sums: &mut [[S::f32s; V]; N],
    rows: &[*const f32; N],
    offset: usize,
    line: &[f32],
) {
    let line = read::<S, V>(line);
    for row in 0..N {
        // SAFETY: passed on from the caller.
        let factor = unit.simd().splat_f32s(unsafe { *rows[row].add(offset) });
        for vector in 0..V {
            sums[row][vector] = unit.mul_add(factor, line[vector], sums[row][vector]);
        }
    }
}

#[inline(always)]
pub(super) fn prefetch(address: *const f32, floats: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..floats.div_ceil(LINE_FLOATS) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.wrapping_add(line * LINE_FLOATS).cast()) };
    }
    let _ = (address, floats, LINE_FLOATS);
}

#[inline(always)]
fn read<S: Simd, const V: usize>(values: &[f32]) -> [S::f32s; V] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..V * S::F32_LANES]))
}

#[inline(never)]
fn write_part(out: &mut [f32], sums: &[f32], start: Start) {
    let sums = &sums[..out.len()];
    match start {
        Start::Zero => out.copy_from_slice(sums),
        Start::Current => map_with(out, sums, |out, sum| out + sum),
        Start::Row(row) => {
            out.copy_from_slice(row);
            map_with(out, sums, |out, sum| out + sum);
        }
    }
}

//! The innermost loop of a matrix product: up to six rows by two vectors, held in registers.

use std::hint::black_box;

use pulp::Simd;

use super::gemm::Start;

/// Twelve sums, two operands and a broadcast fill AVX2's sixteen registers.
pub(super) const ROWS: usize = 6;
const UNROLL: usize = 4;
/// Two of the widest vectors.
const MAX_COLS: usize = 32;

pub(super) struct Tile<'a> {
    pub out: *mut f32,
    pub out_stride: usize,
    pub cols: usize,
    pub left: &'a [f32],
    pub row_step: usize,
    /// 1, or [`ROWS`] where the rows are interleaved.
    pub depth_step: usize,
    pub panel: &'a [f32],
    /// Memory to fetch meanwhile, a quarter of the panel's size.
    pub coming: *const f32,
    pub start: Start<'a>,
}

impl Tile<'_> {
    /// # Safety
    /// `rows` rows of `cols` floats at `out`, `out_stride` apart, must be the caller's alone.
    #[inline(always)]
    pub unsafe fn run<S: Simd>(self, simd: S, rows: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            match rows {
                1 => self.run_rows::<S, 1>(simd),
                2 => self.run_rows::<S, 2>(simd),
                3 => self.run_rows::<S, 3>(simd),
                4 => self.run_rows::<S, 4>(simd),
                5 => self.run_rows::<S, 5>(simd),
                _ => self.run_rows::<S, ROWS>(simd),
            }
        }
    }

    #[inline(always)]
    unsafe fn run_rows<S: Simd, const N: usize>(self, simd: S) {
        let sums = match self.depth_step {
            1 => self.sums::<S, N, 1>(simd),
            _ => self.sums::<S, N, ROWS>(simd),
        };
        for (row, sums) in sums.into_iter().enumerate() {
            // SAFETY: the caller of `run` owns this row.
            let out = unsafe {
                std::slice::from_raw_parts_mut(self.out.add(row * self.out_stride), self.cols)
            };
            if self.cols == 2 * S::F32_LANES {
                let base: [S::f32s; 2] = match self.start {
                    Start::Zero => [simd.splat_f32s(0.0); 2],
                    Start::Current => read::<S>(out),
                    Start::Row(row) => read::<S>(row),
                };
                let total = [
                    simd.add_f32s(base[0], sums[0]),
                    simd.add_f32s(base[1], sums[1]),
                ];
                out[..2 * S::F32_LANES].copy_from_slice(bytemuck::cast_slice(&total));
            } else {
                let mut lanes = [0.0; MAX_COLS];
                lanes[..2 * S::F32_LANES].copy_from_slice(bytemuck::cast_slice(&sums));
                write_part(out, &lanes, self.start);
            }
        }
    }

    /// `STEP` is `depth_step`, as a constant that folds into the addresses.
    #[inline(always)]
    fn sums<S: Simd, const N: usize, const STEP: usize>(&self, simd: S) -> [[S::f32s; 2]; N] {
        let width = 2 * S::F32_LANES;
        let depth = self.panel.len() / width;
        assert!((N - 1) * self.row_step + (depth - 1) * STEP < self.left.len());
        // Left to itself, the compiler derives each row's address from the last, a chain of
        // additions that is slower than the arithmetic.
        let rows: [*const f32; N] = black_box(std::array::from_fn(|row| {
            self.left[row * self.row_step..].as_ptr()
        }));
        let mut sums = [[simd.splat_f32s(0.0); 2]; N];
        let mut k = 0;
        let mut unrolled = self.panel.chunks_exact(UNROLL * width);
        for row in 0..N {
            prefetch(self.out.wrapping_add(row * self.out_stride));
        }
        for lines in &mut unrolled {
            prefetch(self.coming.wrapping_add(k * width / UNROLL));
            for line in 0..UNROLL {
                // SAFETY: `k` is below `depth`, and the furthest element was checked above.
                unsafe { add_line(simd, &mut sums, &rows, k * STEP, &lines[line * width..]) };
                k += 1;
            }
        }
        for line in unrolled.remainder().chunks_exact(width) {
            // SAFETY: as above.
            unsafe { add_line(simd, &mut sums, &rows, k * STEP, line) };
            k += 1;
        }
        sums
    }
}

/// # Safety
/// Each of `rows` must be readable at `offset`.
#[inline(always)]
unsafe fn add_line<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [[S::f32s; 2]; N],
    rows: &[*const f32; N],
    offset: usize,
    line: &[f32],
) {
    let line = read::<S>(line);
    for row in 0..N {
        // SAFETY: passed on from the caller.
        let factor = simd.splat_f32s(unsafe { *rows[row].add(offset) });
        sums[row][0] = simd.mul_add_e_f32s(factor, line[0], sums[row][0]);
        sums[row][1] = simd.mul_add_e_f32s(factor, line[1], sums[row][1]);
    }
}

#[inline(always)]
fn prefetch(address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    let _ = address;
}

#[inline(always)]
fn read<S: Simd>(values: &[f32]) -> [S::f32s; 2] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..2 * S::F32_LANES]))
}

#[inline(never)]
fn write_part(out: &mut [f32], sums: &[f32], start: Start) {
    for (col, out) in out.iter_mut().enumerate() {
        *out = sums[col]
            + match start {
                Start::Zero => 0.0,
                Start::Current => *out,
                Start::Row(row) => row[col],
            };
    }
}

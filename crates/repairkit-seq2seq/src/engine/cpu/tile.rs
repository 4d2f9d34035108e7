//! The innermost loop of a matrix product: up to six rows by two vectors, held in registers.

use pulp::Simd;

use super::gemm::Start;

/// Twelve sums, two operands and a broadcast fill AVX2's sixteen registers.
pub(super) const ROWS: usize = 6;
/// Two of the widest vectors.
const MAX_COLS: usize = 32;

pub(super) struct Tile<'a> {
    pub out: *mut f32,
    pub out_stride: usize,
    pub cols: usize,
    pub left: &'a [f32],
    pub row_step: usize,
    pub depth_step: usize,
    pub panel: &'a [f32],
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
        let sums = self.sums::<S, N>(simd);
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
                out.copy_from_slice(bytemuck::cast_slice(&total));
            } else {
                let mut lanes = [0.0; MAX_COLS];
                lanes[..2 * S::F32_LANES].copy_from_slice(bytemuck::cast_slice(&sums));
                write_part(out, &lanes, self.start);
            }
        }
    }

    #[inline(always)]
    fn sums<S: Simd, const N: usize>(&self, simd: S) -> [[S::f32s; 2]; N] {
        let width = 2 * S::F32_LANES;
        let depth = self.panel.len() / width;
        assert!((N - 1) * self.row_step + (depth - 1) * self.depth_step < self.left.len());
        let mut sums = [[simd.splat_f32s(0.0); 2]; N];
        let mut left = self.left.as_ptr();
        for line in self.panel.chunks_exact(width) {
            let line = read::<S>(line);
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the furthest element was checked above.
                let factor = simd.splat_f32s(unsafe { *left.add(row * self.row_step) });
                sums[0] = simd.mul_add_e_f32s(factor, line[0], sums[0]);
                sums[1] = simd.mul_add_e_f32s(factor, line[1], sums[1]);
            }
            left = left.wrapping_add(self.depth_step);
        }
        sums
    }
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

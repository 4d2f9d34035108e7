//! Products of operands rounded to `bf16`, summed in `f32`, at twice the arithmetic of an instruction.
//!
//! Two values that are neighbours in depth share the 32 bits of one float. The result is a product
//! of half the depth, so packing, tiles and sharing are those of `f32`.

use std::arch::x86_64::*;
use std::iter::zip;
use std::mem::transmute;

use pulp::x86::V4;

use super::grid::Grid;
use super::sweep::Sweep;
use super::tile::{MulAdd, prefetch};
use crate::engine::Window;

const LANES: usize = 16;
/// A part of a wide matrix has short rows far apart, so each is fetched this many rows ahead.
const AHEAD: usize = 8;

/// Proof that the processor has the instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bf16(V4);

impl Bf16 {
    pub fn detect(simd: V4) -> Option<Self> {
        is_x86_feature_detected!("avx512bf16").then_some(Self(simd))
    }

    /// Rounds `[depth, cols]` into `room` as `[depth / 2, cols]`. An odd last row is paired with zeros.
    pub fn pairs<'a>(self, room: &'a mut [f32], source: Grid) -> Grid<'a> {
        let (rows, cols) = match source.transposed {
            true => (source.rows, source.cols.div_ceil(2)),
            false => (source.rows.div_ceil(2), source.cols),
        };
        for (row, out) in room[..rows * cols].chunks_mut(cols.max(1)).enumerate() {
            let read = if source.transposed { 1 } else { 2 };
            for coming in (0..read).map(|next| read * row + AHEAD + next) {
                let start = source.values.as_ptr().wrapping_add(coming * source.stride);
                prefetch(start, source.cols);
            }
            // SAFETY: `detect` has found the instructions.
            unsafe {
                match source.transposed {
                    true => pair_neighbours(out, source.row(row)),
                    false if 2 * row + 1 == source.rows => pair_rows(out, source.row(2 * row), &[]),
                    false => pair_rows(out, source.row(2 * row), source.row(2 * row + 1)),
                }
            }
        }
        let window = Window {
            offset: 0,
            rows,
            cols,
            stride: cols,
        };
        Grid {
            transposed: source.transposed,
            ..Grid::new(room, window)
        }
    }

    /// # Safety
    /// As for [`Sweep::run`].
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512dq,avx512bf16")]
    pub unsafe fn sweep(self, sweep: Sweep) {
        // SAFETY: passed on from the caller.
        unsafe { sweep.run_tiles(self) }
    }
}

impl MulAdd for Bf16 {
    type Simd = V4;

    #[inline(always)]
    fn simd(self) -> V4 {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, a: pulp::f32x16, b: pulp::f32x16, sum: pulp::f32x16) -> pulp::f32x16 {
        // SAFETY: `detect` has found the instruction, and any 512 bits are valid in all these types.
        unsafe {
            let [a, b] = transmute::<[pulp::f32x16; 2], [__m512bh; 2]>([a, b]);
            pulp::cast(_mm512_dpbf16_ps(pulp::cast(sum), a, b))
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_neighbours(out: &mut [f32], values: &[f32]) {
    let (whole, rest) = values.as_chunks::<{ 2 * LANES }>();
    let (vectors, last) = out.split_at_mut(whole.len() * LANES);
    for (out, &values) in zip(vectors.as_chunks_mut::<LANES>().0, whole) {
        let [first, second]: [__m512; 2] = pulp::cast(values);
        *out = pulp::cast(round(first, second));
    }
    if !last.is_empty() {
        store(last, round(load(rest, 0), load(rest, LANES)));
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_rows(out: &mut [f32], even: &[f32], odd: &[f32]) {
    let in_turn: [u16; 2 * LANES] = std::array::from_fn(|at| (at / 2 + at % 2 * LANES) as u16);
    let pair = |even, odd| _mm512_permutexvar_epi16(pulp::cast(in_turn), round(even, odd));
    let whole = zip(even.as_chunks::<LANES>().0, odd.as_chunks::<LANES>().0);
    let done = whole.len();
    for (out, (&even, &odd)) in zip(out.as_chunks_mut::<LANES>().0, whole) {
        *out = pulp::cast(pair(pulp::cast(even), pulp::cast(odd)));
    }
    for (out, start) in zip(out.chunks_mut(LANES), (0..).step_by(LANES)).skip(done) {
        store(out, pair(load(even, start), load(odd, start)));
    }
}

/// To the nearest `bf16`, the values of `first` and then those of `second`.
#[inline]
#[target_feature(enable = "avx512f,avx512bf16")]
fn round(first: __m512, second: __m512) -> __m512i {
    // SAFETY: any 512 bits are valid in both types.
    unsafe { transmute::<__m512bh, __m512i>(_mm512_cvtne2ps_pbh(second, first)) }
}

/// A vector from `start` on, with zeros past the end. Masked loads stream slowly, so this is for ends.
#[inline]
#[target_feature(enable = "avx512f")]
fn load(values: &[f32], start: usize) -> __m512 {
    let rest = values.get(start..).unwrap_or_default();
    // SAFETY: only the lanes that `rest` holds are read.
    unsafe { _mm512_maskz_loadu_ps(lanes_of(rest), rest.as_ptr()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store(out: &mut [f32], vector: __m512i) {
    // SAFETY: only the lanes that `out` holds are written.
    unsafe { _mm512_mask_storeu_epi32(out.as_mut_ptr().cast(), lanes_of(out), vector) }
}

fn lanes_of(values: &[f32]) -> __mmask16 {
    ((1u32 << values.len().min(LANES)) - 1) as __mmask16
}

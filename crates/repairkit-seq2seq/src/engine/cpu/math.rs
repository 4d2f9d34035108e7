//! Branch-free arithmetic on slices, shaped so that the compiler vectorises it.

use std::f32::consts::LOG2_E;
use std::iter::zip;

/// Independent running sums: floats are not reordered for us.
const LANES: usize = 32;

/// `eˣ` within about 2e-7 of its value, for `x` clamped to ±80.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    // Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;
    let x = x.clamp(-80.0, 80.0);
    let rounded = x * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let r = x - twos * LN_2_HIGH - twos * LN_2_LOW;
    let square = r * r;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * tail);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(super) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    2.0 / (1.0 + exp(-2.0 * x)) - 1.0
}

#[inline(always)]
pub(super) fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
    for value in values {
        *value = function(*value);
    }
}

#[inline(always)]
pub(super) fn map_with(values: &mut [f32], other: &[f32], function: impl Fn(f32, f32) -> f32) {
    for (value, &other) in zip(values, other) {
        *value = function(*value, other);
    }
}

#[inline(always)]
pub(super) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let (left_chunks, left_rest) = left.as_chunks::<LANES>();
    let (right_chunks, right_rest) = right[..left.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (left, right) in zip(left_chunks, right_chunks) {
        for lane in 0..LANES {
            sums[lane] += left[lane] * right[lane];
        }
    }
    let rest: f32 = zip(left_rest, right_rest)
        .map(|(left, right)| left * right)
        .sum();
    fold_lanes(sums, |a, b| a + b) + rest
}

#[inline(always)]
pub(super) fn sum(values: &[f32]) -> f32 {
    reduce(values, 0.0, |a, b| a + b)
}

#[inline(always)]
fn max(values: &[f32]) -> f32 {
    reduce(values, f32::NEG_INFINITY, |a, b| if a > b { a } else { b })
}

/// Replaces `values` by `e^(value - max)`, and returns the maximum and their sum.
#[inline(always)]
pub(super) fn exponentiate(values: &mut [f32]) -> (f32, f32) {
    let most = max(values);
    for value in values.iter_mut() {
        *value = exp(*value - most);
    }
    (most, sum(values))
}

/// `out += Σ coefficients[i] · row(i)`.
#[inline(always)]
pub(super) fn add_rows<'a>(
    out: &mut [f32],
    coefficients: &[f32],
    row: impl Fn(usize) -> &'a [f32],
) {
    let len = out.len();
    let (fours, rest) = coefficients.as_chunks::<4>();
    for (four, [a, b, c, d]) in fours.iter().enumerate() {
        let at = 4 * four;
        let (p, q) = (&row(at)[..len], &row(at + 1)[..len]);
        let (r, s) = (&row(at + 2)[..len], &row(at + 3)[..len]);
        for col in 0..len {
            out[col] += (a * p[col] + b * q[col]) + (c * r[col] + d * s[col]);
        }
    }
    for (index, coefficient) in rest.iter().enumerate() {
        map_with(out, row(4 * fours.len() + index), |sum, value| {
            sum + coefficient * value
        });
    }
}

#[inline(always)]
fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = join(lanes[lane], chunk[lane]);
        }
    }
    rest.iter().copied().fold(fold_lanes(lanes, join), join)
}

#[inline(always)]
fn fold_lanes(lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    // Seen from here, the lanes would be split into narrow vectors in the loops that fill them.
    let lanes = std::hint::black_box(lanes);
    let mut eight = [0.0; 8];
    for lane in 0..8 {
        let low = join(lanes[lane], lanes[lane + 8]);
        eight[lane] = join(low, join(lanes[lane + 16], lanes[lane + 24]));
    }
    let [a, b, c, d, e, f, g, h] = eight;
    join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_and_tanh_agree_with_the_standard_library() {
        for step in -7900..7900 {
            let x = step as f32 / 100.0;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-6, "exp {x}");
            assert!((super::tanh(x) - x.tanh()).abs() < 1e-6, "tanh {x}");
        }
        assert!(super::exp(f32::NAN).is_nan());
    }
}

//! Kernels on padded rows. They are inlined into the caller that `pulp` compiled for this CPU.

use pulp::Simd;

#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = S::as_simd_f32s(a).0.as_chunks::<4>();
    let (b, b_rest) = S::as_simd_f32s(b).0.as_chunks::<4>();
    // Four sums hide the latency of the multiply-add.
    let mut sums = [simd.splat_f32s(0.0); 4];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f32s(a[lane], b[lane], sums[lane]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = simd.mul_add_e_f32s(a, b, sums[0]);
    }
    let low = simd.add_f32s(sums[0], sums[1]);
    let high = simd.add_f32s(sums[2], sums[3]);
    simd.reduce_sum_f32s(simd.add_f32s(low, high))
}

/// `target += scale * source`
#[inline(always)]
pub(crate) fn add_scaled<S: Simd>(simd: S, target: &mut [f32], scale: f32, source: &[f32]) {
    let scale = simd.splat_f32s(scale);
    let target = S::as_mut_simd_f32s(target).0;
    for (target, &source) in target.iter_mut().zip(S::as_simd_f32s(source).0) {
        *target = simd.mul_add_e_f32s(scale, source, *target);
    }
}

/// `change += step * output` and `output += step * hidden`, in one pass over `output`.
#[inline(always)]
pub(crate) fn exchange<S: Simd>(
    simd: S,
    step: f32,
    hidden: &[f32],
    output: &mut [f32],
    change: &mut [f32],
) {
    let step = simd.splat_f32s(step);
    let outputs = S::as_mut_simd_f32s(output).0.iter_mut();
    let changes = S::as_mut_simd_f32s(change).0;
    for ((output, change), &hidden) in outputs.zip(changes).zip(S::as_simd_f32s(hidden).0) {
        *change = simd.mul_add_e_f32s(step, *output, *change);
        *output = simd.mul_add_e_f32s(step, hidden, *output);
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, which is a hint and accesses no memory.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Check;

    impl pulp::WithSimd for Check {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            // Small integers are exact whatever the order of summation.
            for length in [16, 48, 112] {
                let a: Vec<f32> = (0..length).map(|i| i as f32).collect();
                let b: Vec<f32> = (0..length).map(|i| (i % 7) as f32 - 2.0).collect();
                let products = a.iter().zip(&b).map(|(a, b)| a * b);
                assert_eq!(dot(simd, &a, &b), products.sum::<f32>());

                let (mut output, mut change) = (b.clone(), vec![1.0; length]);
                exchange(simd, 2.0, &a, &mut output, &mut change);
                add_scaled(simd, &mut change, 3.0, &a);
                for i in 0..length {
                    assert_eq!(output[i], b[i] + 2.0 * a[i]);
                    assert_eq!(change[i], 1.0 + 2.0 * b[i] + 3.0 * a[i]);
                }
            }
        }
    }

    #[test]
    fn kernels_equal_plain_arithmetic() {
        pulp::Arch::new().dispatch(Check);
        pulp::Arch::Scalar.dispatch(Check);
    }
}

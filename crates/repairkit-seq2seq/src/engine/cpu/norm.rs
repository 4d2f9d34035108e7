//! Layer normalisation (Ba et al., 2016).

use std::iter::zip;

use super::Cpu;
use super::grid::Grid;
use super::math::{dot, map, map_with, sum};
use crate::engine::{Engine, Matrix, View};

/// What the backward pass needs.
pub(crate) struct Normalised {
    /// Each row with a mean of 0 and a variance of 1.
    standard: Matrix<Cpu>,
    /// `[n, 1]`: one over each row's standard deviation.
    gains: Matrix<Cpu>,
}

impl Cpu {
    /// `(x - mean) / √(variance + ε) · gamma + beta`, for each row `x`.
    pub fn normalise(
        &self,
        input: View<Self>,
        [gamma, beta]: [View<Self>; 2],
        epsilon: f32,
    ) -> (Matrix<Self>, Normalised) {
        let [input, gamma, beta] = [input, gamma, beta].map(Grid::from);
        let (rows, cols) = input.shape();
        let [mut out, mut standard, mut gains] =
            [cols, cols, 1].map(|cols| self.matrix(rows, cols));
        self.each_row(
            [&mut out, &mut standard, &mut gains].map(|matrix| matrix.view_mut().into()),
            4 * cols,
            #[inline(always)]
            |row, [out, standard, gain]| {
                let input = input.row(row);
                let mean = sum(input) / cols as f32;
                map_with(standard, input, |_, value| value - mean);
                let scale = 1.0 / (dot(standard, standard) / cols as f32 + epsilon).sqrt();
                map(standard, |value| value * scale);
                gain[0] = scale;
                let weights = zip(gamma.row(0), beta.row(0));
                for ((out, value), (gamma, beta)) in zip(zip(out, standard), weights) {
                    *out = *value * gamma + beta;
                }
            },
        );
        (out, Normalised { standard, gains })
    }

    /// The gradients of the input, of `gamma` and of `beta`.
    pub fn normalise_backward(
        &self,
        mut kept: Normalised,
        gamma: View<Self>,
        d_out: View<Self>,
    ) -> [Matrix<Self>; 3] {
        let (rows, cols) = d_out.shape();
        let [mut d_input, mut d_gamma, mut d_beta] =
            [rows, 1, 1].map(|rows| self.matrix(rows, cols));
        let [gamma, gains, slopes] = [gamma, kept.gains.view(), d_out].map(Grid::from);
        self.each_row(
            [d_input.view_mut().into(), kept.standard.view_mut().into()],
            6 * cols,
            #[inline(always)]
            |row, [d_input, standard]| {
                let (slopes, gain) = (slopes.row(row), gains.row(row)[0]);
                for (d_standard, (slope, gamma)) in zip(&mut *d_input, zip(slopes, gamma.row(0))) {
                    *d_standard = slope * gamma;
                }
                let mean = sum(d_input) / cols as f32;
                let along = dot(d_input, standard) / cols as f32;
                map_with(d_input, standard, |d, value| {
                    gain * (d - mean - value * along)
                });
                // The row now holds its share of `gamma`'s gradient.
                map_with(standard, slopes, |value, slope| value * slope);
            },
        );
        self.sum_all_rows(d_gamma.view_mut(), kept.standard.view());
        self.sum_all_rows(d_beta.view_mut(), d_out);
        [d_input, d_gamma, d_beta]
    }
}

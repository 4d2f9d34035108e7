//! Platt scaling: a logistic curve from a score to a chance.

use serde::{Deserialize, Serialize};

const ROUNDS: usize = 100;
/// Pulls a curve towards its starting point, which keeps it finite when the scores part the right
/// changes from the wrong ones completely.
const RIDGE: f64 = 0.1;
/// A higher score must never mean less confidence.
const LEAST_SLOPE: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Curve {
    pub slope: f64,
    pub intercept: f64,
}

/// A suggested change that counts as `weight` sites.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub score: f64,
    pub is_right: bool,
    pub weight: f64,
}

impl Curve {
    pub fn confidence(self, score: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * score - self.intercept).exp())
    }

    /// The curve of most likelihood, by Newton's method from this one.
    pub fn fitted(self, points: &[Point]) -> Self {
        let mut curve = self;
        for _ in 0..ROUNDS {
            let mut gradient = [curve.slope - self.slope, curve.intercept - self.intercept]
                .map(|distance| RIDGE * distance);
            let (mut slopes, mut mixed, mut intercepts) = (RIDGE, 0.0, RIDGE);
            for point in points {
                let chance = curve.confidence(point.score);
                let error = point.weight * (chance - f64::from(point.is_right));
                let spread = point.weight * chance * (1.0 - chance);
                gradient[0] += error * point.score;
                gradient[1] += error;
                slopes += spread * point.score * point.score;
                mixed += spread * point.score;
                intercepts += spread;
            }
            let determinant = slopes * intercepts - mixed * mixed;
            let slope = (intercepts * gradient[0] - mixed * gradient[1]) / determinant;
            let intercept = (slopes * gradient[1] - mixed * gradient[0]) / determinant;
            // A full step overshoots where the curve is flat.
            let damping = 1.0 + 4.0 * slope.abs() + intercept.abs();
            curve.slope = (curve.slope - slope / damping).max(LEAST_SLOPE);
            curve.intercept -= intercept / damping;
        }
        curve
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Curve = Curve {
        slope: 1.0,
        intercept: -4.6,
    };

    fn point(score: i32, is_right: bool, weight: f64) -> Point {
        Point {
            score: score.into(),
            is_right,
            weight,
        }
    }

    #[test]
    fn finds_the_curve_that_the_points_follow() {
        let truth = Curve {
            slope: 0.6,
            intercept: -2.0,
        };
        let points = (-10..15).flat_map(|score| {
            let right = 1000.0 * truth.confidence(score.into());
            [
                point(score, true, right),
                point(score, false, 1000.0 - right),
            ]
        });
        let found = START.fitted(&points.collect::<Vec<_>>());
        assert!((found.slope - 0.6).abs() < 1e-3, "{found:?}");
        assert!((found.intercept + 2.0).abs() < 5e-3, "{found:?}");
    }

    #[test]
    fn stays_finite_and_rising_on_separable_or_contrary_points() {
        let apart = START.fitted(&[point(8, true, 1.0), point(-8, false, 99.0)]);
        assert!(apart.confidence(8.0) > 0.9 && apart.confidence(-8.0) < 0.01);
        assert!(apart.slope < 5.0, "{apart:?}");
        let contrary = START.fitted(&[point(-3, true, 50.0), point(3, false, 50.0)]);
        assert!(contrary.confidence(1.0) > contrary.confidence(0.0));
    }
}

use serde::{Deserialize, Serialize};

use crate::Error;

/// The outcome of [`mcnemar`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct McNemar {
    /// Samples that only the first system got right.
    pub only_first: usize,
    /// Samples that only the second system got right.
    pub only_second: usize,
    /// The two-sided chance of so uneven a split if the systems were equally good.
    pub p_value: f64,
}

/// McNemar's exact test of whether two systems differ, given which of the same samples each got right.
pub fn mcnemar(first: &[bool], second: &[bool]) -> Result<McNemar, Error> {
    Error::unless_paired(first.len(), second.len())?;
    let outcomes = || first.iter().copied().zip(second.iter().copied());
    let count = |wanted| outcomes().filter(|&outcome| outcome == wanted).count();
    let (only_first, only_second) = (count((true, false)), count((false, true)));
    let tail = fair_binomial_cdf(only_first.min(only_second), only_first + only_second);
    Ok(McNemar {
        only_first,
        only_second,
        p_value: (2.0 * tail).min(1.0),
    })
}

/// The chance of at most `heads` in `tosses`. Terms are logarithms, as 2^-tosses underflows.
fn fair_binomial_cdf(heads: usize, tosses: usize) -> f64 {
    let mut log_term = -(tosses as f64) * std::f64::consts::LN_2;
    let mut sum = log_term.exp();
    for k in 1..=heads {
        log_term += ((tosses - k + 1) as f64 / k as f64).ln();
        sum += log_term.exp();
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn p_value(only_first: usize, only_second: usize) -> f64 {
        // Both get one more right and one more wrong, which is no evidence.
        let outcomes = |is_first: bool| {
            let disputed = (0..only_first + only_second).map(|n| (n < only_first) == is_first);
            Vec::from_iter(disputed.chain([true, false]))
        };
        let (first, second) = (outcomes(true), outcomes(false));
        let test = mcnemar(&first, &second).unwrap();
        assert_eq!(
            (test.only_first, test.only_second),
            (only_first, only_second)
        );
        test.p_value
    }

    /// Expected values are sums of binomial coefficients in exact integer arithmetic.
    #[test]
    fn agrees_with_exact_arithmetic() {
        for (first, second, expected) in [
            (1, 9, 0.021484375),
            (12, 5, 0.143463134765625),
            (1100, 1000, 0.030720707864242296),
        ] {
            assert!((p_value(first, second) - expected).abs() < 1e-10);
        }
    }

    #[test]
    fn ties_are_no_evidence() {
        assert_eq!(p_value(0, 0), 1.0);
        assert_eq!(p_value(7, 7), 1.0);
    }

    #[test]
    fn refuses_unequal_lengths() {
        assert_eq!(
            mcnemar(&[true], &[]),
            Err(Error::Unpaired {
                first: 1,
                second: 0
            })
        );
    }
}

use crate::{Error, Metric, Signature};

/// pass@k by the unbiased estimator of Chen et al. (2021): the chance that at least one of `k`
/// samples passes, as a mean over tasks. Where passing means that a patch makes the tests pass,
/// repair papers call it plausible@k.
///
/// It needs independent samples that were all judged, with their repeats. A beam, a list without
/// duplicates, or a search that stops at its first success is none: give the rank of its first pass
/// to [`ExactMatch`](crate::ExactMatch).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassAtK {
    k: usize,
}

/// The samples of one task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draws {
    /// How many were drawn.
    pub drawn: usize,
    /// How many of them pass.
    pub passed: usize,
}

impl PassAtK {
    /// For `k` samples. Every task must have at least so many.
    pub fn at(k: usize) -> Self {
        Self { k }
    }

    /// `1 - C(n - c, k) / C(n, k)`, where `c` of `n` samples pass.
    fn of_task(self, Draws { drawn, passed }: Draws) -> Result<f64, Error> {
        if self.k == 0 || self.k > drawn {
            let expected = "from 1 to the number of samples of every task";
            return Err(Error::setting("k", expected, self.k as f64));
        }
        let Some(failed) = drawn.checked_sub(passed) else {
            let (setting, expected) = ("the number of samples that pass", "at most all of them");
            return Err(Error::setting(setting, expected, passed as f64));
        };
        // The binomials overflow, so their ratio is taken one draw at a time.
        let fails = |earlier| failed.saturating_sub(earlier) as f64 / (drawn - earlier) as f64;
        Ok(1.0 - (0..self.k).map(fails).product::<f64>())
    }
}

impl Metric for PassAtK {
    type Sample = Draws;

    fn value(&self, tasks: &[Draws]) -> Result<f64, Error> {
        if tasks.is_empty() {
            return Err(Error::undefined("pass@k", "tasks"));
        }
        let sum: Result<f64, Error> = tasks.iter().map(|&task| self.of_task(task)).sum();
        Ok(sum? / tasks.len() as f64)
    }

    fn signature(&self) -> Signature {
        Signature::new("pass")
            .with("k", self.k)
            .with("estimator", "unbiased")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pass(k: usize, drawn: usize, passed: usize) -> Result<f64, Error> {
        PassAtK::at(k).value(&[Draws { drawn, passed }])
    }

    #[test]
    fn equals_the_share_of_all_subsets_that_hold_a_pass() {
        for drawn in 1..=10 {
            for (k, passed) in (1..=drawn).flat_map(|k| (0..=drawn).map(move |c| (k, c))) {
                let subsets = (0..1_usize << drawn).filter(|set| set.count_ones() as usize == k);
                let hits = subsets.clone().filter(|set| set % (1 << passed) != 0);
                let share = hits.count() as f64 / subsets.count() as f64;
                assert!((pass(k, drawn, passed).unwrap() - share).abs() < 1e-14);
            }
        }
    }

    /// Expected values are from rational arithmetic.
    #[test]
    fn stays_exact_where_the_binomials_overflow() {
        for (k, drawn, passed, expected) in [
            (100, 200, 3, 0.8768844221105527),
            (1000, 10_000, 7, 0.5218147406528013),
        ] {
            assert!((pass(k, drawn, passed).unwrap() - expected).abs() < 1e-13);
        }
    }

    #[test]
    fn tasks_weigh_alike_whatever_their_number_of_samples() {
        let tasks = [(2, 1), (100, 0)].map(|(drawn, passed)| Draws { drawn, passed });
        assert_eq!(PassAtK::at(1).value(&tasks), Ok(0.25));
    }

    #[test]
    fn refuses_counts_that_give_no_estimate() {
        for refused in [pass(0, 5, 1), pass(6, 5, 1), pass(1, 5, 6)] {
            assert!(matches!(refused, Err(Error::Setting { .. })));
        }
        assert!(PassAtK::at(1).value(&[]).is_err());
    }
}

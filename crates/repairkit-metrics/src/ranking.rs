use crate::metric::mean;
use crate::{Error, Metric, Signature};

/// The rank, counted from 1, of the first candidate that equals the reference.
pub fn first_match<R, C: PartialEq<R>>(
    reference: R,
    candidates: impl IntoIterator<Item = C>,
) -> Option<usize> {
    let index = candidates.into_iter().position(|c| c == reference)?;
    Some(index + 1)
}

/// The share of samples whose [`first_match`] is among the first `k` candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExactMatch {
    k: usize,
}

impl ExactMatch {
    /// Exact match within the first `k` candidates.
    pub fn at(k: usize) -> Self {
        Self { k }
    }

    /// How many samples match.
    pub fn count(&self, ranks: &[Option<usize>]) -> usize {
        ranks.iter().flatten().filter(|&&r| r <= self.k).count()
    }
}

impl Metric for ExactMatch {
    type Sample = Option<usize>;

    fn value(&self, ranks: &[Option<usize>]) -> Result<f64, Error> {
        mean(self.count(ranks), ranks.len(), "exact match", "samples")
    }

    fn signature(&self) -> Signature {
        Signature::new("exact-match").with("k", self.k)
    }
}

/// The mean of [`first_match`] over the samples that have a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeanPosition;

impl Metric for MeanPosition {
    type Sample = Option<usize>;

    fn value(&self, ranks: &[Option<usize>]) -> Result<f64, Error> {
        let matches = || ranks.iter().flatten();
        mean(matches().sum(), matches().count(), "position", "matches")
    }

    fn signature(&self) -> Signature {
        Signature::new("position").with("over", "matches")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANKS: [Option<usize>; 4] = [Some(1), None, Some(5), Some(6)];

    #[test]
    fn the_first_of_equal_candidates_counts() {
        assert_eq!(first_match("b", ["a", "b", "b"]), Some(2));
        assert_eq!(first_match("c", ["a", "b"]), None);
        assert_eq!(first_match("c", [""; 0]), None);
    }

    #[test]
    fn rank_k_is_within_k_and_misses_stay_in_the_denominator() {
        assert_eq!(ExactMatch::at(4).count(&RANKS), 1);
        assert_eq!(ExactMatch::at(5).value(&RANKS), Ok(0.5));
    }

    #[test]
    fn position_leaves_misses_out() {
        assert_eq!(MeanPosition.value(&RANKS), Ok(4.0));
        let error = MeanPosition.value(&[None]).unwrap_err();
        assert_eq!(
            error.to_string(),
            "position is undefined: there are no matches"
        );
    }
}

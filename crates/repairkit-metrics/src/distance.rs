use crate::metric::mean;
use crate::{Error, Metric, Signature};

/// The Levenshtein distance between two texts, in characters.
pub fn edit_distance(from: &str, to: &str) -> usize {
    strsim::levenshtein(from, to)
}

/// The mean of the samples' [`edit_distance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeanEditDistance;

impl Metric for MeanEditDistance {
    type Sample = usize;

    fn value(&self, distances: &[usize]) -> Result<f64, Error> {
        let sum = distances.iter().sum();
        mean(sum, distances.len(), "edit distance", "samples")
    }

    fn signature(&self) -> Signature {
        Signature::new("levenshtein").with("unit", "character")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_characters_not_bytes() {
        let distances = [edit_distance("kitten", "sitting"), edit_distance("é", "")];
        assert_eq!(distances, [3, 1]);
        assert_eq!(MeanEditDistance.value(&distances), Ok(2.0));
    }
}

/// Why a score could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The samples lack what the metric is a measure of, such as a match to take the rank of.
    #[error("{metric} is undefined: there are no {missing}")]
    #[non_exhaustive]
    Undefined {
        metric: &'static str,
        missing: &'static str,
    },
    /// A paired comparison was given lists that cannot be of the same samples.
    #[error(
        "a paired comparison needs the same samples on both sides, but got {first} and {second}"
    )]
    #[non_exhaustive]
    Unpaired { first: usize, second: usize },
    /// A suspicion is NaN, so it cannot be ranked.
    #[error("the suspicion of the sample at index {index} is not a number")]
    #[non_exhaustive]
    NotANumber { index: usize },
    /// A setting is outside its range.
    #[error("{setting} must be {expected}, but is {value}")]
    #[non_exhaustive]
    Setting {
        setting: &'static str,
        expected: &'static str,
        value: f64,
    },
}

impl Error {
    /// For a [`Metric`](crate::Metric) of your own: `metric` has no value without any `missing`.
    pub fn undefined(metric: &'static str, missing: &'static str) -> Self {
        Self::Undefined { metric, missing }
    }

    pub(crate) fn setting(setting: &'static str, expected: &'static str, value: f64) -> Self {
        Self::Setting {
            setting,
            expected,
            value,
        }
    }

    pub(crate) fn unless_paired(first: usize, second: usize) -> Result<(), Self> {
        (first == second)
            .then_some(())
            .ok_or(Self::Unpaired { first, second })
    }
}

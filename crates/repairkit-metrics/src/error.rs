/// Why a score could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The samples lack what the metric is a measure of, such as a match to take the rank of.
    #[error("{metric} is undefined: there are no {missing}")]
    #[non_exhaustive]
    Undefined {
        /// The metric's name.
        metric: &'static str,
        /// What would be needed.
        missing: &'static str,
    },
    /// A paired comparison was given lists that cannot be of the same samples.
    #[error(
        "a paired comparison needs the same samples on both sides, but got {first} and {second}"
    )]
    #[non_exhaustive]
    Unpaired {
        /// Samples of the first system.
        first: usize,
        /// Samples of the second system.
        second: usize,
    },
    /// A suspicion is NaN, so it cannot be ranked.
    #[error("the suspicion of the sample at index {index} is not a number")]
    #[non_exhaustive]
    NotANumber {
        /// The sample's index.
        index: usize,
    },
    /// A setting is outside its range.
    #[error("{setting} must be {expected}, but is {value}")]
    #[non_exhaustive]
    Setting {
        /// The setting's name.
        setting: &'static str,
        /// Its range.
        expected: &'static str,
        /// The value given.
        value: f64,
    },
}

impl Error {
    /// For a [`Metric`](crate::Metric) of your own: `metric` has no value without any `missing`.
    pub fn undefined(metric: &'static str, missing: &'static str) -> Self {
        Self::Undefined { metric, missing }
    }
}

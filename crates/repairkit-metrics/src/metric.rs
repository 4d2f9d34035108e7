use serde::{Deserialize, Serialize};

use crate::{Error, Signature};

/// A number computed from one statistic per sample.
pub trait Metric {
    /// What the metric needs to know about one sample.
    type Sample: Clone;

    /// The metric over `samples`, or [`Error::undefined`] where it has no value.
    fn value(&self, samples: &[Self::Sample]) -> Result<f64, Error>;

    /// The metric's name and settings.
    fn signature(&self) -> Signature;

    /// The value together with its signature. [`Bootstrap::score`](crate::Bootstrap::score) adds
    /// an interval.
    fn score(&self, samples: &[Self::Sample]) -> Result<Score, Error> {
        Ok(Score {
            value: self.value(samples)?,
            interval: None,
            samples: samples.len(),
            signature: self.signature(),
        })
    }
}

/// A metric's value, with what a reader needs to compare it with another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The value over all samples.
    pub value: f64,
    /// The bootstrap interval, if one was asked for.
    pub interval: Option<Interval>,
    /// How many samples were scored.
    pub samples: usize,
    /// The settings behind the value and the interval.
    pub signature: Signature,
}

/// `sum / count`, or an error saying that `metric` has no `missing` to average over.
pub(crate) fn mean(
    sum: usize,
    count: usize,
    metric: &'static str,
    missing: &'static str,
) -> Result<f64, Error> {
    if count == 0 {
        return Err(Error::Undefined { metric, missing });
    }
    Ok(sum as f64 / count as f64)
}

/// A confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

use crate::metric::mean;
use crate::{Error, Metric, Signature};

const FALSE_ALARMS: &str = "the false-alarm rate";

/// A detector's verdict on one sample, and the truth. The sample is flagged when its suspicion is
/// strictly above the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// Higher means more likely to be a bug. It may be infinite, but not NaN.
    pub suspicion: f64,
    /// Whether the sample really is buggy.
    pub buggy: bool,
}

/// The share of correct samples that are flagged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FalseAlarmRate {
    threshold: f64,
}

impl FalseAlarmRate {
    /// False alarms at `threshold`. The default threshold is 0.
    pub fn above(threshold: f64) -> Self {
        Self { threshold }
    }
}

impl Metric for FalseAlarmRate {
    type Sample = Detection;

    fn value(&self, samples: &[Detection]) -> Result<f64, Error> {
        if self.threshold.is_nan() {
            return Err(Error::setting("the threshold", "a number", self.threshold));
        }
        let correct = suspicions(samples, false)?;
        let flagged = count_above(&correct, self.threshold);
        mean(flagged, correct.len(), FALSE_ALARMS, "correct samples")
    }

    fn signature(&self) -> Signature {
        Signature::new("false-alarms").with("threshold", self.threshold)
    }
}

/// The area under the ROC curve: the chance that a buggy sample is more suspicious than a correct
/// one, a tie counting half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Auc;

impl Metric for Auc {
    type Sample = Detection;

    fn value(&self, samples: &[Detection]) -> Result<f64, Error> {
        let mut correct = suspicions(samples, false)?;
        correct.sort_unstable_by(f64::total_cmp);
        let buggy = suspicions(samples, true)?;
        let half_wins = buggy.iter().map(|&bug| {
            correct.partition_point(|&c| c < bug) + correct.partition_point(|&c| c <= bug)
        });
        let pairs = buggy.len() * correct.len();
        let missing = "pairs of a buggy and a correct sample";
        mean(half_wins.sum(), 2 * pairs, "AUC", missing)
    }

    fn signature(&self) -> Signature {
        Signature::new("auc").with("ties", "half")
    }
}

/// The share of buggy samples flagged at the lowest threshold that keeps false alarms within a rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecallAtFalseAlarms {
    rate: f64,
}

impl RecallAtFalseAlarms {
    /// Recall when at most `rate` of the correct samples may be flagged: 0.01 for 1%.
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }

    /// The lowest threshold whose false-alarm rate on `samples` is at most the rate. Tied samples
    /// are flagged together or not at all, so the rate reached may be lower.
    pub fn threshold(&self, samples: &[Detection]) -> Result<f64, Error> {
        if !(0.0..=1.0).contains(&self.rate) {
            return Err(Error::setting(FALSE_ALARMS, "from 0 to 1", self.rate));
        }
        let mut correct = suspicions(samples, false)?;
        if correct.is_empty() {
            return Err(Error::undefined(FALSE_ALARMS, "correct samples"));
        }
        // 0.29 * 100.0 is just under 29.
        let allowed = (self.rate * correct.len() as f64 * (1.0 + 4.0 * f64::EPSILON)) as usize;
        if allowed >= correct.len() {
            return Ok(f64::NEG_INFINITY);
        }
        let (_, threshold, _) = correct.select_nth_unstable_by(allowed, |a, b| b.total_cmp(a));
        Ok(*threshold)
    }
}

impl Metric for RecallAtFalseAlarms {
    type Sample = Detection;

    fn value(&self, samples: &[Detection]) -> Result<f64, Error> {
        let buggy = suspicions(samples, true)?;
        let flagged = count_above(&buggy, self.threshold(samples)?);
        mean(flagged, buggy.len(), "recall", "buggy samples")
    }

    fn signature(&self) -> Signature {
        Signature::new("recall").with("false-alarms", self.rate)
    }
}

fn suspicions(samples: &[Detection], buggy: bool) -> Result<Vec<f64>, Error> {
    if let Some(index) = samples.iter().position(|s| s.suspicion.is_nan()) {
        return Err(Error::NotANumber { index });
    }
    let wanted = samples.iter().filter(|sample| sample.buggy == buggy);
    Ok(wanted.map(|sample| sample.suspicion).collect())
}

fn count_above(suspicions: &[f64], threshold: f64) -> usize {
    suspicions.iter().filter(|&&s| s > threshold).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(buggy: &[f64], correct: &[f64]) -> Vec<Detection> {
        let labelled = |buggy| move |&suspicion| Detection { suspicion, buggy };
        let correct = correct.iter().map(labelled(false));
        buggy.iter().map(labelled(true)).chain(correct).collect()
    }

    fn auc(buggy: &[f64], correct: &[f64]) -> Result<f64, Error> {
        Auc.value(&samples(buggy, correct))
    }

    #[test]
    fn a_suspicion_at_the_threshold_is_no_alarm() {
        let samples = samples(&[9.0], &[-1.0, 0.0, 0.5, 2.0]);
        assert_eq!(FalseAlarmRate::default().value(&samples), Ok(0.5));
        assert_eq!(FalseAlarmRate::above(0.5).value(&samples), Ok(0.25));
    }

    #[test]
    fn auc_counts_a_tie_as_half() {
        assert_eq!(auc(&[3.0, 1.0], &[2.0, 1.0, 0.0]), Ok(0.75));
        assert_eq!(auc(&[0.0, -0.0], &[-0.0, 0.0, 0.0]), Ok(0.5));
        assert_eq!(auc(&[f64::NEG_INFINITY], &[0.0]), Ok(0.0));
    }

    #[test]
    fn recall_spends_the_allowed_false_alarms_and_no_more() {
        let correct: Vec<f64> = (0..100).map(f64::from).collect();
        let samples = samples(&[70.0, 70.5, 98.5, 200.0], &correct);
        for (rate, threshold, recall) in [
            (0.0, 99.0, 0.25),
            (0.01, 98.0, 0.5),
            (0.29, 70.0, 0.75),
            (1.0, f64::NEG_INFINITY, 1.0),
        ] {
            let metric = RecallAtFalseAlarms::new(rate);
            assert_eq!(metric.threshold(&samples), Ok(threshold));
            assert_eq!(metric.value(&samples), Ok(recall));
            assert_eq!(FalseAlarmRate::above(threshold).value(&samples), Ok(rate));
        }
    }

    #[test]
    fn a_constant_detector_recalls_nothing() {
        let constant = samples(&[1.0; 4], &[1.0; 4]);
        assert_eq!(RecallAtFalseAlarms::new(0.5).value(&constant), Ok(0.0));
    }

    #[test]
    fn bad_input_is_named() {
        assert_eq!(
            auc(&[1.0], &[f64::NAN]),
            Err(Error::NotANumber { index: 1 })
        );
        assert!(matches!(auc(&[1.0], &[]), Err(Error::Undefined { .. })));
        let error = RecallAtFalseAlarms::new(5.0)
            .value(&samples(&[1.0], &[0.0]))
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "the false-alarm rate must be from 0 to 1, but is 5"
        );
    }
}

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Interval, Metric, Score, Signature};

/// The percentile bootstrap. The default is a 95% interval from 1,000 resamples with seed 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bootstrap {
    resamples: usize,
    confidence: f64,
    seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self {
            resamples: 1000,
            confidence: 0.95,
            seed: 0,
        }
    }
}

impl Bootstrap {
    /// Sets how many resamples are drawn.
    #[must_use]
    pub fn resamples(self, resamples: usize) -> Self {
        Self { resamples, ..self }
    }

    /// Sets the interval's coverage: 0.95 for 95%.
    #[must_use]
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Sets the seed. Equal seeds give equal intervals.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The metric's value, with an interval.
    pub fn score<M: Metric>(&self, metric: &M, samples: &[M::Sample]) -> Result<Score, Error> {
        self.estimate(samples, metric.signature(), |samples| metric.value(samples))
    }

    /// The first system's value minus the second's, with an interval from resampling both at the
    /// same samples.
    pub fn difference<M: Metric>(
        &self,
        metric: &M,
        first: &[M::Sample],
        second: &[M::Sample],
    ) -> Result<Score, Error> {
        Error::unless_paired(first.len(), second.len())?;
        let pairs: Vec<_> = first.iter().cloned().zip(second.iter().cloned()).collect();
        let signature = metric.signature().with("paired", "difference");
        self.estimate(&pairs, signature, |pairs| {
            let (first, second): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
            Ok(metric.value(&first)? - metric.value(&second)?)
        })
    }

    /// The interval of any statistic. A unit may be a group of samples that are not independent,
    /// such as a mutant and the site it was made from. Resamples on which the statistic is
    /// [undefined](Error::Undefined) are left out.
    pub fn interval<T: Clone>(
        &self,
        units: &[T],
        mut statistic: impl FnMut(&[T]) -> Result<f64, Error>,
    ) -> Result<Interval, Error> {
        self.check()?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut resample = units.to_vec();
        let mut values = Vec::new();
        for _ in 0..self.resamples {
            resample.fill_with(|| units[rng.random_range(0..units.len())].clone());
            match statistic(&resample) {
                Ok(value) => values.push(value),
                Err(Error::Undefined { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        let Some(last) = values.len().checked_sub(1) else {
            let missing = "resamples on which the metric is defined";
            return Err(Error::undefined("the interval", missing));
        };
        values.sort_unstable_by(f64::total_cmp);
        let tail = ((1.0 - self.confidence) / 2.0 * last as f64).round() as usize;
        let tail = tail.min(last / 2);
        Ok(Interval {
            low: values[tail],
            high: values[last - tail],
        })
    }

    fn estimate<T: Clone>(
        &self,
        units: &[T],
        signature: Signature,
        statistic: impl Fn(&[T]) -> Result<f64, Error>,
    ) -> Result<Score, Error> {
        Ok(Score {
            value: statistic(units)?,
            interval: Some(self.interval(units, statistic)?),
            samples: units.len(),
            signature: signature
                .with("resamples", self.resamples)
                .with("confidence", self.confidence)
                .with("seed", self.seed),
        })
    }

    fn check(&self) -> Result<(), Error> {
        if self.resamples == 0 {
            return Err(Error::setting("the number of resamples", "at least 1", 0.0));
        }
        if self.confidence > 0.0 && self.confidence < 1.0 {
            return Ok(());
        }
        Err(Error::setting(
            "the confidence",
            "between 0 and 1",
            self.confidence,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ExactMatch, MeanPosition};

    fn hits(hits: usize, samples: usize) -> Vec<Option<usize>> {
        (0..samples).map(|i| (i < hits).then_some(1)).collect()
    }

    fn score(
        metric: impl Metric<Sample = Option<usize>>,
        ranks: &[Option<usize>],
        seed: u64,
    ) -> Score {
        Bootstrap::default()
            .seed(seed)
            .score(&metric, ranks)
            .unwrap()
    }

    #[test]
    fn agrees_with_the_normal_approximation_for_a_share() {
        let score = score(ExactMatch::at(1), &hits(300, 1000), 0);
        let half_width = 1.96 * (0.3_f64 * 0.7 / 1000.0).sqrt();
        let Interval { low, high } = score.interval.unwrap();
        assert!((low - (0.3 - half_width)).abs() < 0.003, "{low}");
        assert!((high - (0.3 + half_width)).abs() < 0.003, "{high}");
        assert_eq!(
            score.signature.to_string(),
            "exact-match|k:1|resamples:1000|confidence:0.95|seed:0"
        );
    }

    #[test]
    fn the_seed_decides_the_interval() {
        let ranks: Vec<_> = (1..200).map(Some).collect();
        let interval = |seed| score(MeanPosition, &ranks, seed).interval;
        assert_eq!(interval(1), interval(1));
        assert_ne!(interval(1), interval(2));
    }

    #[test]
    fn pairing_finds_a_difference_that_separate_intervals_hide() {
        let (metric, first, second) = (ExactMatch::at(1), hits(110, 200), hits(100, 200));
        let interval = |ranks| score(metric, ranks, 0).interval.unwrap();
        assert!(interval(&first).low < interval(&second).high);
        let difference = Bootstrap::default()
            .difference(&metric, &first, &second)
            .unwrap();
        assert!(difference.interval.unwrap().low > 0.0);
    }

    #[test]
    fn resamples_without_a_value_are_left_out() {
        let interval = score(MeanPosition, &[Some(4), None, None], 0).interval;
        assert_eq!(
            interval.map(|found| (found.low, found.high)),
            Some((4.0, 4.0))
        );
    }

    #[test]
    fn refuses_bad_settings_and_no_samples() {
        let (bootstrap, metric) = (Bootstrap::default(), ExactMatch::at(1));
        for bad in [bootstrap.confidence(95.0), bootstrap.resamples(0)] {
            let refused = bad.score(&metric, &[None]);
            assert!(matches!(refused, Err(Error::Setting { .. })));
        }
        let refused = bootstrap.score(&metric, &[]);
        assert!(matches!(refused, Err(Error::Undefined { .. })));
    }
}

use std::collections::HashMap;

use crate::{Error, Metric, Signature};

pub(crate) const ORDER: usize = 4;

/// Corpus-level BLEU-4 with one reference per sample, from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bleu {
    /// Papineni et al. (2002). It is 0 unless some 4-gram matches.
    Plain,
    /// Lin and Och (2004): one is added to the counts of 2-, 3- and 4-grams, so that targets of
    /// under four tokens can score.
    Smoothed,
}

/// One sample's n-gram counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BleuStats {
    reference_length: usize,
    matched: [usize; ORDER],
    proposed: [usize; ORDER],
}

impl BleuStats {
    /// Counts the n-grams of `candidate` that `reference` has. Tokens are taken as given. A sample
    /// without a candidate is one with an empty candidate.
    pub fn new(reference: &[impl AsRef<str>], candidate: &[impl AsRef<str>]) -> Self {
        let reference: Vec<&str> = reference.iter().map(AsRef::as_ref).collect();
        let candidate: Vec<&str> = candidate.iter().map(AsRef::as_ref).collect();
        let mut stats = Self {
            reference_length: reference.len(),
            ..Self::default()
        };
        let mut unused: HashMap<&[&str], usize> = HashMap::new();
        for n in 0..ORDER {
            for gram in reference.windows(n + 1) {
                *unused.entry(gram).or_default() += 1;
            }
            for gram in candidate.windows(n + 1) {
                stats.proposed[n] += 1;
                if let Some(left @ 1..) = unused.get_mut(gram) {
                    *left -= 1;
                    stats.matched[n] += 1;
                }
            }
        }
        stats
    }
}

impl Metric for Bleu {
    type Sample = BleuStats;

    fn value(&self, samples: &[BleuStats]) -> Result<f64, Error> {
        if samples.is_empty() {
            return Err(Error::undefined("BLEU", "samples"));
        }
        let total = |count: &dyn Fn(&BleuStats) -> usize| samples.iter().map(count).sum::<usize>();
        let mut log_precision = 0.0;
        for n in 0..ORDER {
            let added = usize::from(*self == Self::Smoothed && n > 0);
            let matched = total(&|s| s.matched[n]) + added;
            if matched == 0 {
                return Ok(0.0);
            }
            let proposed = total(&|s| s.proposed[n]) + added;
            log_precision += (matched as f64 / proposed as f64).ln() / ORDER as f64;
        }
        let length_ratio = total(&|s| s.reference_length) as f64 / total(&|s| s.proposed[0]) as f64;
        let log_brevity_penalty = (1.0 - length_ratio).min(0.0);
        Ok(100.0 * (log_precision + log_brevity_penalty).exp())
    }

    fn signature(&self) -> Signature {
        let smooth = match self {
            Self::Plain => "none",
            Self::Smoothed => "add-one",
        };
        Signature::new("bleu")
            .with("order", ORDER)
            .with("smooth", smooth)
            .with("tokens", "given")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(bleu: Bleu, pairs: &[(&str, &str)], expected: f64) {
        let split = |text| str::split_whitespace(text).collect::<Vec<_>>();
        let stats: Vec<_> = pairs
            .iter()
            .map(|&(r, c)| BleuStats::new(&split(r), &split(c)))
            .collect();
        let value = bleu.value(&stats).unwrap();
        assert!((value - expected).abs() < 1e-9, "{value} is not {expected}");
    }

    /// Expected values are sacreBLEU 2.6.0's, with `tokenize="none"` and smoothing `none` or `add-k`.
    #[test]
    fn agrees_with_sacrebleu() {
        let clipped_and_short = [
            ("a b c d f e g", "a b c d e f"),
            ("x y z", "x x x y"),
            ("p q r s", "p q"),
        ];
        check(Bleu::Plain, &clipped_and_short, 37.5153357027056);
        check(Bleu::Smoothed, &clipped_and_short, 45.80162524165059);
        check(Bleu::Plain, &[("a <= b", "a < b")], 0.0);
        check(Bleu::Smoothed, &[("a <= b", "a < b")], 57.73502691896257);
    }

    #[test]
    fn spans_0_to_100() {
        check(Bleu::Plain, &[("f ( a , b )", "f ( a , b )")], 100.0);
        check(Bleu::Smoothed, &[("a < b", "a < b")], 100.0);
        check(Bleu::Smoothed, &[("a < b", "")], 0.0);
        assert!(Bleu::Plain.value(&[]).is_err());
    }
}

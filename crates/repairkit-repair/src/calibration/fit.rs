//! Fitting the curves and the threshold on the validation split.

use std::collections::BTreeMap;
use std::sync::Arc;

use repairkit_score::bug_name;

use super::curve::{Curve, Point};
use super::{Bug, Calibration, Repair};

/// A site's best change of one kind.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub repair: Repair,
    pub score: f64,
    pub is_right: bool,
}

/// The guesses for each buggy site, by its bug and variant.
pub(crate) type Rows = BTreeMap<(Arc<str>, Option<Arc<str>>), Vec<Vec<Guess>>>;

/// The guesses for each site.
pub(crate) struct Evidence {
    pub unchanged: Vec<Vec<Guess>>,
    pub planted: Rows,
    pub real: Rows,
}

impl Evidence {
    /// `false_alarms` is the share of the sites of other code that may pass the threshold.
    pub fn calibration(&self, false_alarms: f64) -> Option<Calibration> {
        let mut calibration = Calibration {
            threshold: 0.0,
            sites: self.unchanged.len(),
            warnings: 0,
            repaired: BTreeMap::new(),
            bugs: self.bugs(),
        };
        if calibration.sites == 0 || calibration.bugs.is_empty() {
            return None;
        }
        let best = |guesses: &Vec<Guess>| {
            let assessed = guesses.iter().filter_map(|guess| {
                let assessment = calibration.assess(guess.repair, guess.score)?;
                Some((assessment.confidence, guess.is_right))
            });
            (assessed.max_by(|a, b| a.0.total_cmp(&b.0))).unwrap_or_default()
        };
        let alarms: Vec<f64> = self.unchanged.iter().map(|site| best(site).0).collect();
        let threshold = Calibration::threshold_for(&alarms, false_alarms * alarms.len() as f64);
        // Below a score of 0 the model itself prefers the code as written.
        let threshold = threshold.max(calibration.ceiling(0.0));
        let mut repaired = BTreeMap::new();
        for ((bug, variant), sites) in self.planted.iter().chain(&self.real) {
            let is_repair =
                |&(confidence, is_right): &(f64, bool)| is_right && confidence > threshold;
            let found = sites.iter().map(best).filter(is_repair).count();
            let share = found as f64 / sites.len() as f64;
            repaired.insert(bug_name(bug, variant.as_deref()), share);
        }
        calibration.repaired = repaired;
        calibration.warnings = alarms.iter().filter(|&&alarm| alarm > threshold).count();
        calibration.threshold = threshold;
        Some(calibration)
    }

    fn bugs(&self) -> BTreeMap<Repair, Bug> {
        let odds = Calibration::BUG_RATE / (1.0 - Calibration::BUG_RATE);
        // Real bugs are too few to fit a curve alone, so they share the weight with planted ones.
        let sources = usize::from(!self.planted.is_empty()) + usize::from(!self.real.is_empty());
        let weight = odds * self.unchanged.len() as f64 / sources as f64;
        let real_bugs: usize = self.real.values().map(Vec::len).sum();
        // How many bugs of a kind were planted means nothing, so each kind counts alike.
        let planted = self.planted.iter().map(|((bug, _), sites)| {
            let share = weight / (self.planted.len() * sites.len()) as f64;
            (Some(bug), sites, share)
        });
        let real = (self.real.iter())
            .map(|((bug, _), sites)| (Some(bug), sites, weight / real_bugs as f64));
        let buggy = planted.chain(real);
        let mut points = BTreeMap::<Repair, Vec<Point>>::new();
        let mut fixes = BTreeMap::<Repair, BTreeMap<&Arc<str>, usize>>::new();
        for (bug, sites, weight) in buggy.chain([(None, &self.unchanged, 1.0)]) {
            for guess in sites.iter().flatten() {
                points.entry(guess.repair).or_default().push(Point {
                    score: guess.score,
                    is_right: guess.is_right,
                    weight,
                });
                if let Some(bug) = bug.filter(|_| guess.is_right) {
                    let counts = fixes.entry(guess.repair).or_default();
                    *counts.entry(bug).or_default() += 1;
                }
            }
        }
        // A model that is calibrated on even odds would have this curve.
        let start = Curve {
            slope: 1.0,
            intercept: odds.ln(),
        };
        let bug = |(repair, counts): (Repair, BTreeMap<&Arc<str>, usize>)| {
            let (name, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
            let name = name.clone();
            let curve = start.fitted(&points[&repair]);
            Some((repair, Bug { name, curve }))
        };
        fixes.into_iter().filter_map(bug).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Unchanged scores run from -9.99 to 10. Half the bugs are fixed, with scores from 0 to 19.9.
    fn evidence() -> Evidence {
        let guess = |score: f64, is_right| {
            vec![Guess {
                repair: Repair::Operator,
                score,
                is_right,
            }]
        };
        let planted = (0..200).map(|n| guess(f64::from(n) / 10.0, n % 2 == 1));
        let unchanged = (-999..=1000).map(|n| guess(f64::from(n) / 100.0, false));
        Evidence {
            unchanged: unchanged.collect(),
            real: Rows::new(),
            planted: [(("off-by-one".into(), None), planted.collect())].into(),
        }
    }

    #[test]
    fn the_threshold_lets_through_under_half_of_the_allowed_warnings() {
        let calibration = evidence().calibration(203.0 / 2000.0).unwrap();
        assert_eq!((calibration.sites, calibration.warnings), (2000, 100));
        let at_nine = calibration.assess(Repair::Operator, 9.0).unwrap();
        assert_eq!(at_nine.confidence, calibration.threshold);
        assert_eq!(&*at_nine.bug, "off-by-one");
        assert_eq!(calibration.repaired["off-by-one"], 55.0 / 200.0);
        assert_eq!(calibration.assess(Repair::Operands, 9.0), None);
    }

    #[test]
    fn code_that_the_model_prefers_is_never_reported() {
        assert_eq!(evidence().calibration(2.0).unwrap().warnings, 1000);
    }

    #[test]
    fn confidences_add_up_to_the_right_fixes_at_the_stated_bug_rate() {
        let evidence = evidence();
        let calibration = evidence.calibration(0.05).unwrap();
        let mean = |sites: &Vec<Vec<Guess>>| {
            let confidence = |guesses: &Vec<Guess>| calibration.ceiling(guesses[0].score);
            sites.iter().map(confidence).sum::<f64>() / sites.len() as f64
        };
        let planted = evidence.planted.values().next().unwrap();
        let expected = 0.99 * mean(&evidence.unchanged) + 0.01 * mean(planted);
        assert!((expected - 0.005).abs() < 2e-4, "{expected}");
    }
}

//! Fitting the curves and the threshold on the validation split.

use std::collections::BTreeMap;
use std::iter::zip;
use std::sync::Arc;

use repairkit_codec::Input;
use repairkit_core::SiteKind::{Binary, Call};
use repairkit_core::{FrontEnd, ParsedFile, Sample, Site};
use repairkit_corpus::SplitCounts;
use repairkit_score::bug_name;

use super::curve::{Curve, Point};
use super::{Bug, Calibration, Repair, detection, is_dismissed};
use crate::{Error, Repairer, Samples};

/// The sample of unchanged code is large enough for this many warnings, if the split is. With no
/// alarm in it above the threshold, the rate is then kept with 95% confidence.
const LEAST_WARNINGS: f64 = 3.0;

/// How much unchanged code to look at, and how many warnings it may get.
pub(crate) struct Budget<'a> {
    pub split: &'a SplitCounts,
    pub sites: usize,
    pub lines_per_warning: usize,
}

/// A site's best change of one kind.
#[derive(Clone, Copy)]
struct Guess {
    repair: Repair,
    score: f64,
    is_right: bool,
}

/// The guesses for each buggy site, by its bug and variant.
type Rows = BTreeMap<(Arc<str>, Option<Arc<str>>), Vec<Vec<Guess>>>;

/// The guesses for each site.
struct Evidence {
    unchanged: Vec<Vec<Guess>>,
    planted: Rows,
    real: Rows,
}

impl Repairer {
    /// `None` if the samples hold no correct code, or no bug that the model fixes.
    pub(crate) fn calibrate(
        &self,
        validation: &Samples,
        real_bugs: Option<&Samples>,
        budget: &Budget,
    ) -> Result<Option<Calibration>, Error> {
        let counts = &budget.split.sites;
        let covered = |kind, count| if self.task.covers(kind) { count } else { 0 };
        let sites = (covered(Call, counts.calls) + covered(Binary, counts.binary)).max(1) as usize;
        let warnings = budget.split.lines as f64 / budget.lines_per_warning as f64;
        let longest_stride = ((warnings / LEAST_WARNINGS) as usize).max(1);
        let stride = sites.div_ceil(budget.sites).min(longest_stride);
        let evidence = Evidence {
            unchanged: self.unchanged(validation, stride)?,
            planted: self.buggy(validation)?,
            real: real_bugs
                .map(|data| self.buggy(data))
                .transpose()?
                .unwrap_or_default(),
        };
        Ok(evidence.calibration(warnings / sites as f64))
    }

    /// The data set's correct samples lack repeated sites, which a user's code has. So the
    /// unchanged sites are taken from the samples' files: one in every `stride`.
    fn unchanged(&self, validation: &Samples, stride: usize) -> Result<Vec<Vec<Guess>>, Error> {
        let (mut all, mut last, mut seen) = (Vec::new(), None::<ParsedFile>, 0);
        validation.batches(|samples| {
            let mut unchanged = Vec::new();
            let correct = samples.iter().filter(|sample| sample.is_correct);
            for file in correct.filter_map(|sample| sample.buggy.file()) {
                if last.as_ref().is_some_and(|last| last.path() == file.path()) {
                    continue;
                }
                last = Some(file.clone());
                for site in validation.front_end().sites(file) {
                    if self.task.covers(site.kind()) {
                        unchanged.extend((seen % stride == 0).then_some(site));
                        seen += 1;
                    }
                }
            }
            let unchanged: Vec<_> = unchanged.iter().map(|site| (site, None)).collect();
            all.extend(self.guesses(&unchanged, validation.front_end())?);
            Ok(())
        })?;
        Ok(all)
    }

    fn buggy(&self, bugs: &Samples) -> Result<Rows, Error> {
        let mut rows = Rows::new();
        bugs.batches(|mut samples| {
            samples.retain(|sample| !sample.is_correct && self.task.covers(sample.buggy.kind()));
            let sites: Vec<_> = samples
                .iter()
                .map(|sample| (&sample.buggy, Some(sample)))
                .collect();
            for (sample, guesses) in zip(&samples, self.guesses(&sites, bugs.front_end())?) {
                let row = (sample.bug.clone(), sample.variant.clone());
                rows.entry(row).or_default().push(guesses);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn guesses(
        &self,
        sites: &[(&Site, Option<&Sample>)],
        front_end: &dyn FrontEnd,
    ) -> Result<Vec<Vec<Guess>>, Error> {
        let codecs = self.task.codecs();
        let inputs: Vec<_> = sites.iter().map(|(site, _)| Input::new(site)).collect();
        let searched = self.search(&inputs, detection())?;
        let all = zip(sites, searched).map(|(&(site, bug), searched)| {
            let mut guesses = Vec::<Guess>::new();
            for (tokens, score) in searched.suspicions() {
                let Some(decoded) =
                    self.task
                        .change(Input::new(site), &searched.as_written, tokens)
                else {
                    continue;
                };
                let repair = Repair::of(site, decoded.edit());
                // Nothing with a lower score is ever reported, so it is spared the parse.
                if guesses.iter().all(|better| better.repair != repair)
                    && !(score > 0.0 && is_dismissed(site, decoded.edit(), front_end))
                {
                    let is_right = bug.is_some_and(|sample| codecs.repairs(sample, tokens));
                    guesses.push(Guess {
                        repair,
                        score,
                        is_right,
                    });
                }
            }
            guesses
        });
        Ok(all.collect())
    }
}

impl Evidence {
    /// `false_alarms` is the share of the sites of other code that may pass the threshold.
    fn calibration(&self, false_alarms: f64) -> Option<Calibration> {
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
        let repaired = self
            .planted
            .iter()
            .chain(&self.real)
            .map(|((bug, variant), sites)| {
                let found = sites
                    .iter()
                    .map(best)
                    .filter(|guess| guess.1 && guess.0 > threshold);
                let name = bug_name(bug, variant.as_deref());
                (name, found.count() as f64 / sites.len() as f64)
            });
        calibration.repaired = repaired.collect();
        calibration.warnings = alarms.iter().filter(|&&alarm| alarm > threshold).count();
        calibration.threshold = threshold;
        Some(calibration)
    }

    fn bugs(&self) -> BTreeMap<Repair, Bug> {
        let odds = Calibration::BUG_RATE / (1.0 - Calibration::BUG_RATE);
        // Real bugs are too few to fit a curve alone, so they share the weight with planted ones.
        let sources = [&self.planted, &self.real]
            .iter()
            .filter(|it| !it.is_empty())
            .count();
        let weight = odds * self.unchanged.len() as f64 / sources as f64;
        let real_bugs: usize = self.real.values().map(Vec::len).sum();
        // How many bugs of a kind were planted means nothing, so each kind counts alike.
        let planted = (self.planted.iter()).map(|((bug, _), sites)| {
            (
                Some(bug),
                sites,
                weight / (self.planted.len() * sites.len()) as f64,
            )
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
            let name = counts
                .into_iter()
                .max_by_key(|&(_, count)| count)?
                .0
                .clone();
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
            let confidences = sites
                .iter()
                .map(|guesses| calibration.ceiling(guesses[0].score));
            confidences.sum::<f64>() / sites.len() as f64
        };
        let planted = evidence.planted.values().next().unwrap();
        let expected = 0.99 * mean(&evidence.unchanged) + 0.01 * mean(planted);
        assert!((expected - 0.005).abs() < 2e-4, "{expected}");
    }
}

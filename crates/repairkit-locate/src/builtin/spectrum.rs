use std::collections::{BTreeMap, BTreeSet};

use crate::{Clue, Error, Localiser, Method, Sources, Suspect, TestRun};

/// A line's likelihood grows with this power of its Ochiai score.
const POWER: f64 = 2.0;
/// A line with this score counts as much as one that nothing is known of.
const NEUTRAL: f64 = 0.005;

/// Suspects the lines that failing tests run, the more so the fewer passing tests run them.
///
/// It uses Ochiai's score: `failing / sqrt(all failing × (failing + passing))`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spectrum;

impl Localiser for Spectrum {
    fn clues(&self, run: &TestRun, _: &Sources, _: &[Suspect]) -> Result<Vec<Clue>, Error> {
        let all_failing = run.failing().count();
        let all_passing = run.tests.len() - all_failing;
        let files: BTreeSet<_> = (run.failing())
            .flat_map(|test| test.lines.keys().chain(test.setup.keys()))
            .collect();
        let mut clues = Vec::new();
        for file in files {
            let mut counts = BTreeMap::<u32, [usize; 2]>::new();
            for test in &run.tests {
                for line in test.lines_of(file) {
                    counts.entry(line).or_default()[usize::from(test.failure.is_none())] += 1;
                }
            }
            for (line, [failing, passing]) in counts.into_iter().filter(|it| it.1[0] > 0) {
                let ochiai = failing as f64 / ((all_failing * (failing + passing)) as f64).sqrt();
                let reason = match run.method {
                    Method::CoverageByTest => format!(
                        "run by {failing} of {all_failing} failing and {passing} of {all_passing} passing tests"
                    ),
                    _ => "run by the failing command".into(),
                };
                clues.push(Clue::new(
                    file,
                    line,
                    POWER * (ochiai / NEUTRAL).ln(),
                    reason,
                ));
            }
        }
        Ok(clues)
    }
}

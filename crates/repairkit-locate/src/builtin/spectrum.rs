use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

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
        let mut clues = Vec::new();
        for (file, counts) in counts(run) {
            for (line, [failing, passing]) in counts.into_iter().filter(|entry| entry.1[0] > 0) {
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

/// How many failing and how many passing tests run each line.
fn counts(run: &TestRun) -> BTreeMap<&Path, BTreeMap<u32, [usize; 2]>> {
    let mut counts = BTreeMap::<&Path, BTreeMap<u32, [usize; 2]>>::new();
    // Many tests share a setup, whose lines are therefore counted once for them all.
    let mut setups = HashMap::new();
    for test in &run.tests {
        let verdict = usize::from(test.failure.is_none());
        let shared = setups.entry(Arc::as_ptr(&test.setup));
        shared.or_insert((&test.setup, [0; 2])).1[verdict] += 1;
        for (file, lines) in &test.lines {
            let (counts, setup) = (counts.entry(file).or_default(), test.setup.get(file));
            for line in lines {
                if setup.is_none_or(|setup| !setup.contains(line)) {
                    counts.entry(*line).or_default()[verdict] += 1;
                }
            }
        }
    }
    for (setup, [failing, passing]) in setups.into_values() {
        for (file, lines) in setup.iter() {
            let counts = counts.entry(file).or_default();
            for line in lines {
                let count = counts.entry(*line).or_default();
                *count = [count[0] + failing, count[1] + passing];
            }
        }
    }
    counts
}

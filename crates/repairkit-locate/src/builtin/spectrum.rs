use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::{Clue, Error, Lines, Localiser, Method, Sources, Suspect, TestRun};

/// A line's likelihood grows with this power of its Ochiai score.
const POWER: f64 = 2.0;
/// A line with this score counts as much as one that nothing is known of.
const NEUTRAL: f64 = 0.005;
/// The score of a line that only an earlier test runs, as a share of the lowest other.
const EARLIER: f64 = 0.55;
const MOST_EARLIER: usize = 20;
/// The weight of a line that runs only outside the failing tests, as at load.
const SETUP: f64 = -1.0;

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
        let mut counts = counts(run);
        counts.retain(|_, [failing, _]| *failing > 0);
        let own: BTreeSet<_> = run.failing().flat_map(|test| places(&test.lines)).collect();
        let weight = |ochiai: f64| POWER * (ochiai / NEUTRAL).ln();
        for (&(file, line), &[failing, passing]) in &counts {
            let ochiai = failing as f64 / ((all_failing * (failing + passing)) as f64).sqrt();
            let reason = match run.method {
                Method::CoverageByTest => format!(
                    "run by {failing} of {all_failing} failing and {passing} of {all_passing} passing tests"
                ),
                _ => "run by the failing command".into(),
            };
            let is_setup = !own.is_empty() && !own.contains(&(file, line));
            let weight = weight(ochiai) + if is_setup { SETUP } else { 0.0 };
            clues.push(Clue::new(file, line, weight, reason));
        }
        let lowest = weight(EARLIER / ((all_failing * run.tests.len()) as f64).sqrt());
        for (file, line) in earlier_lines(run)
            .into_iter()
            .filter(|place| !counts.contains_key(place))
        {
            clues.push(Clue::new(
                file,
                line,
                lowest,
                "run by an earlier test of the failing test's file",
            ));
        }
        Ok(clues)
    }
}

/// How many failing and how many passing tests run each line.
fn counts(run: &TestRun) -> BTreeMap<(&Path, u32), [usize; 2]> {
    let mut counts = HashMap::<&Path, HashMap<u32, [usize; 2]>>::new();
    // Many tests share a setup, whose lines are therefore counted once for them all.
    let mut setups = HashMap::new();
    for test in &run.tests {
        let verdict = usize::from(test.failure.is_none());
        let shared = setups.entry(Arc::as_ptr(&test.setup));
        shared.or_insert((&test.setup, [0; 2])).1[verdict] += 1;
        for (file, lines) in &test.lines {
            let (counts, setup) = (counts.entry(file).or_default(), test.setup.get(file));
            for line in lines
                .iter()
                .filter(|line| setup.is_none_or(|setup| !setup.contains(line)))
            {
                counts.entry(*line).or_default()[verdict] += 1;
            }
        }
    }
    for (setup, [failing, passing]) in setups.into_values() {
        for (file, line) in places(setup) {
            let count = counts.entry(file).or_default().entry(line).or_default();
            *count = [count[0] + failing, count[1] + passing];
        }
    }
    let by_place = counts.into_iter().flat_map(|(file, lines)| {
        lines
            .into_iter()
            .map(move |(line, count)| ((file, line), count))
    });
    by_place.collect()
}

/// A failing test may only read what these have made.
fn earlier_lines(run: &TestRun) -> BTreeSet<(&Path, u32)> {
    let files = run
        .tests
        .chunk_by(|a, b| a.file == b.file)
        .filter(|tests| tests[0].file.is_some());
    let earlier = files.flat_map(|tests| {
        &tests[..tests
            .iter()
            .rposition(|test| test.failure.is_some())
            .unwrap_or(0)]
    });
    earlier
        .rev()
        .take(MOST_EARLIER)
        .flat_map(|test| places(&test.lines))
        .collect()
}

fn places(lines: &Lines) -> impl Iterator<Item = (&Path, u32)> {
    lines
        .iter()
        .flat_map(|(file, numbers)| numbers.iter().map(|line| (file.as_path(), *line)))
}

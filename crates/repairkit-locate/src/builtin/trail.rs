use std::collections::HashMap;

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// A line's likelihood falls with this power of the number of lines that ran after it.
const POWER: f64 = 0.5;
/// One with this many after it counts as much as one that nothing is known of.
const NEUTRAL: f64 = 30.0;
/// Only one with fewer after it gets a reason.
const NOTABLE: usize = 5;

/// Favours the lines that a failing test ran last. What it ran earlier has mostly been checked by
/// the assertions that passed.
#[derive(Clone, Copy, Debug, Default)]
pub struct LastRun;

impl Localiser for LastRun {
    fn clues(&self, run: &TestRun, _: &Sources, suspects: &[Suspect]) -> Result<Vec<Clue>, Error> {
        let mut distances = HashMap::new();
        for (distance, (file, line)) in run.failing().flat_map(|test| test.trail.iter().enumerate())
        {
            let least = distances.entry((file, *line)).or_insert(distance);
            *least = distance.min(*least);
        }
        let clue = |suspect: &Suspect| {
            let distance = distances.get(&(&suspect.file, suspect.line));
            let is_notable = distance.is_some_and(|distance| *distance < NOTABLE);
            let after = *distance.unwrap_or(&distances.len()) as f64;
            let reason = if is_notable {
                "ran just before the failure"
            } else {
                ""
            };
            suspect.clue(-POWER * ((1.0 + after) / NEUTRAL).ln(), reason)
        };
        Ok(suspects
            .iter()
            .filter(|_| !distances.is_empty())
            .map(clue)
            .collect())
    }
}

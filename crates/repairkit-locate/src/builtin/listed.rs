use repairkit_patch::Location;

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// The weight of the first line, which is that of a line that only failing tests run.
const FIRST: f64 = 10.0;

/// Another localiser's ranked list. The line at rank `n` counts `1 / n` as much as the first.
#[derive(Clone, Debug)]
pub struct Listed(pub Vec<Location>);

impl Localiser for Listed {
    fn clues(&self, _: &TestRun, sources: &Sources, _: &[Suspect]) -> Result<Vec<Clue>, Error> {
        let clue = |(rank, it): (u32, &Location)| {
            let (weight, reason) = (
                FIRST - f64::from(rank).ln(),
                format!("number {rank} in the list"),
            );
            Some(Clue::new(sources.find(&it.path)?, it.line, weight, reason))
        };
        Ok((1..).zip(&self.0).filter_map(clue).collect())
    }
}

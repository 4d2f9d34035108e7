use std::path::Path;

use repairkit_patch::Location;

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// The weight of the first line, which is that of a line that only failing tests run.
const FIRST: f64 = 10.0;

/// Another localiser's ranked list. The line at rank `n` counts `1 / n` as much as the first.
#[derive(Clone, Debug)]
pub struct Listed(pub Vec<Location>);

impl Localiser for Listed {
    fn clues(&self, _: &TestRun, sources: &Sources, _: &[Suspect]) -> Result<Vec<Clue>, Error> {
        let mut clues = Vec::new();
        for (rank, location) in (1_u32..).zip(&self.0) {
            if let Some(file) = sources.resolve(&location.path, Path::new(""))? {
                let weight = FIRST - f64::from(rank).ln();
                let reason = format!("number {rank} in the list");
                clues.push(Clue::new(file, location.line, weight, reason));
            }
        }
        match self.0.first() {
            Some(first) if clues.is_empty() => Err(Error::ForeignLocations(first.path.clone())),
            _ => Ok(clues),
        }
    }
}

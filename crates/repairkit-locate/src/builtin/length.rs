use repairkit_core::Site;

use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// A line with this many characters of code counts as much as one that nothing is known of.
const NEUTRAL: f64 = 30.0;

/// Suspects a line in proportion to the characters of its code, since any of them may be the wrong one.
///
/// That holds for every line, so its clues give no reason.
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeLength;

impl Localiser for CodeLength {
    fn clues(
        &self,
        _: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let clue = |suspect: &Suspect| {
            let line = Site::line(&sources.parse(&suspect.file)?.0, suspect.line).ok()?;
            let length: usize = line.tokens()?.map(|token| token.text.chars().count()).sum();
            Some(suspect.clue((length as f64 / NEUTRAL).ln(), ""))
        };
        Ok(suspects.iter().filter_map(clue).collect())
    }
}

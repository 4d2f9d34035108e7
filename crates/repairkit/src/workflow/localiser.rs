//! A repairer as a localiser.

use std::path::Path;

use repairkit_locate::{Clue, Error, Localiser, Sources, Suspect, TestRun};
use repairkit_repair::Repairer;

/// The weight of a line that the model is sure of.
const CERTAIN: f64 = 3.0;
const LEAST_CONFIDENCE: f64 = 0.1;
/// It reads the files of the best suspects, and no more than this many.
const MOST_FILES: usize = 20;

/// Favours the suspects that look wrong to it. A model that cannot [scan](Repairer::scanner) has no clues.
pub struct ModelClues(pub Repairer);

impl Localiser for ModelClues {
    fn clues(
        &self,
        _: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let (mut files, mut clues) = (Vec::<&Path>::new(), Vec::new());
        for suspect in suspects {
            if files.len() < MOST_FILES && !files.contains(&&*suspect.file) {
                files.push(&suspect.file);
            }
        }
        for path in files {
            let Some((file, front_end)) = sources.parse(path) else {
                continue;
            };
            let Ok(mut scanner) = self.0.scanner(front_end) else {
                continue;
            };
            scanner.threshold = LEAST_CONFIDENCE;
            for finding in scanner.file(&file).map_err(|it| Error::Other(it.into()))? {
                let line = file.source().position(finding.suggestion.span().start).line;
                let suspect = suspects
                    .iter()
                    .find(|it| it.file == path && it.line == line);
                let reason = format!("the model suspects {}", finding.bug);
                clues.extend(suspect.map(|it| it.clue(CERTAIN * finding.confidence, reason)));
            }
        }
        Ok(clues)
    }
}

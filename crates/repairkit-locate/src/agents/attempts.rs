//! The verdicts of a run in which tests were repeated for the variants of a mutant schema.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_patch::Status;
use serde::Deserialize;

use super::records::read_processes;
use crate::Error;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Record {
    Repeating,
    Attempt {
        variant: usize,
    },
    Verdict {
        passed: bool,
    },
    Repeated,
    /// A failing test's process never came to these, so they cannot mend it.
    Unreached {
        variants: Vec<usize>,
    },
    /// A test has started a process, where no variant is switched on.
    Child,
}

/// What became of a plan's [variants](crate::Plan::variants).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Attempts {
    /// For each variant that could be judged: plausible if it passed every test that reached it, or else how it failed.
    pub verdicts: BTreeMap<usize, Status>,
    /// Whether any test ended twice, with no variant switched on, as it had been known to.
    pub has_started: bool,
    /// Whether a process ended early, as it does when a variant hangs or spoils its state.
    pub is_cut_short: bool,
}

impl Attempts {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let (mut all, mut unreached, mut has_child) = (Self::default(), Vec::new(), false);
        for records in read_processes(folder)? {
            let (mut unfinished, mut attempt) = (0, None);
            for record in records {
                match record {
                    Record::Repeating => (unfinished, all.has_started) = (unfinished + 1, true),
                    Record::Repeated => unfinished -= 1,
                    Record::Unreached { variants } => unreached.extend(variants),
                    Record::Child => has_child = true,
                    Record::Attempt { variant } => attempt = Some(variant),
                    Record::Verdict { passed: true } => all.add(attempt.take(), Status::Plausible),
                    Record::Verdict { .. } => all.add(attempt.take(), Status::Compilable),
                }
            }
            all.add(attempt, Status::TimedOut);
            all.is_cut_short |= unfinished > 0;
        }
        for variant in unreached.into_iter().filter(|_| !has_child) {
            all.add(Some(variant), Status::Compilable);
        }
        Ok(all)
    }

    fn add(&mut self, variant: Option<usize>, status: Status) {
        let verdict = variant.map(|index| self.verdicts.entry(index).or_insert(status));
        if let Some(verdict @ Status::Plausible) = verdict {
            *verdict = status;
        }
    }
}

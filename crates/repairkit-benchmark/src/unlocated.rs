//! Bugs whose line is not given: fault localisation and search, scored together.

use std::sync::atomic::Ordering;

use repairkit_core::FrontEnds;
use repairkit_locate::{Method, Sources, Suspect, Tracing};
use repairkit_patch::Status;
use repairkit_propose::{Proposer, Usage};
use repairkit_search::{Attempt, Ending, Search, SideBySide};
use serde::{Deserialize, Serialize};

use crate::{Benchmark, BugResult, Failure, PatchResult};

/// How the search for one bug went. The bug's patches are then those that are recommended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Searched {
    /// What was known of the lines that ran.
    pub method: Method,
    /// The place of the buggy line among the suspects, from 1, if the row gives it and it is one.
    pub rank: Option<usize>,
    /// How many lines were suspected.
    pub suspects: usize,
    /// How many candidates were tried.
    pub tried: usize,
    /// How many of them passed with doubts.
    #[serde(default)]
    pub doubtful: usize,
    /// What the proposer was asked about whole functions.
    #[serde(default)]
    pub usage: Usage,
    /// Why it stopped.
    pub ending: Ending,
    /// How long it all took.
    pub seconds: f64,
}

impl Benchmark {
    pub(crate) fn search(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        bug: &mut BugResult,
    ) -> Result<(), Failure> {
        let row = &bug.row;
        let (file, front_end) = self.load(row, front_ends)?;
        let is_fix = row.judge(&file, front_end)?;
        let sources = Sources::new(self.project(row), front_ends.iter())?;
        let (tracing, mut search) = (
            Tracing::new(self.validation(row)),
            Search::new(self.validation(row)),
        );
        (search.budget, search.stopped) = (self.budget, self.stopped.clone());
        search.workers = self.workers.unwrap_or(search.workers);
        let both = self.companion.as_ref().map(|lines| SideBySide {
            lines,
            functions: proposer,
        });
        let proposer = both.as_ref().map_or(proposer, |both| both);
        let attempt = search.repair(
            &tracing,
            &sources,
            &self.localisers,
            |_| Ok::<_, Failure>(proposer),
            |_| {},
        );
        self.stopped
            .store(self.cancel.load(Ordering::SeqCst), Ordering::SeqCst);
        let Attempt {
            traced,
            suspects,
            found,
            duration,
            ..
        } = attempt?;

        // An insertion is found at the line after it.
        let lines = row.line..=row.end_line.unwrap_or(row.line).max(row.line);
        let buggy = sources.resolve(&row.file, "".as_ref())?;
        let is_in_file = |suspect: &Suspect| Some(&*suspect.file) == buggy;
        let rank = (suspects.iter())
            .position(|suspect| is_in_file(suspect) && lines.contains(&suspect.line));
        for repair in &found.repairs {
            let identical = is_in_file(&repair.suspect)
                && repair.patch.files().len() == 1
                && is_fix(&repair.patch);
            bug.patches.push(PatchResult {
                compilable: true,
                status: Some(Status::Plausible),
                ..PatchResult::new(&repair.patch, &self.project(row), identical)
            });
        }
        bug.search = Some(Searched {
            method: traced.run.method,
            rank: rank.map(|index| index + 1),
            suspects: suspects.len(),
            tried: found.tried,
            doubtful: found.doubtful.len(),
            usage: found.usage,
            ending: found.ending,
            seconds: duration.as_secs_f64(),
        });
        Ok(())
    }
}

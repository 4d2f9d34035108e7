//! Bugs whose line is not given: fault localisation and search, scored together.

use std::time::Instant;

use repairkit_locate::{Localisers, Method, Sources, Tracing};
use repairkit_patch::Status;
use repairkit_propose::Proposer;
use repairkit_score::FrontEnds;
use repairkit_search::{Ending, Search};
use serde::{Deserialize, Serialize};

use crate::{Benchmark, BugResult, Failure, PatchResult};

/// How the search for one bug went. The bug's patches are then those that pass.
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
    /// Why it stopped.
    pub ending: Ending,
    /// How long it all took.
    pub seconds: f64,
}

impl Benchmark {
    pub(crate) fn search(
        &self,
        proposer: &dyn Proposer,
        localisers: &Localisers,
        front_ends: &FrontEnds,
        bug: &mut BugResult,
    ) -> Result<(), Failure> {
        let (row, start) = (&bug.row, Instant::now());
        let (file, front_end) = self.load(row, front_ends)?;
        let is_fix = row.judge(&file, front_end)?;
        let sources = Sources::new(self.project(row), front_ends.iter())?;
        let traced = Tracing::new(self.validation(row)).run(&sources, |_| {})?;
        let suspects = localisers.rank(&traced.run, &sources)?;
        let mut search = Search::new(self.validation(row));
        search.budget = self.budget.saturating_sub(start.elapsed());
        let found = search.run(&traced, &suspects, &sources, proposer, |_| {})?;

        // An insertion is found at the line after it.
        let lines = row.line..=row.end_line.unwrap_or(row.line).max(row.line);
        let buggy = sources.find(&row.file);
        let rank =
            (suspects.iter()).position(|it| Some(&*it.file) == buggy && lines.contains(&it.line));
        for repair in &found.repairs {
            let identical = Some(&*repair.suspect.file) == buggy && is_fix(&repair.patch);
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
            ending: found.ending,
            seconds: start.elapsed().as_secs_f64(),
        });
        Ok(())
    }
}

//! Bugs whose line is not given: fault localisation and search, scored together.

use std::time::Instant;

use repairkit_core::{FrontEnd, ParsedFile, Site};
use repairkit_locate::{Localisers, Method, Sources, Tracing};
use repairkit_patch::Status;
use repairkit_propose::{Proposer, Request};
use repairkit_score::FrontEnds;
use repairkit_search::{Ending, Search};
use serde::{Deserialize, Serialize};

use crate::{Benchmark, BugResult, Failure, PatchResult, Row, hash};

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
        let code = |text: &str| text.split_whitespace().collect::<String>();
        for repair in &found.repairs {
            let identical = Some(&*repair.suspect.file) == buggy
                && match row.line {
                    0 => code(&repair.patch.new_line()) == code(&row.fix),
                    _ => row.judge(&file, front_end)?(&repair.patch),
                };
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

    /// What tells this search from one with another budget, file or proposer.
    pub(crate) fn question(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        row: &Row,
    ) -> Result<String, Failure> {
        let (file, front_end) = self.load(row, front_ends)?;
        let identity =
            (proposer.identity()).unwrap_or_else(|| sample_answer(proposer, &file, front_end));
        Ok(hash(&format!(
            "{identity}\0{:?}\0{}",
            self.budget,
            file.source().text()
        )))
    }
}

/// A proposer without an identity is quick and always answers alike, so an answer stands for it.
fn sample_answer(proposer: &dyn Proposer, file: &ParsedFile, front_end: &dyn FrontEnd) -> String {
    let lines = (1..=file.source().line_count()).filter_map(|line| Site::line(file, line).ok());
    let longest = lines.max_by_key(|it| it.tokens().map_or(0, |it| it.len().min(20)));
    let answer = longest.and_then(|it| proposer.propose(&Request::new(&it, front_end).ok()?).ok());
    answer.into_iter().flatten().map(|it| it.text).collect()
}

//! Tests of the public API, from a test command to a patch.
#![cfg(unix)]

mod batches;
mod doubts;
mod functions;
#[path = "../../../../tests/support/installed.rs"]
mod installed;
mod order;
#[path = "../../../../tests/support/project.rs"]
mod project;
mod runners;
mod screens;

use std::num::NonZeroUsize;

use repairkit_core::FrontEnd;
use repairkit_java::Java;
use repairkit_js::JavaScript;
use repairkit_locate::{Localisers, Sources, Suspect, TestRun, Tracing};
use repairkit_patch::{Status, Validation};
use repairkit_propose::{Candidate, Proposer, Request};
use repairkit_search::{Error, Event, Found, Repair, Search};

use self::project::Project;

/// Makes each replacement in any line that has its old text.
struct Replacing<'a>(&'a [(&'a str, &'a str)]);

impl Proposer for Replacing<'_> {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
        let replace = |(old, new): &(&str, &str)| Candidate::new(request.text().replace(old, new));
        Ok(self.0.iter().map(replace).collect())
    }
}

struct Searched {
    run: TestRun,
    suspects: Vec<Suspect>,
    /// Each candidate's line, in the order of their verdicts.
    verdicts: Vec<(String, Status)>,
    slow_ways: Vec<String>,
    found: Result<Found, Error>,
}

/// With one worker, so that the order is fixed.
fn search(
    validation: Validation,
    proposer: &dyn Proposer,
    change: impl Fn(&mut Search),
) -> Searched {
    let sources = Sources::new(&validation.project, [&JavaScript as &dyn FrontEnd, &Java]).unwrap();
    let traced = Tracing::new(validation.clone())
        .run(&sources, |_| {})
        .unwrap();
    let suspects = Localisers::builtin().rank(&traced.run, &sources).unwrap();
    let (mut search, mut verdicts) = (Search::new(validation), Vec::new());
    let mut slow_ways = Vec::new();
    search.workers = NonZeroUsize::MIN;
    change(&mut search);
    let found = search.run(&traced, &suspects, &sources, proposer, |event| {
        if let Event::Tried(repair, status) = event {
            verdicts.push((repair.patch.new_line().trim().into(), status));
        } else if let Event::Slow(why) = event {
            slow_ways.push(why.into());
        }
    });
    Searched {
        run: traced.run,
        suspects,
        verdicts,
        slow_ways,
        found,
    }
}

impl Searched {
    fn statuses(&self) -> Vec<Status> {
        self.verdicts.iter().map(|it| it.1).collect()
    }

    fn repairs(&self) -> Vec<String> {
        new_lines(&self.found.as_ref().unwrap().repairs)
    }

    fn doubtful(&self) -> Vec<String> {
        new_lines(&self.found.as_ref().unwrap().doubtful)
    }
}

fn new_lines(repairs: &[Repair]) -> Vec<String> {
    let lines = repairs.iter().map(|repair| repair.patch.new_line());
    lines.map(|line| line.trim().into()).collect()
}

/// Lets the commands keep notes in a folder.
fn allowing(folder: &Project, mut validation: Validation) -> Validation {
    validation.confinement.writable.push(folder.root().into());
    validation
}

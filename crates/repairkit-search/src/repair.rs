//! The whole way from a failing test to a patch.

use std::time::{Duration, Instant};

use repairkit_locate::{Localisers, Sources, Suspect, Traced, Tracing};
use repairkit_propose::Proposer;

use crate::{Ending, Error, Event, Found, Search};

/// What [`Search::repair`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// The unpatched run of the tests.
    pub traced: Traced,
    /// Every suspected line, most suspicious first.
    pub suspects: Vec<Suspect>,
    /// The patches.
    pub found: Found,
    /// How long it all took.
    pub duration: Duration,
}

impl Search {
    /// Runs the tests, ranks the lines, and [searches](Self::run) them, all within the budget.
    ///
    /// If there are suspects, `choose` gives the proposer for them. It may take out those that
    /// this proposer cannot serve.
    pub fn repair<P: Proposer, E: From<Error>>(
        &self,
        tracing: &Tracing,
        sources: &Sources,
        localisers: &Localisers,
        choose: impl FnOnce(&mut Vec<Suspect>) -> Result<P, E>,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Attempt, E> {
        let start = Instant::now();
        let traced = (tracing.run(sources, |event| progress(Event::Unpatched(event))))
            .map_err(Error::from)?;
        progress(Event::Traced(&traced));
        let suspects = localisers.rank(&traced.run, sources).map_err(Error::from)?;
        let found = if suspects.is_empty() {
            traced.require_code_ran().map_err(Error::from)?;
            Found {
                repairs: Vec::new(),
                doubtful: Vec::new(),
                tried: 0,
                usage: Default::default(),
                ending: Ending::OutOfCandidates,
            }
        } else {
            let (mut served, mut search) = (suspects.clone(), self.clone());
            let proposer = choose(&mut served)?;
            search.budget =
                (self.budget.saturating_add(traced.waited())).saturating_sub(start.elapsed());
            search.run(&traced, &served, sources, &proposer, progress)?
        };
        Ok(Attempt {
            traced,
            suspects,
            found,
            duration: start.elapsed(),
        })
    }
}

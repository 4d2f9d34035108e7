//! Two proposers in one search.

use repairkit_propose::{Candidate, Error, Proposer, Request, Rewriter, Suggestion};

/// A search tries the lines of one proposer while it asks another for whole functions, and one judge ranks both.
#[derive(Clone, Copy, Debug)]
pub struct SideBySide<L, F> {
    /// A quick one, such as a bundled model.
    pub lines: L,
    /// One that has a [`rewriter`](Proposer::rewriter).
    pub functions: F,
}

impl<L: Proposer, F: Proposer> Proposer for SideBySide<L, F> {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        self.lines.propose(request)
    }

    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, Error>> {
        self.lines.suggest_all(requests)
    }

    fn gives_likelihoods(&self) -> bool {
        self.lines.gives_likelihoods()
    }

    fn reads_failure(&self) -> bool {
        self.lines.reads_failure()
    }

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        self.functions.rewriter()
    }

    fn searches_lines(&self) -> bool {
        true
    }
}

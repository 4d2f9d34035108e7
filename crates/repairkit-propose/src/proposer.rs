//! The seam between whatever writes patches and all that judges them.

use std::ops::Deref;

use crate::{Candidate, Error, Request, Suggestion};

/// Gives ranked replacements for some lines, as source text.
pub trait Proposer {
    /// Replacements for the request's lines, best first. They need not parse or differ.
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error>;

    /// The request's best patches. None leaves the code as it is, repeats another or adds a syntax
    /// error. A proposer that makes smaller edits than whole lines overrides this.
    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        Ok(request.admit(&self.propose(request)?))
    }
}

impl<P: Deref<Target: Proposer>> Proposer for P {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        (**self).propose(request)
    }

    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        (**self).suggest(request)
    }
}

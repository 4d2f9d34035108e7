//! The seam between whatever writes patches and all that judges them.

use std::ops::Deref;

use crate::{Candidate, Error, Request, Rewriter, Suggestion};

/// Gives ranked replacements for some lines, as source text.
pub trait Proposer {
    /// Replacements for the request's lines, best first. They need not parse or differ.
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error>;

    /// The request's best patches. None leaves the code as it is, repeats another or adds a syntax
    /// error. A proposer that makes smaller edits than whole lines overrides this.
    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let mut wide = request.clone();
        wide.top = request.width.unwrap_or(request.top);
        let mut candidates = self.propose(&wide)?;
        if let Some(width) = request.width {
            candidates = Candidate::best(&candidates, width);
        }
        Ok(request.admit(&candidates))
    }

    /// As [`suggest`](Self::suggest) for each request, in order. A model may answer them as one batch.
    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, Error>> {
        requests
            .iter()
            .map(|request| self.suggest(request))
            .collect()
    }

    /// Whether its scores are log-likelihoods, so that those of different lines can be compared.
    fn gives_likelihoods(&self) -> bool {
        false
    }

    /// How many patches to ask it for when the user names no number, if it has a beam of its own.
    fn beam(&self) -> Option<usize> {
        None
    }

    /// Whether it uses [`Request::failure`]. Callers fill that in only if so, since it costs a run
    /// of the tests.
    fn reads_failure(&self) -> bool {
        false
    }

    /// What a search asks for whole functions, if it can rewrite those.
    fn rewriter(&self) -> Option<&dyn Rewriter> {
        None
    }

    /// Whether a search asks it about single lines. By default, one with a rewriter is not.
    fn searches_lines(&self) -> bool {
        self.rewriter().is_none()
    }

    /// What tells it from other proposers, if its answer is slow to get or may differ the next time.
    /// A benchmark that takes it to be unchanged then keeps the answers that it has.
    fn identity(&self) -> Option<String> {
        None
    }

    /// Text that changes whenever its answers may: with its code, its weights or its settings.
    /// Without one, its kept results are reused only if the user says that it is unchanged.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

impl<P: Deref<Target: Proposer>> Proposer for P {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        (**self).propose(request)
    }

    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        (**self).suggest(request)
    }

    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, Error>> {
        (**self).suggest_all(requests)
    }

    fn gives_likelihoods(&self) -> bool {
        (**self).gives_likelihoods()
    }

    fn beam(&self) -> Option<usize> {
        (**self).beam()
    }

    fn reads_failure(&self) -> bool {
        (**self).reads_failure()
    }

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        (**self).rewriter()
    }

    fn searches_lines(&self) -> bool {
        (**self).searches_lines()
    }

    fn identity(&self) -> Option<String> {
        (**self).identity()
    }

    fn fingerprint(&self) -> Option<String> {
        (**self).fingerprint()
    }
}

impl std::fmt::Debug for dyn Proposer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Proposer").field(&self.identity()).finish()
    }
}

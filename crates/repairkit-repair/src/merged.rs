//! A model of lines and a model of calls and binary expressions as one proposer.

use std::iter::zip;
use std::slice;

use repairkit_core::SiteKind;
use repairkit_propose::{
    Candidate, Error as ProposeError, Fingerprint, Proposer, Request, Suggestion, rank,
};

use crate::{Error, Repairer};

/// Ranks the candidates of a model of lines together with those of a model of sites.
///
/// The first knows all kinds of fix. The second knows few, and tells well whether one of them is
/// needed. A candidate's weight is its chance by the first, plus its odds against the code as
/// written by the second, scaled by [`site_offset`](Self::site_offset).
#[derive(Debug)]
pub struct Merged {
    lines: Repairer,
    sites: Repairer,
    /// What is added to the logarithm of those odds.
    pub site_offset: f64,
}

impl Merged {
    /// Refuses two models of different languages, or of the wrong kinds of site.
    pub fn new(lines: Repairer, sites: Repairer) -> Result<Self, Error> {
        lines.task.check_language(sites.task.language())?;
        if !lines.task.covers(SiteKind::Line) || sites.task.covers(SiteKind::Line) {
            return Err(Error::CannotMerge);
        }
        Ok(Self {
            lines,
            sites,
            site_offset: -3.0,
        })
    }

    fn of_sites(&self, request: &Request) -> Result<Vec<Suggestion>, ProposeError> {
        // An insertion has no site.
        let tokens = request.site().tokens();
        if tokens.is_none_or(|tokens| tokens.len() == 0) {
            return Ok(Vec::new());
        }
        let mut found = self.sites.suggest(request)?;
        found
            .iter_mut()
            .for_each(|suggestion| suggestion.score += self.site_offset);
        Ok(found)
    }

    /// A swap of arguments may reach past the request's lines, and so cannot be a candidate for them.
    fn offer(
        &self,
        request: &Request,
        of_lines: &[Suggestion],
    ) -> Result<Vec<Suggestion>, ProposeError> {
        let mut of_sites = self.of_sites(request)?;
        let of_lines = request.candidates(of_lines);
        let within = request.admit_distinct(&Self::merge(request, of_lines, &of_sites));
        of_sites.retain(|suggestion| {
            suggestion.patch().is_some()
                && request.candidates(slice::from_ref(suggestion)).is_empty()
        });
        Ok(rank::by_score([within, of_sites], request.top))
    }

    fn merge(
        request: &Request,
        mut all: Vec<Candidate>,
        of_sites: &[Suggestion],
    ) -> Vec<Candidate> {
        let code = |candidate: &Candidate| {
            let edit = request.edit(candidate)?;
            Fingerprint::after(request.file(), &edit, request.front_end())
        };
        // Parsing is slow, so it is left for the few pairs that differ in white space alone.
        let unspaced = |candidate: &Candidate| candidate.text.replace(char::is_whitespace, "");
        let are_same = |first: &Candidate, second: &Candidate| {
            first.text == second.text
                || unspaced(first) == unspaced(second) && code(first) == code(second)
        };
        for candidate in request.candidates(of_sites) {
            let score = candidate.score.unwrap_or_default();
            match all.iter_mut().find(|known| are_same(known, &candidate)) {
                Some(same) => same.score = same.score.map(|own| log_sum(own, score)),
                None => all.push(candidate),
            }
        }
        Candidate::best(&all, all.len())
    }
}

impl Proposer for Merged {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, ProposeError> {
        let of_lines = self.lines.propose(request)?;
        Ok(Self::merge(request, of_lines, &self.of_sites(request)?))
    }

    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, ProposeError> {
        self.offer(request, &self.lines.suggest(request)?)
    }

    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, ProposeError>> {
        let offer = |(request, found): (_, Result<Vec<_>, _>)| self.offer(request, &found?);
        zip(requests, self.lines.suggest_all(requests))
            .map(offer)
            .collect()
    }

    fn gives_likelihoods(&self) -> bool {
        true
    }

    fn beam(&self) -> Option<usize> {
        self.lines.beam()
    }

    fn fingerprint(&self) -> Option<String> {
        let (lines, sites) = (self.lines.fingerprint()?, self.sites.fingerprint()?);
        Some(format!("{lines} {sites} {}", self.site_offset))
    }
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

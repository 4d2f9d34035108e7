//! A model of lines and a model of calls and binary expressions as one proposer.

use std::iter::zip;

use repairkit_core::SiteKind;
use repairkit_propose::{Candidate, Error as ProposeError, Proposer, Request, Suggestion};

use crate::proposer::as_candidates;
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

    fn merge(
        &self,
        request: &Request,
        of_lines: &[Suggestion],
    ) -> Result<Vec<Candidate>, ProposeError> {
        let mut all = as_candidates(request, of_lines);
        // An insertion has no site.
        if request.site().tokens().is_none_or(|it| it.len() == 0) {
            return Ok(all);
        }
        let code = |it: &Candidate| it.text.split_whitespace().collect::<String>();
        for mut candidate in self.sites.propose(request)? {
            let score = candidate.score.unwrap_or_default() + self.site_offset;
            match all.iter_mut().find(|it| code(it) == code(&candidate)) {
                Some(same) => same.score = same.score.map(|own| log_sum(own, score)),
                None => {
                    candidate.score = Some(score);
                    all.push(candidate);
                }
            }
        }
        Ok(Candidate::ranked(&all)
            .into_iter()
            .map(|it| it.0.clone())
            .collect())
    }
}

impl Proposer for Merged {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, ProposeError> {
        self.merge(request, &self.lines.suggest(request)?)
    }

    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, ProposeError>> {
        let merge = |(request, found): (&Request, Result<Vec<_>, _>)| {
            Ok(request.admit(&self.merge(request, &found?)?))
        };
        zip(requests, self.lines.suggest_all(requests))
            .map(merge)
            .collect()
    }

    fn gives_likelihoods(&self) -> bool {
        true
    }

    fn beam(&self) -> Option<usize> {
        self.lines.beam()
    }
}

fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

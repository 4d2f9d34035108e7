//! A repairer as one proposer among others.

use repairkit_core::{Shape, SiteKind};
use repairkit_propose::{Candidate, Error, Proposer, Request, Suggestion};

use crate::suggest::BeamWidth;
use crate::{Repairer, has_builtin_architecture};

impl Repairer {
    fn answer(&self, request: &Request, beam_width: BeamWidth) -> Result<Vec<Suggestion>, Error> {
        let suggester = self.suggester(request.file().clone(), request.front_end());
        let mut suggester = suggester.map_err(Error::other)?;
        suggester.beam_width = beam_width;
        let found = match request.site().shape() {
            Shape::Line(line) => suggester.at_line(*line, request.top),
            _ => suggester.at_lines(request.lines(), request.top),
        };
        found.map_err(Error::other)
    }
}

impl Proposer for Repairer {
    /// The changes that stay within the request's lines. A model of lines gives those of one
    /// search of the width `top`, so it scores as it does when it is evaluated itself.
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let found = match self.task.covers(SiteKind::Line) {
            true => self.answer(request, BeamWidth::Unfiltered),
            false => self.suggest(request),
        };
        Ok(request.candidates(&found?))
    }

    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        let beam_width = request.width.map_or(BeamWidth::Widening, BeamWidth::Fixed);
        self.answer(request, beam_width)
    }

    /// A model of hunks searches all of them in one batch, and does not widen its beam.
    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, Error>> {
        match self.suggest_hunks(requests) {
            Some(found) => found.into_iter().map(Ok).collect(),
            None => Vec::from_iter(requests.iter().map(|request| self.suggest(request))),
        }
    }

    fn gives_likelihoods(&self) -> bool {
        !self.task.knows_correct_code()
    }

    fn beam(&self) -> Option<usize> {
        (self.task.covers(SiteKind::Line)).then(|| self.model.settings().search.n_best)
    }

    fn fingerprint(&self) -> Option<String> {
        let is_builtin = self.task.is_builtin() && has_builtin_architecture(self.model.settings());
        let saved = is_builtin.then(|| self.model.fingerprint().ok())??;
        Some(format!("{saved:016x}"))
    }
}

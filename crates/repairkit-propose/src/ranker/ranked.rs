//! A model and the sources as one proposer.

use std::iter::zip;
use std::slice;

use super::ngrams::hash;
use crate::{Candidate, Error, Proposer, Ranker, Request, Suggestion, rank};

/// How many candidates the model is asked for at least. A ranker is fitted at this width.
const WIDTH: usize = 150;

/// A model's candidates and those of a [`Ranker`]'s sources, in its order.
#[derive(Debug)]
pub struct Ranked<P> {
    /// The prior. Its scores should be log-likelihoods.
    pub model: P,
    /// What orders them all.
    pub ranker: Ranker,
}

impl<P: Proposer> Ranked<P> {
    /// The model's own candidates, as the ranker is given them.
    pub fn prior(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        Ok(request.candidates(&self.model.suggest(&widened(request))?))
    }

    /// A swap of arguments may reach past the request's lines, and then keeps the model's score.
    fn offer(&self, request: &Request, mut of_model: Vec<Suggestion>) -> Vec<Suggestion> {
        let mut ranked = self.ranker.rank(request, &request.candidates(&of_model));
        ranked.truncate(request.width.unwrap_or(usize::MAX));
        of_model.retain(|it| {
            it.patch().is_some() && request.candidates(slice::from_ref(it)).is_empty()
        });
        rank::by_score([request.admit_distinct(&ranked), of_model], request.top)
    }
}

fn widened<'a>(request: &Request<'a>) -> Request<'a> {
    let mut wide = request.clone();
    wide.top = request.top.max(WIDTH);
    wide.width = Some(wide.top);
    wide
}

impl<P: Proposer> Proposer for Ranked<P> {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let mut ranked = self.ranker.rank(request, &self.prior(request)?);
        ranked.truncate(request.top);
        Ok(ranked)
    }

    fn suggest(&self, request: &Request) -> Result<Vec<Suggestion>, Error> {
        Ok(self.offer(request, self.model.suggest(&widened(request))?))
    }

    fn suggest_all(&self, requests: &[Request]) -> Vec<Result<Vec<Suggestion>, Error>> {
        let wide = Vec::from_iter(requests.iter().map(widened));
        let answers = zip(requests, self.model.suggest_all(&wide));
        Vec::from_iter(answers.map(|(request, found)| Ok(self.offer(request, found?))))
    }

    fn gives_likelihoods(&self) -> bool {
        true
    }

    fn beam(&self) -> Option<usize> {
        self.model.beam()
    }

    fn reads_failure(&self) -> bool {
        self.model.reads_failure()
    }

    fn identity(&self) -> Option<String> {
        self.model.identity()
    }

    fn fingerprint(&self) -> Option<String> {
        let (model, weights) = (self.model.fingerprint()?, hash(self.ranker.to_string()));
        let (sources, version) = (&self.ranker.sources, env!("CARGO_PKG_VERSION"));
        Some(format!("{model} {weights:016x} {sources:?} {version}"))
    }
}

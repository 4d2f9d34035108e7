//! What scoring needs of a model, so that one from another library is scored as ours are.

use std::fmt::Debug;

use repairkit_seq2seq::{Hypothesis, Model, Search};

use crate::Error;

/// More one-token targets than a site has, so that the site as written is among them.
const CHOICES: usize = 32;

/// A trained model from source tokens to target tokens. It is given thousands of sources at a time.
pub trait TokenModel: Debug + Send + Sync {
    /// At most `search.n_best` targets for each source, best first, with their log-likelihoods.
    fn propose(&self, sources: &[&[String]], search: Search)
    -> Result<Vec<Vec<Hypothesis>>, Error>;

    /// The log-likelihood of each source's target, on the scale of [`propose`](Self::propose).
    fn score(&self, pairs: &[(&[String], &[String])]) -> Result<Vec<f32>, Error>;

    /// How many weights it has.
    fn parameters(&self) -> usize;

    /// As [`propose`](Self::propose) where every target is one token. It may give more than `n_best`.
    fn choose(&self, sources: &[&[String]], search: Search) -> Result<Vec<Vec<Hypothesis>>, Error> {
        self.propose(sources, search)
    }
}

impl TokenModel for Model {
    fn propose(
        &self,
        sources: &[&[String]],
        search: Search,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        Ok(self.try_predict(sources, search)?)
    }

    fn score(&self, pairs: &[(&[String], &[String])]) -> Result<Vec<f32>, Error> {
        let questions = pairs.iter().map(|&(source, target)| (source, vec![target]));
        Ok(self.try_score(&Vec::from_iter(questions))?.concat())
    }

    fn parameters(&self) -> usize {
        Model::parameters(self)
    }

    fn choose(
        &self,
        sources: &[&[String]],
        mut search: Search,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        search.n_best = search.n_best.max(CHOICES);
        Ok(self.try_choose(sources, search)?)
    }
}

//! What a search is asked for, and what it finds.

use serde::{Deserialize, Serialize};

/// A beam search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Search {
    /// Hypotheses kept at each step. It widens to `n_best` if that is larger.
    pub beam: usize,
    /// The most hypotheses returned.
    pub n_best: usize,
    /// Whether a hypothesis may hold the unknown token. If not, its place goes to another.
    pub allow_unknown: bool,
}

impl Search {
    /// The widest beam that a model's settings may name. Memory grows with the width.
    pub const MAX_BEAM: usize = 10_000;

    /// A beam of this width that returns all it finds.
    pub fn new(beam: usize) -> Self {
        Self {
            beam,
            n_best: beam,
            allow_unknown: true,
        }
    }
}

/// A finished token sequence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// Without the end marker. The unknown token is spelled `<unk>`.
    pub tokens: Vec<String>,
    /// Its natural log-likelihood, the end marker included.
    pub score: f32,
    /// Whether it holds the unknown token, as opposed to a copy of the text `<unk>`.
    pub has_unknown: bool,
}

impl Hypothesis {
    /// From each token's spelling, where `None` is the unknown token.
    pub fn new<'a>(spellings: impl Iterator<Item = Option<&'a str>> + Clone, score: f32) -> Self {
        Self {
            has_unknown: spellings.clone().any(|spelling| spelling.is_none()),
            tokens: spellings
                .map(|spelling| spelling.unwrap_or("<unk>").to_owned())
                .collect(),
            score,
        }
    }
}

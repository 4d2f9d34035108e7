//! What a system answers for one sample.

use repairkit_corpus::split_tokens;
use repairkit_seq2seq::Hypothesis;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Error;

/// A system's ranked targets for one sample. As JSON, it is one line of a predictions file.
///
/// ```
/// # use repairkit_repair::Prediction;
/// // A candidate is a list of tokens, or a line of parallel text.
/// let json = r#"{"id": "7f", "candidates": [["a", "<", "b"], "a > b"]}"#;
/// let prediction: Prediction = serde_json::from_str(json)?;
/// assert_eq!(prediction.candidates[1], ["a", ">", "b"]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The sample's id.
    pub id: String,
    /// Targets in the target representation, best first.
    #[serde(deserialize_with = "candidates")]
    pub candidates: Vec<Vec<String>>,
    /// Their log-likelihoods, if the system has any. Scoring does not read them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<f32>,
    /// The log-likelihood of the best change minus that of the site as written. It is absent where
    /// the system gives none, or found no change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspicion: Option<f64>,
}

impl Prediction {
    /// Candidates without scores.
    pub fn new(id: impl Into<String>, candidates: Vec<Vec<String>>) -> Self {
        Self {
            id: id.into(),
            candidates,
            ..Self::default()
        }
    }

    /// What a beam search found.
    pub fn from_hypotheses(id: impl Into<String>, hypotheses: Vec<Hypothesis>) -> Self {
        let (candidates, scores) = hypotheses.into_iter().map(|h| (h.tokens, h.score)).unzip();
        Self {
            scores,
            ..Self::new(id, candidates)
        }
    }
}

/// Refuses predictions that are not one for each of these samples, in order.
pub(super) fn require_paired<'a>(
    ids: impl Iterator<Item = &'a String>,
    predictions: &'a [Prediction],
) -> Result<(), Error> {
    let is_paired = ids.eq(predictions.iter().map(|it| &it.id));
    is_paired.then_some(()).ok_or(Error::Unpaired)
}

fn candidates<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a candidate must be a list of tokens or a string"
    )]
    enum Candidate {
        Tokens(Vec<String>),
        Line(String),
    }
    let tokens = |candidate| match candidate {
        Candidate::Tokens(tokens) => tokens,
        Candidate::Line(line) => split_tokens(&line),
    };
    Ok(Vec::deserialize(json)?.into_iter().map(tokens).collect())
}

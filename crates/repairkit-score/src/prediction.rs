//! What a system answers for one sample.

use rayon::prelude::*;
use repairkit_codec::{CodecPair, Input};
use repairkit_core::{Edit, FrontEnd, Sample, Site};
use repairkit_corpus::split_tokens;
use repairkit_propose::{Candidate, Filter, Proposer};
use repairkit_sequence::Hypothesis;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::text::request_for;

/// A system's ranked targets for one sample. As JSON, it is one line of a predictions file.
///
/// ```
/// # use repairkit_score::Prediction;
/// // A candidate is a list of tokens, or a line of parallel text.
/// let json = r#"{"id": "7f", "candidates": [["a", "<", "b"], "a > b"]}"#;
/// let prediction: Prediction = serde_json::from_str(json)?;
/// assert_eq!(prediction.candidates[1], ["a", ">", "b"]);
///
/// // Or it is source text, which replaces the whole lines that the sample's site touches.
/// let json = r#"{"id": "7f", "candidates": [{"text": "  if (a < b) {", "score": -1.5}]}"#;
/// assert_eq!(serde_json::from_str::<Prediction>(json)?.texts[0].score, Some(-1.5));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "StoredPrediction", into = "StoredPrediction")]
#[non_exhaustive]
pub struct Prediction {
    /// The sample's id.
    pub id: String,
    /// Targets in the target representation, best first.
    pub candidates: Vec<Vec<String>>,
    /// Candidates as source text, for a system that has no tokens.
    pub texts: Vec<Candidate>,
    /// The targets' log-likelihoods, if the system has any. Scoring does not read them.
    pub scores: Vec<f32>,
    /// The log-likelihood of the best change minus that of the site as written. It is absent where
    /// the system gives none, or found no change.
    pub suspicion: Option<f64>,
    /// The candidates, by index, that were strings and may be source text that splitting would spoil.
    unsplit: Vec<(usize, String)>,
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

    /// Candidates as source text. They are put in the order of their scores.
    pub fn from_text(id: impl Into<String>, texts: Vec<Candidate>) -> Self {
        Self {
            texts: Candidate::best(&texts, usize::MAX),
            ..Self::new(id, Vec::new())
        }
    }

    /// A proposer's answer for a sample, when it is asked for `top` candidates.
    pub fn from_proposer(
        proposer: &dyn Proposer,
        sample: &Sample,
        front_end: &dyn FrontEnd,
        top: usize,
    ) -> Result<Self, Error> {
        let mut request = request_for(sample, front_end)?;
        request.top = top;
        match proposer.propose(&request) {
            Ok(texts) => Ok(Self::from_text(&sample.id, texts)),
            Err(cancelled @ repairkit_propose::Error::Cancelled) => Err(cancelled.into()),
            Err(cause) => Err(Error::Unanswered {
                id: sample.id.clone(),
                cause: cause.into(),
            }),
        }
    }

    /// Keeps the `count` best candidates.
    pub fn truncate(&mut self, count: usize) {
        self.candidates.truncate(count);
        self.scores.truncate(self.candidates.len());
        self.texts = Candidate::best(&self.texts, count);
    }

    /// How many candidates are tokens that do not decode at a sample's site.
    pub fn undecodable(&self, sample: &Sample, codecs: &CodecPair) -> usize {
        let input = Input::of(sample, codecs.protocol());
        let fails = |tokens: &&Vec<String>| codecs.decode(input, tokens).is_err();
        self.candidates.iter().filter(fails).count()
    }

    /// Each candidate as the whole lines that would replace those of a sample's site, or `None` if it
    /// does not decode to an edit of them.
    pub fn source_texts(&self, sample: &Sample, codecs: &CodecPair) -> Vec<Option<String>> {
        let input = Input::of(sample, codecs.protocol());
        let lines = sample.buggy.file().and_then(|file| {
            let span = file.source().lines_span(sample.buggy.lines()?).ok()?;
            Some((file.slice(span), span.start))
        });
        let decode = |tokens: &Vec<String>| {
            let (text, start) = lines.as_ref()?;
            let decoded = codecs.decode(input, tokens).ok()?;
            decoded.edit()?.apply_at(text, *start).ok()
        };
        let given = self.texts.par_iter().map(|given| Some(given.text.clone()));
        self.candidates
            .par_iter()
            .map(decode)
            .chain(given)
            .collect()
    }

    /// For `LINE` targets, reads each candidate that a file gave as a string with the language's own
    /// lexer, if it parses at the site. Its comments then go, and its strings keep their spaces.
    #[must_use]
    pub fn lexed(mut self, site: &Site, codecs: &CodecPair, front_end: &dyn FrontEnd) -> Self {
        let Some(file) = site.file().filter(|_| codecs.target().name == "LINE") else {
            return self;
        };
        let filter = Filter::new(file, front_end);
        let lex = |text: &str| {
            let whole = file.source().replace_lines(site.lines()?, text).ok()?;
            let edit = match site.span()? {
                span if span == whole.span => whole,
                span => Edit::new(span, text.trim()),
            };
            let edited = filter.allows(&edit).then(|| front_end.edited(site, &edit));
            codecs.encode_target(Input::new(site), &edited?.ok()?).ok()
        };
        for (index, text) in std::mem::take(&mut self.unsplit) {
            if let Some((candidate, tokens)) = self.candidates.get_mut(index).zip(lex(&text)) {
                // Spaces between tokens are no part of a template's text.
                if !tokens.iter().map(|token| token.trim()).eq(&*candidate) {
                    *candidate = tokens;
                }
            }
        }
        self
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

/// How a file spelt the candidates makes no difference.
impl PartialEq for Prediction {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.candidates, &self.texts) == (&other.id, &other.candidates, &other.texts)
            && (&self.scores, self.suspicion) == (&other.scores, other.suspicion)
    }
}

/// Refuses predictions that are not one for each of these samples, in order.
pub(crate) fn require_paired<'a>(
    ids: impl Iterator<Item = &'a String>,
    predictions: impl IntoIterator<Item = &'a Prediction>,
) -> Result<(), Error> {
    let is_paired = ids.eq(predictions.into_iter().map(|it| &it.id));
    is_paired.then_some(()).ok_or(Error::Unpaired)
}

/// A prediction as JSON has it.
#[derive(Serialize, Deserialize)]
struct StoredPrediction {
    id: String,
    candidates: Vec<StoredCandidate>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scores: Vec<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    suspicion: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a candidate must be a list of tokens or a string, or an object with `text`"
)]
enum StoredCandidate {
    Tokens(Vec<String>),
    Line(String),
    Text(Candidate),
}

impl TryFrom<StoredPrediction> for Prediction {
    type Error = &'static str;

    fn try_from(stored: StoredPrediction) -> Result<Self, Self::Error> {
        let mut all = Self::new(stored.id, Vec::new());
        (all.scores, all.suspicion) = (stored.scores, stored.suspicion);
        for candidate in stored.candidates {
            match candidate {
                StoredCandidate::Tokens(tokens) => all.candidates.push(tokens),
                StoredCandidate::Line(line) => {
                    let (index, tokens) = (all.candidates.len(), split_tokens(&line));
                    let has_escapes = !line.split_ascii_whitespace().eq(&tokens);
                    if line.contains(['"', '\'', '`', '/', '#']) && !has_escapes {
                        all.unsplit.push((index, line));
                    }
                    all.candidates.push(tokens);
                }
                StoredCandidate::Text(text) => all.texts.push(text),
            }
        }
        match all.candidates.is_empty() || all.texts.is_empty() {
            true => Ok(all),
            false => Err("some candidates are tokens and others source text"),
        }
    }
}

impl From<Prediction> for StoredPrediction {
    fn from(prediction: Prediction) -> Self {
        let tokens = prediction.candidates.into_iter();
        let texts = prediction.texts.into_iter().map(StoredCandidate::Text);
        Self {
            id: prediction.id,
            candidates: tokens.map(StoredCandidate::Tokens).chain(texts).collect(),
            scores: prediction.scores,
            suspicion: prediction.suspicion,
        }
    }
}

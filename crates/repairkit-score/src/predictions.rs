//! A file of another system's answers.

use std::fs;
use std::path::{Path, PathBuf};

use repairkit_codec::{CodecPair, Input, Registry};
use repairkit_core::Protocol;
use repairkit_propose::{Candidate, Proposer, Request};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Prediction};

/// JSON Lines with a [`Prediction`] on each, by sample id. A line may name its `representation`.
#[derive(Clone, Debug)]
pub struct Predictions {
    path: PathBuf,
    by_id: FxHashMap<String, Prediction>,
    representation: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `id` and `candidates` on each line")]
struct Line {
    #[serde(flatten)]
    prediction: Prediction,
    representation: Option<String>,
}

/// Answers a request by its id.
struct Replay(Predictions, CodecPair);

impl Predictions {
    /// Reads a file, and refuses one that has an id twice, or more than one kind of candidate.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut all = Self {
            path: path.into(),
            by_id: FxHashMap::default(),
            representation: None,
        };
        let refuse = |cause: &str| Err(Error::in_file(path)(cause.to_owned()));
        for line in read_lines::<Line>(path)? {
            if let Some(name) = line.representation {
                all.declare(&name)?;
            }
            let id = line.prediction.id.clone();
            if all.by_id.insert(id.clone(), line.prediction).is_some() {
                return refuse(&format!("has two lines for the sample `{id}`"));
            }
        }
        if all.are_text() && all.iter().any(|answer| !answer.candidates.is_empty()) {
            return refuse("has both tokens and source text as candidates");
        }
        Ok(all)
    }

    /// Says which representation its tokens are of, unless that contradicts the file.
    pub fn declare(&mut self, representation: &str) -> Result<(), Error> {
        let known = self
            .representation
            .get_or_insert_with(|| representation.into());
        if known.eq_ignore_ascii_case(representation) {
            return Ok(());
        }
        let cause = format!("has candidates in {known}, not in {representation}");
        Err(Error::in_file(&self.path)(cause))
    }

    /// The representation of its tokens, if that is known.
    pub fn representation(&self) -> Option<&str> {
        self.representation.as_deref()
    }

    /// Whether its candidates are source text.
    pub fn are_text(&self) -> bool {
        self.iter().any(|answer| !answer.texts.is_empty())
    }

    /// A sample's prediction, if the file has one.
    pub fn get(&self, id: &str) -> Option<&Prediction> {
        self.by_id.get(id)
    }

    /// Every prediction, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Prediction> {
        self.by_id.values()
    }

    /// A proposer that answers each request by its id. Tokens are decoded by their representation,
    /// unfitted, which is `LINE` unless another is named.
    pub fn into_proposer(self, representations: &Registry) -> Result<impl Proposer + use<>, Error> {
        let name = self.representation().unwrap_or("LINE");
        let pair = representations.pair(name, name)?;
        Ok(Replay(self, pair.fitter(Protocol::Strict).finish()))
    }
}

impl Proposer for Replay {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, repairkit_propose::Error> {
        let Self(predictions, codecs) = self;
        let missing =
            || Error::in_file(&predictions.path)(format!("has no line for `{}`", request.id));
        let found = predictions
            .get(&request.id)
            .ok_or_else(|| repairkit_propose::Error::other(missing()))?
            .clone()
            .lexed(request.site(), codecs, request.front_end());
        let decode = |tokens: &Vec<String>| {
            let decoded = codecs.decode(Input::new(request.site()), tokens).ok()?;
            let change = crate::suggestion(request.site(), decoded, 0.0)?;
            Some(Candidate::new(change.patch()?.new_line()))
        };
        // One that does not decode changes nothing, but it still counts as a sample.
        let decoded = (found.candidates.iter())
            .map(|tokens| decode(tokens).unwrap_or_else(|| Candidate::new(request.text())));
        Ok(decoded.chain(found.texts.clone()).collect())
    }
}

/// Blank lines and byte-order marks are passed over.
pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let text = fs::read_to_string(path).map_err(Error::in_file(path))?;
    let mut items = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim_start_matches('\u{feff}').trim();
        let invalid = |cause| Error::in_file(path)(format!("line {number}: {cause}"));
        if !line.is_empty() {
            items.push(serde_json::from_str(line).map_err(invalid)?);
        }
    }
    Ok(items)
}

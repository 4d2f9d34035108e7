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
        for Line {
            prediction,
            representation,
        } in read_lines(path)?
        {
            if let Some(name) = representation {
                all.declare(&name)?;
            }
            if let Some(earlier) = all.by_id.insert(prediction.id.clone(), prediction) {
                return Err(Error::in_file(path)(format!(
                    "has two lines for the sample `{}`",
                    earlier.id
                )));
            }
        }
        if all.are_text() && all.iter().any(|it| !it.candidates.is_empty()) {
            return Err(Error::in_file(path)(
                "has both tokens and source text as candidates",
            ));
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
        Err(Error::in_file(&self.path)(format!(
            "has candidates in {known}, not in {representation}"
        )))
    }

    /// The representation of its tokens, if that is known.
    pub fn representation(&self) -> Option<&str> {
        self.representation.as_deref()
    }

    /// Whether its candidates are source text.
    pub fn are_text(&self) -> bool {
        self.iter().any(|it| !it.texts.is_empty())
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
        let codecs = representations
            .pair(name, name)?
            .fitter(Protocol::Strict)
            .finish();
        Ok(Replay(self, codecs))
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
            Some(Candidate::new(
                crate::suggestion(request.site(), decoded, 0.0)?
                    .patch()?
                    .new_line(),
            ))
        };
        Ok(found
            .candidates
            .iter()
            .filter_map(decode)
            .chain(found.texts.clone())
            .collect())
    }
}

pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let text = fs::read_to_string(path).map_err(Error::in_file(path))?;
    let lines = (1..).zip(
        text.lines()
            .map(|line| line.trim_start_matches('\u{feff}').trim()),
    );
    let parse = |(number, line): (usize, &str)| {
        serde_json::from_str(line)
            .map_err(|cause| Error::in_file(path)(format!("line {number}: {cause}")))
    };
    lines
        .filter(|(_, line)| !line.is_empty())
        .map(parse)
        .collect()
}

//! A patch as the workflows report it.

use repairkit_patch::{Patch, Status};
use repairkit_search::Doubt;
use serde::{Serialize, Serializer};

use super::{Monitor, Result};

/// A patch with its rank and verdict.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// Its place among the patches, from 1.
    pub rank: usize,
    /// Its file.
    pub path: String,
    /// The first line that it replaces.
    pub line: u32,
    /// The last, or the one before `line` for an insertion.
    pub end_line: u32,
    /// What takes their place, joined by LF.
    pub new_line: String,
    /// Each of its places, if it has several. The keys above then span those of its first file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Replaced>,
    /// The log-likelihood or suspicion by which it was ranked.
    pub score: f64,
    /// How likely its site is to be buggy, if it mends a finding of `check`.
    pub confidence: Option<f64>,
    /// The unified diff.
    pub diff: String,
    /// How it did in the build and the tests, if it was tried.
    #[serde(serialize_with = "or_untested")]
    pub status: Option<Status>,
    /// What speaks against it, in words.
    pub doubts: Vec<String>,
    /// The change itself.
    #[serde(skip)]
    pub patch: Patch,
}

/// One place of a patch, with the keys of an [`Offer`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Replaced {
    pub path: String,
    pub line: u32,
    pub end_line: u32,
    pub new_line: String,
}

impl Offer {
    pub(super) fn new(
        rank: usize,
        patch: &Patch,
        score: f64,
        status: Option<Status>,
        doubts: &[Doubt],
    ) -> Self {
        let places = patch.places();
        let replaced = |place: &Patch| Replaced {
            path: place.path().display().to_string(),
            line: place.line(),
            end_line: place.end_line(),
            new_line: place.new_line(),
        };
        Self {
            edits: places
                .iter()
                .filter(|_| places.len() > 1)
                .map(replaced)
                .collect(),
            rank,
            path: patch.path().display().to_string(),
            line: patch.line(),
            end_line: patch.end_line(),
            new_line: patch.new_line(),
            score,
            confidence: None,
            diff: patch.diff(),
            status,
            doubts: doubts.iter().map(Doubt::to_string).collect(),
            patch: patch.clone(),
        }
    }
}

/// Writes a patch to its file, unless the work has been cancelled, and says whether it did.
pub(super) fn apply(patch: Option<&Patch>, caveat: &str, monitor: &Monitor) -> Result<bool> {
    let Some(patch) = patch.filter(|_| !monitor.is_cancelled()) else {
        return Ok(false);
    };
    patch.apply()?;
    for file in patch.files() {
        monitor.note(format!("patched {}{caveat}", file.path().display()));
    }
    Ok(true)
}

fn or_untested<S: Serializer>(
    status: &Option<Status>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    match status {
        Some(status) => status.serialize(serializer),
        None => serializer.serialize_str("untested"),
    }
}

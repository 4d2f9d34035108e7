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

impl Offer {
    pub(super) fn new(
        rank: usize,
        patch: &Patch,
        score: f64,
        status: Option<Status>,
        doubts: &[Doubt],
    ) -> Self {
        Self {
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
    monitor.note(format!("patched {}{caveat}", patch.path().display()));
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

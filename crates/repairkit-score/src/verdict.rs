//! How systems did on single samples, which is what paired tests compare.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::predictions::read_lines;

/// How a system did on one sample. Two runs are compared by these, whatever their representations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The sample's id.
    pub id: String,
    /// The place of the right answer among the candidates, from 1. For correct code, the right
    /// answer is the code as it is.
    #[serde(deserialize_with = "Option::deserialize")]
    pub rank: Option<usize>,
    /// Its place among the candidates that change the site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change_rank: Option<usize>,
}

/// How a system and the baselines did on one sample.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleRanks {
    /// The sample's id.
    pub id: String,
    /// Its bug. Parallel text has none.
    pub bug: Option<Arc<str>>,
    /// Its variant of the bug.
    pub variant: Option<Arc<str>>,
    /// Whether it is correct code.
    pub is_correct: bool,
    /// The system's.
    pub system: Ranks,
    /// Those of `fixed_rule`, `names_only` and `frequent_edits`, where they apply.
    pub baselines: BTreeMap<&'static str, Ranks>,
}

/// Where a system put the right answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Ranks {
    /// As [`Verdict::rank`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<usize>,
    /// As [`Verdict::change_rank`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_rank: Option<usize>,
    /// As [`Prediction::suspicion`](crate::Prediction::suspicion).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspicion: Option<f64>,
}

impl Verdict {
    /// Reads JSON Lines with `id` and `rank`, as `repairkit eval --out` writes them.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        read_lines(path.as_ref()).map_err(|error| match error {
            Error::File { path, cause } if cause.contains("missing field `rank`") => {
                let cause = "has no `rank`; give the file that `eval --out` wrote for that system";
                Error::in_file(&path)(cause)
            }
            error => error,
        })
    }

    pub(crate) fn ranks_by_id(all: &[Self]) -> FxHashMap<&String, Option<usize>> {
        all.iter()
            .map(|verdict| (&verdict.id, verdict.rank))
            .collect()
    }
}

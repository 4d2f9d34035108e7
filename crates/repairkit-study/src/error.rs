use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use repairkit_core::UnknownName;

/// Why a study could not be read, planned, run or reported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Codec(#[from] repairkit_codec::Error),
    #[error(transparent)]
    Data(#[from] repairkit_corpus::Error),
    #[error(transparent)]
    Embeddings(#[from] repairkit_embed::Error),
    #[error(transparent)]
    Files(#[from] repairkit_files::Error),
    #[error(transparent)]
    Metric(#[from] repairkit_metrics::Error),
    #[error(transparent)]
    Model(#[from] repairkit_seq2seq::Error),
    #[error(transparent)]
    Repair(#[from] repairkit_repair::Error),
    #[error(transparent)]
    Score(#[from] repairkit_score::Error),
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Invalid { path: PathBuf, cause: String },
    #[error("{}: holds something other than a run of this study; choose another folder", .0.display())]
    Occupied(PathBuf),
    /// The study contradicts itself, or lacks something.
    #[error("{0}")]
    Study(String),
    #[error("cannot write the report: {0}")]
    Render(String),
    #[error("row {name}: {cause}")]
    #[non_exhaustive]
    Row { name: String, cause: Box<Error> },
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn invalid(path: &Path, cause: impl Display) -> Self {
        Self::Invalid {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

use std::path::{Path, PathBuf};

use repairkit_core::{LineError, UnknownName};

/// Why a repairer could not be trained, opened or applied.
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
    Metric(#[from] repairkit_metrics::Error),
    #[error(transparent)]
    Model(#[from] repairkit_seq2seq::Error),
    #[error(transparent)]
    Proposer(#[from] repairkit_propose::Error),
    #[error(transparent)]
    Score(repairkit_score::Error),
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, cause: String },
    #[error("the model was trained on single lines or expressions, so it cannot insert lines")]
    CannotInsert,
    #[error("only a model of lines and a model of calls and binary expressions can be merged")]
    CannotMerge,
    #[error("`{0}` is a program or a server, and a saved or bundled model is needed here")]
    NotAModel(String),
    #[error("{}: {cause}", path.display())]
    Line { path: PathBuf, cause: LineError },
    #[error("{}: line {line} is longer than the limit of {limit} tokens", path.display())]
    LongLine {
        path: PathBuf,
        line: u32,
        limit: usize,
    },
    #[error("the model was trained on parallel text, so it has no representation for source code")]
    NotARepairer,
    #[error("the repairer's {0}")]
    NewerFormat(#[from] repairkit_atomic::NewerFormat),
    #[error(
        "the model was trained under the `paper` protocol, which never shows it correct code and \
         may show it the fix, so it cannot repair a file; train one on a `strict` data set"
    )]
    PaperModel,
    #[error(
        "the model has no threshold for telling bugs from correct code, so it must be given a line"
    )]
    CannotDetect,
    #[error(
        "a trained model keeps its layers, vocabulary and beam; only training settings can change"
    )]
    FixedShape,
    #[error(
        "{}: its architecture is not built in, and may have been edited since; give \
         --assume-unchanged to go on from it, or remove it to start afresh",
        .0.display()
    )]
    UncheckedCheckpoint(PathBuf),
    #[error("the embeddings have a vector for none of the model's source tokens")]
    UnrelatedVectors,
    #[error("the number of lines per warning must be at least 1")]
    LinesPerWarning,
    #[error("a pattern to exclude is not valid: {0}")]
    Pattern(String),
    #[error("the repairer's description is damaged: {0}")]
    Damaged(String),
    /// The failure of a [model](crate::TokenModel) of the caller's own.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// For `map_err`: names the file that a cause is about.
    pub fn in_file<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

/// What went wrong in a layer below is that layer's error, whichever crate passed it on.
impl From<repairkit_score::Error> for Error {
    fn from(error: repairkit_score::Error) -> Self {
        match error {
            repairkit_score::Error::Codec(cause) => cause.into(),
            repairkit_score::Error::Data(cause) => cause.into(),
            other => Self::Score(other),
        }
    }
}

/// For a repairer that is being scored.
impl From<Error> for repairkit_score::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Codec(cause) => cause.into(),
            Error::Score(own) => own,
            other => Self::System(other.into()),
        }
    }
}

impl From<repairkit_files::Error> for Error {
    fn from(error: repairkit_files::Error) -> Self {
        Self::Data(error.into())
    }
}

use std::path::{Path, PathBuf};

/// Why a workflow has no result. The error of a layer below is also its `source`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each wraps the error of the layer that it is named after"
)]
pub enum Error {
    /// The options contradict each other, or ask for what is not there.
    #[error("{0}")]
    Usage(String),
    /// The monitor has cancelled it.
    #[error("it was cancelled")]
    Cancelled,
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        path: PathBuf,
        #[source]
        cause: Box<Error>,
    },
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Source(#[from] repairkit_corpus::SkipReason),
    #[error("{0}")]
    Line(#[from] repairkit_core::LineError),
    #[error("{0}")]
    Files(#[from] repairkit_files::Error),
    #[error("{0}")]
    Language(#[from] repairkit_core::UnknownLanguage),
    #[error("{0}")]
    Unknown(#[from] repairkit_core::UnknownName),
    #[error("{0}")]
    Score(#[from] repairkit_score::Error),
    #[error("{0}")]
    Corpus(#[from] repairkit_corpus::Error),
    #[error("{0}")]
    Codec(#[from] repairkit_codec::Error),
    #[error("{0}")]
    Network(#[from] repairkit_seq2seq::Error),
    #[error("{0}")]
    Model(#[from] repairkit_repair::Error),
    #[error("{0}")]
    Proposer(#[from] repairkit_propose::Error),
    #[error("{0}")]
    Patch(#[from] repairkit_patch::Error),
    #[error("{0}")]
    Locate(#[from] repairkit_locate::Error),
    #[error("{0}")]
    Search(#[from] repairkit_search::Error),
    #[error("{0}")]
    Embeddings(#[from] repairkit_embed::Error),
    #[error("{0}")]
    Study(#[from] repairkit_study::Error),
    /// The checkpoint is of a run with other data or settings.
    #[error("{0}; remove it to start afresh")]
    Checkpoint(#[source] repairkit_seq2seq::Error),
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    /// Why a file that the options name will not do.
    pub(crate) fn refusal(path: &Path, message: impl Into<String>) -> Self {
        at(path)(Self::usage(message))
    }
}

/// Refuses options that contradict each other. Python and Rust programs pass no checks of clap's.
pub(super) fn refuse_if(is_wrong: bool, message: &str) -> Result<(), Error> {
    (!is_wrong)
        .then_some(())
        .ok_or_else(|| Error::usage(message))
}

/// For `map_err`: names the file that an error is about.
pub(crate) fn at<E: Into<Error>>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::InFile {
        path: path.into(),
        cause: Box::new(cause.into()),
    }
}

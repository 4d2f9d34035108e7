use std::path::{Path, PathBuf};

use repairkit_core::{Protocol, UnknownName};

/// Why a system could not be scored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Codec(#[from] repairkit_codec::Error),
    #[error(transparent)]
    Data(#[from] repairkit_corpus::Error),
    #[error(transparent)]
    Metric(#[from] repairkit_metrics::Error),
    #[error(transparent)]
    Model(#[from] repairkit_sequence::Error),
    #[error(transparent)]
    Proposer(#[from] repairkit_propose::Error),
    /// The error of the system that is being scored.
    #[error("{0}")]
    System(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("the sample `{id}` got no answer: {cause}")]
    #[non_exhaustive]
    Unanswered {
        id: String,
        cause: Box<repairkit_propose::Error>,
    },
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, cause: String },
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error("{}: holds imported tokens, not source code", .0.display())]
    NoSource(PathBuf),
    #[error("the repairer's description is damaged: {0}")]
    Damaged(String),
    #[error("the model was trained on {model}, and was given {given}")]
    #[non_exhaustive]
    OtherLanguage { model: String, given: String },
    #[error("the model was trained under the `{model}` protocol, and the data set is `{data}`")]
    #[non_exhaustive]
    OtherProtocol { model: Protocol, data: Protocol },
    #[error("there must be one prediction for each sample, in the same order")]
    Unpaired,
    #[error("CodeBLEU is for Java and JavaScript, and not for {0}")]
    NoCodeBleu(&'static str),
    #[error("reference {number}: {cause}")]
    #[non_exhaustive]
    Reference { number: usize, cause: String },
    #[error("the two runs have no sample in common")]
    NoSharedSamples,
    #[error("the score cannot be out of {out_of} tasks, since there are {tasks}")]
    OutOf { out_of: usize, tasks: usize },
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

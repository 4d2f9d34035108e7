use std::path::PathBuf;

use repairkit_core::LineError;

/// Why a proposer could not be opened, or gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Line { path: PathBuf, cause: LineError },
    #[error("a site without source text cannot be patched")]
    NoSource,
    #[error("a kind of proposer that starts with `{0}` is already registered")]
    Duplicate(String),
    /// An error of a proposer that is defined elsewhere.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// A proposer's own error, or a message.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}

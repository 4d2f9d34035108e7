use std::path::PathBuf;

use repairkit_core::LineError;

use crate::Fault;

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
    #[error("line {0} of the ranker is not a weight, a tab and a feature")]
    BadWeight(usize),
    #[error("`exec:` must be followed by a command")]
    NoCommand,
    #[error("an outside program needs a Unix system")]
    Unsupported,
    #[error("this build cannot ask a server: it lacks the feature `server` of repairkit-propose")]
    NoServerFeature,
    #[error("a server needs the name of a model (`--model-name`, or `model_name` in a study)")]
    NoModelName,
    /// It does not hold the URL, which may hold a password.
    #[error(
        "a server's URL must look like http://HOST:PORT/v1, with no user, password or query; \
         a key belongs in REPAIRKIT_API_KEY"
    )]
    BadUrl,
    #[error("the environment variable {name} {problem}")]
    #[non_exhaustive]
    Environment { name: &'static str, problem: String },
    #[error("the lines have {bytes} bytes, and a server is asked about {limit} at most")]
    #[non_exhaustive]
    TooLong { bytes: usize, limit: usize },
    #[error("the request was cancelled")]
    Cancelled,
    /// A program or a server gave no answer. `fault` and `stderr` are those of the last attempt.
    #[error("{proposer} {fault}{}", details(*attempts, stderr))]
    #[non_exhaustive]
    Failed {
        proposer: String,
        fault: Fault,
        attempts: u32,
        stderr: String,
    },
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

fn details(attempts: u32, stderr: &str) -> String {
    let mut details = String::new();
    if attempts > 1 {
        details += &format!(" (tried {attempts} times)");
    }
    if !stderr.is_empty() {
        details += "\n  its standard error ends with:";
        details.extend(stderr.lines().flat_map(|line| ["\n    ", line]));
    }
    details
}

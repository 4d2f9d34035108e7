use std::io;
use std::path::{Path, PathBuf};

/// Why embeddings could not be trained, read, written or queried.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("unknown embedding method `{0}`; the methods are cbow, skipgram, glove and fasttext")]
    UnknownMethod(String),
    #[error("the embedding setting `{name}` must be {expected}")]
    #[non_exhaustive]
    Setting {
        name: &'static str,
        expected: &'static str,
    },
    #[error(
        "nothing to learn from: no sentence has two tokens that occur {min_count} times or more"
    )]
    #[non_exhaustive]
    EmptyCorpus { min_count: u64 },
    #[error("{rows} vectors of {dimensions} dimensions do not fit in memory")]
    #[non_exhaustive]
    TooLarge { rows: usize, dimensions: usize },
    #[error("training diverged; lower the learning rate from {learning_rate}")]
    #[non_exhaustive]
    Diverged { learning_rate: f32 },
    #[error("the token {0:?} has no vector")]
    UnknownToken(String),
    #[error("{}: line {line}: {reason}", path.display())]
    #[non_exhaustive]
    Format {
        path: PathBuf,
        line: usize,
        reason: String,
    },
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }
}

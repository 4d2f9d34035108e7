use std::io;
use std::path::{Path, PathBuf};

/// Why a project's files could not be listed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("git cannot tell what has changed: {0}")]
    Git(String),
}

/// For `map_err`: names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.into(),
        cause,
    }
}

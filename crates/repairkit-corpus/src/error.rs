//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use repairkit_core::UnknownName;

use crate::Split;

/// Why a corpus or a data set cannot be made or read. Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    /// A file or folder cannot be read or written.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
    /// A file is not what it should be, or was written by a later release.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    Invalid { path: PathBuf, cause: String },
    /// The output path is in use.
    #[error("{} holds something other than {what}; name a new or empty folder", .path.display())]
    #[non_exhaustive]
    Occupied { path: PathBuf, what: &'static str },
    /// A corpus gives nothing to learn from.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    EmptyCorpus { path: PathBuf, cause: String },
    /// A split holds no samples.
    #[error("{}: the {split} split has no samples", .path.display())]
    #[non_exhaustive]
    EmptySplit { path: PathBuf, split: Split },
    /// There are too few projects or files for three splits.
    #[error("{}: training, validation and test need three {units}, and it has {found}", .path.display())]
    #[non_exhaustive]
    TooFewToSplit {
        path: PathBuf,
        units: &'static str,
        found: usize,
    },
    /// Parallel files differ in length.
    #[error("{} has {source_lines} lines, but {} has {target_lines}", .source_path.display(), .target_path.display())]
    #[non_exhaustive]
    UnequalLengths {
        source_path: PathBuf,
        source_lines: usize,
        target_path: PathBuf,
        target_lines: usize,
    },
    /// npm cannot be started.
    #[error("cannot run {}: {cause}; install Node.js, or use a folder of your own as the corpus", .program.display())]
    #[non_exhaustive]
    NoNpm { program: PathBuf, cause: io::Error },
    /// A package or a repository cannot be fetched or unpacked.
    #[error("cannot fetch {package}: {cause}")]
    #[non_exhaustive]
    Fetch { package: String, cause: String },
    /// A day is misspelt.
    #[error("`{0}` is not a day such as 2025-01-31")]
    NotADate(String),
    /// Two mutation operators share a name.
    #[error("the name `{0}` is taken by another bug")]
    NameTaken(String),
    /// A bug or a split does not exist.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
}

impl From<repairkit_files::Error> for Error {
    fn from(error: repairkit_files::Error) -> Self {
        match error {
            repairkit_files::Error::Io { path, cause } => Self::Io { path, cause },
            other => Self::invalid(Path::new("."), other),
        }
    }
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Io {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn empty_corpus(path: &Path, cause: impl Into<String>) -> Error {
        let (path, cause) = (path.into(), cause.into());
        Error::EmptyCorpus { path, cause }
    }

    pub(crate) fn occupied(path: &Path, what: &'static str) -> Error {
        let path = path.into();
        Error::Occupied { path, what }
    }

    pub(crate) fn invalid(path: &Path, cause: impl ToString) -> Error {
        Error::Invalid {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}

use std::io;
use std::path::{Path, PathBuf};

/// Why a bug could not be located.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Validation(#[from] repairkit_patch::Error),
    #[error(transparent)]
    Files(#[from] repairkit_files::Error),
    #[error(
        "the tests already pass, so they show no bug; if the command's status is always 0, as after a pipe, give --fail-on"
    )]
    TestsPass,
    /// It holds the end of the command's output, as a clause.
    #[error("the test command failed, but its reports show no failing test{0}")]
    FailureNotReported(String),
    #[error("{} may be {} or {}; give its path from the project's folder", named.display(), first.display(), second.display())]
    #[non_exhaustive]
    Ambiguous {
        named: PathBuf,
        first: PathBuf,
        second: PathBuf,
    },
    #[error("the list of locations names no source file of the project; its first is {}", .0.display())]
    ForeignLocations(PathBuf),
    #[error(
        "found no test command in package.json, pom.xml, build.gradle or build.xml; name one with --test"
    )]
    NoTestCommand,
    #[error("{} holds no source file of a known language", .0.display())]
    NoSources(PathBuf),
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Report { path: PathBuf, cause: String },
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
    /// The error of a localiser from another crate.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

/// For `map_err`: names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}

use std::io;
use std::path::{Path, PathBuf};

use repairkit_core::EditError;

use crate::Run;

/// Why a patch could not be made, applied or validated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("{}: the patches overlap or are for different files", .0.display())]
    Conflict(PathBuf),
    #[error("{} has changed since it was read, so it is left as it is", .0.display())]
    Changed(PathBuf),
    #[error("{} {reason}, so it is left as it is", path.display())]
    #[non_exhaustive]
    Protected { path: PathBuf, reason: &'static str },
    #[error("not a regular expression: {0}")]
    Pattern(String),
    #[error("{} is outside the project folder {}", file.display(), project.display())]
    #[non_exhaustive]
    OutsideProject { file: PathBuf, project: PathBuf },
    #[error("validation needs a build command or a test command")]
    NoCommand,
    /// The build does not pass on the unpatched project, or a command cannot be run.
    #[error("before any patch, {}{}", .0, indented(&.0.output))]
    Baseline(Run),
    #[error("validation was cancelled")]
    Cancelled,
    #[error("validation needs a Unix system")]
    Unsupported,
    #[error("{}: line {line}: expected FILE:LINE, found `{text}`", path.display())]
    #[non_exhaustive]
    BadLocation {
        path: PathBuf,
        line: usize,
        text: String,
    },
    #[error("{} lists no location", .0.display())]
    NoLocations(PathBuf),
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
}

/// For `map_err`: names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}

fn indented(output: &str) -> String {
    output.lines().flat_map(|line| ["\n    ", line]).collect()
}

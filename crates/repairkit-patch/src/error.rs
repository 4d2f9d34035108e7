use std::io;
use std::path::{Path, PathBuf};

use repairkit_core::EditError;

use crate::{Denial, Run, last_lines};

/// Why a patch could not be made, applied or validated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("{}: the patches overlap or are for different versions of the file", .0.display())]
    Conflict(PathBuf),
    #[error("{} has changed since it was read, so it is left as it is", .0.display())]
    Changed(PathBuf),
    #[error("{} {reason}, so it is left as it is", path.display())]
    #[non_exhaustive]
    Protected { path: PathBuf, reason: &'static str },
    #[error("the diff {0}")]
    Diff(String),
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
    /// Unpatched, the commands fail for want of something outside their confinement.
    #[error("before any patch, {0}")]
    Denied(Denial),
    #[error(
        "this system cannot confine the candidates, which could then change any of your files: it has \
         neither user namespaces, nor Landlock (Linux 6.2), nor sandbox-exec; `--unconfined` runs them all the same"
    )]
    CannotConfine,
    #[error(
        "the {} command `{}` works on {} itself, and not on the copy that is patched; \
         it starts at the top of that copy, so name the project's files by relative paths",
        run.stage, run.command, project.display()
    )]
    TestsOriginal { run: Run, project: PathBuf },
    /// The test command fails for a reason that no patch can change.
    #[error("{}, with no sign that it ran the project's code{}", .0, indented(&.0.output))]
    NoCodeTested(Run),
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
    last_lines(output, 40)
        .iter()
        .flat_map(|line| ["\n    ", line])
        .collect()
}

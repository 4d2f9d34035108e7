//! The one way that the `git` program is run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Git sets these for its hooks, and they would lead any command to the hook's repository.
pub const POINTERS: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];
/// With these, reading writes no index and runs no program that the project's settings name.
const NEUTRAL: &str = "--literal-pathspecs --no-optional-locks -c core.fsmonitor=false \
    -c diff.autoRefreshIndex=false -c diff.relative=false";

/// `git` with some words and then some arguments, for the repository that holds `folder`.
pub fn command(folder: &Path, words: &str, arguments: &[&OsStr]) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(NEUTRAL.split_whitespace());
    git.args(words.split_whitespace())
        .args(arguments)
        .stdin(Stdio::null());
    POINTERS.iter().for_each(|name| _ = git.env_remove(name));
    git
}

/// What a command prints, without the last line's end. The error is git's own message.
pub fn output(git: &mut Command) -> Result<String, String> {
    let output = git
        .output()
        .map_err(|cause| format!("cannot run git: {cause}"))?;
    let [printed, message] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match output.status.success() {
        true => Ok(printed.trim_end_matches('\n').into()),
        false => Err(message.trim().into()),
    }
}

/// The [`output`] of a [`command`].
pub fn run(folder: &Path, words: &str, arguments: &[&OsStr]) -> Result<String, String> {
    output(&mut command(folder, words, arguments))
}

/// The top of the working tree that holds a folder, without symbolic links. A bare repository has none.
pub fn work_tree(folder: &Path) -> Result<PathBuf, String> {
    let top = run(folder, "rev-parse --show-toplevel", &[])?;
    std::fs::canonicalize(top).map_err(|cause| cause.to_string())
}

//! A repository for the copy, which reads the real one's objects and cannot write to it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Git sets these for its hooks, and they would lead a command to the real repository.
const POINTERS: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

pub(super) fn forget_repository(command: &mut Command) -> &mut Command {
    POINTERS
        .iter()
        .fold(command, |it, name| it.env_remove(name))
}

pub(super) fn work_tree(project: &Path) -> Option<PathBuf> {
    let tree = git(project, ["rev-parse", "--show-toplevel"])?;
    (fs::canonicalize(tree).ok()).filter(|tree| project.starts_with(tree))
}

/// Makes `to` a `.git` folder with the work tree's branches, tags and index, and without a remote or hooks.
pub(super) fn clone(tree: &Path, to: &Path) -> Option<()> {
    let options = "clone --quiet --mirror --shared --template= --origin=origin .";
    git(
        tree,
        options.split(' ').map(OsStr::new).chain([to.as_os_str()]),
    )?;
    for setting in [
        ["--remove-section", "remote.origin"],
        ["core.bare", "false"],
    ] {
        git(to, ["config", "--file", "config"].iter().chain(&setting))?;
    }
    let index = git(tree, ["rev-parse", "--git-path", "index"])?;
    let index = tree.join(index);
    // A new repository has none.
    _ = fs::copy(&index, to.join("index"));
    // A split index keeps most of its entries in a second file.
    for entry in fs::read_dir(index.parent()?).ok()?.flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with("sharedindex.")
        {
            fs::copy(entry.path(), to.join(entry.file_name())).ok()?;
        }
    }
    Some(())
}

fn git(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Option<String> {
    let mut git = Command::new("git");
    forget_repository(git.current_dir(folder).args(arguments).stdin(Stdio::null()));
    let output = git.output().ok().filter(|it| it.status.success())?;
    let text = String::from_utf8(output.stdout).ok()?;
    Some(text.trim_end_matches('\n').into())
}

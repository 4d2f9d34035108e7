//! A repository for the copy, which reads the real one's objects and cannot write to it.

use std::fs;
use std::path::Path;

use repairkit_files::git;

/// Makes `to` a `.git` folder with the work tree's branches, tags and index, and without a remote or hooks.
pub(super) fn clone(tree: &Path, to: &Path) -> Option<()> {
    git::run(
        tree,
        "clone --quiet --mirror --shared --template= --origin=origin .",
        &[to.as_ref()],
    )
    .ok()?;
    for setting in ["--remove-section remote.origin", "core.bare false"] {
        git::run(to, &format!("config --file config {setting}"), &[]).ok()?;
    }
    let index = git::run(tree, "rev-parse --git-path index", &[]).ok()?;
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

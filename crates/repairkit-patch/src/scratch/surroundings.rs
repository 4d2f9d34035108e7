//! What a package of a workspace finds in the folders above it: dependencies and settings.

use std::fs;
use std::io;
use std::path::Path;

use super::DEPENDENCIES;
use super::mirror::{Mirror, NOT_COPIED};

/// A larger file is no setting.
const LARGEST_SETTINGS: u64 = 1 << 20;
/// The other hidden folders among dependencies are caches, which tools write to.
const HIDDEN_DEPENDENCIES: [&str; 2] = [".bin", ".pnpm"];

/// The highest folder that is the project, its git work tree, or one with dependencies.
pub(super) fn top<'a>(project: &'a Path, work_tree: Option<&Path>) -> &'a Path {
    let matters = |it: &&Path| Some(*it) == work_tree || it.join(DEPENDENCIES).is_dir();
    project
        .ancestors()
        .filter(matters)
        .last()
        .unwrap_or(project)
}

/// Makes the folders above the project's copy, with links to their dependencies and copies of their
/// small files. Their other folders are left out, so that no command writes into them.
pub(super) fn copy(around: &Mirror, project: &Mirror) -> io::Result<()> {
    fs::create_dir_all(&project.copy)?;
    let above = project.original.ancestors().skip(1);
    for folder in above.take_while(|it| it.starts_with(&around.original)) {
        for path in entries(folder) {
            let is_small =
                fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SETTINGS);
            if path.ends_with(DEPENDENCIES) {
                link_packages(&path, &around.moved(&path), project)?;
            } else if is_small && !NOT_COPIED.iter().any(|name| path.ends_with(name)) {
                // One that cannot be read is of no use to the project either.
                _ = fs::copy(&path, around.moved(&path));
            }
        }
    }
    Ok(())
}

/// One link for each package, since one of them may be the project itself.
fn link_packages(folder: &Path, copy: &Path, project: &Mirror) -> io::Result<()> {
    fs::create_dir_all(copy)?;
    for path in entries(folder) {
        let name = path.file_name().unwrap_or_default();
        let (text, link) = (name.to_string_lossy(), copy.join(name));
        if text.starts_with('@') {
            link_packages(&path, &link, project)?;
        } else if !link.exists()
            && (!text.starts_with('.') || HIDDEN_DEPENDENCIES.contains(&&*text))
        {
            project.link(&path, &link)?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

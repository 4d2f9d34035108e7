//! What a package finds in the folders above it: dependencies, and the settings of its workspace.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::mirror::{Mirror, NOT_COPIED};
use super::{DEPENDENCIES, plug_and_play};

/// A larger file is no setting.
const LARGEST_SETTINGS: u64 = 1 << 20;
/// The other hidden entries among dependencies are caches, which tools write to.
const HIDDEN_DEPENDENCIES: [&str; 5] = [
    ".bin",
    ".pnpm",
    ".modules.yaml",
    ".yarn-state.yml",
    ".yarn-integrity",
];
/// Each marks the top of a workspace, as the key `workspaces` of a `package.json` does.
const WORKSPACE_FILES: [&str; 4] = [
    "pnpm-workspace.yaml",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
];

/// The highest folder that is the project, its workspace, or one with dependencies.
pub(super) fn top<'a>(project: &'a Path, work_tree: Option<&Path>) -> &'a Path {
    let needed = plug_and_play::needed(project);
    let holds_needed = project
        .ancestors()
        .find(|folder| needed.iter().all(|path| path.starts_with(folder)));
    let matters = |folder: &&Path| {
        [work_tree, holds_needed].contains(&Some(*folder))
            || is_workspace(folder)
            || folder.join(DEPENDENCIES).is_dir()
    };
    project
        .ancestors()
        .filter(matters)
        .last()
        .unwrap_or(project)
}

/// Makes the folders above the project's copy, with links to their dependencies. Within the project's
/// workspace or repository they get copies of their small files, and links to the rest if nothing can write through them. Further up, files are the user's
/// own business, but for those that Node and TypeScript look for.
pub(super) fn copy(
    around: &Mirror,
    project: &Mirror,
    work_tree: Option<&Path>,
    is_confined: bool,
) -> io::Result<()> {
    fs::create_dir_all(&project.copy)?;
    for path in plug_and_play::needed(&project.original) {
        let copy = around.moved(&path);
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        (Mirror::new(&path, copy).restore(&[], &AtomicBool::new(false)))
            .map_err(io::Error::other)?;
    }
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    let mut above: Vec<_> = project.original.ancestors().skip(1).collect();
    above.retain(|folder| folder.starts_with(&around.original));
    let mut is_in_workspace = false;
    for folder in above.into_iter().rev() {
        // People keep their dotfiles in a repository.
        let is_personal = home.as_ref().is_some_and(|home| home.starts_with(folder));
        is_in_workspace |= !is_personal && (Some(folder) == work_tree || is_workspace(folder));
        for path in entries(folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_resolved = name == "package.json" || name.starts_with("tsconfig");
            let is_small = || {
                fs::metadata(&path)
                    .is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SETTINGS)
            };
            if name == DEPENDENCIES {
                link_packages(&path, &around.moved(&path), project)?;
            } else if (is_in_workspace || is_resolved)
                && !NOT_COPIED.contains(&&*name)
                && is_small()
            {
                // One that cannot be read is of no use to the project either.
                _ = fs::copy(&path, around.moved(&path));
            } else if is_in_workspace
                && is_confined
                && !name.starts_with('.')
                && fs::symlink_metadata(around.moved(&path)).is_err()
            {
                project.link(&path, &around.moved(&path))?;
            }
        }
    }
    Ok(())
}

fn is_workspace(folder: &Path) -> bool {
    let package = || fs::read_to_string(folder.join("package.json"));
    WORKSPACE_FILES
        .iter()
        .any(|name| folder.join(name).exists())
        || package().is_ok_and(|text| text.contains("\"workspaces\""))
}

/// One link for each package, since one of them may be the project itself.
fn link_packages(folder: &Path, copy: &Path, project: &Mirror) -> io::Result<()> {
    fs::create_dir_all(copy)?;
    for path in entries(folder) {
        let name = path.file_name().unwrap_or_default();
        let (text, link) = (name.to_string_lossy(), copy.join(name));
        if text.starts_with('@') {
            link_packages(&path, &link, project)?;
        } else if fs::symlink_metadata(&link).is_err()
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

//! The part of a `node_modules` that a copy holds itself, where the rest is mounted beneath it.

use std::fs;
use std::io;
use std::path::Path;

use super::mirror::Mirror;
use crate::folder::remove;

/// Empties the copy of `folder`, and gives it the links that would lead astray from there: the
/// absolute ones, and those that leave the project.
pub(super) fn link_outsiders(folder: &Path, project: &Mirror) -> io::Result<()> {
    remove(&project.moved(folder))?;
    fs::create_dir_all(project.moved(folder))?;
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_outside =
                || fs::canonicalize(&path).is_ok_and(|real| !real.starts_with(&project.original));
            match fs::read_link(&path) {
                Ok(target) if target.is_absolute() || is_outside() => {
                    fs::create_dir_all(project.moved(&folder))?;
                    project.link(&path, &project.moved(&path))?;
                }
                Err(_) if (name.starts_with('@') || name == ".bin") && path.is_dir() => {
                    folders.push(path)
                }
                _ => {}
            }
        }
    }
    Ok(())
}

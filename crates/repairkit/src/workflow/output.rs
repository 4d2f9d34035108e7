//! Files that appear whole.

use std::path::Path;

use repairkit_atomic::Staged;

use super::{Error, Result, at};

/// A file to be written beside `path` and then committed there, so that a failed run replaces nothing.
pub fn staged(path: &Path) -> Result<Staged> {
    if path.is_dir() {
        let refusal = "is a folder, and a file is to be written there";
        return Err(Error::refusal(path, refusal));
    }
    Staged::new(path).map_err(at(path))
}

pub fn save(path: &Path, text: &str) -> Result<()> {
    let staged = staged(path)?;
    std::fs::write(staged.path(), text).map_err(at(path))?;
    staged.commit().map_err(at(path))
}

//! Writes that a reader sees whole or not at all, even if the process is killed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempDir;

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let staging = staging_beside(path)?;
    let staged = staging.path().join("new");
    write_durably(&staged, bytes)?;
    fs::rename(staged, path)
}

/// A folder cannot be renamed over another, so an old one first moves into the staging folder.
pub(crate) fn write_folder(path: &Path, files: &[(&str, &[u8])]) -> io::Result<()> {
    // A link to a folder stays a link.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let staging = staging_beside(path)?;
    let (new, old) = (staging.path().join("new"), staging.path().join("old"));
    fs::create_dir(&new)?;
    for (name, bytes) in files {
        write_durably(&new.join(name), bytes)?;
    }
    if path.exists() {
        fs::rename(path, &old)?;
    }
    fs::rename(new, path).inspect_err(|_| {
        if old.exists() && fs::rename(&old, path).is_err() {
            _ = staging.keep();
        }
    })
}

fn staging_beside(path: &Path) -> io::Result<TempDir> {
    let path = std::path::absolute(path)?;
    let parent = path.parent().unwrap_or(&path);
    fs::create_dir_all(parent)?;
    tempfile::Builder::new()
        .prefix(".saving-")
        .tempdir_in(parent)
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

//! One process at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// An exclusive lock on a file, which exists only while it is held. It ends with its process.
///
/// Some cluster file systems have no locks. There, taking one succeeds and keeps nobody out.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    /// Absent where the file system has no locks.
    file: Option<File>,
}

impl Lock {
    /// Takes the lock, or fails with [`ErrorKind::ResourceBusy`] if another holds it.
    pub fn new(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::take(path.as_ref(), File::try_lock)
    }

    /// Takes the lock once it is free.
    pub fn wait(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::take(path.as_ref(), |file| {
            file.lock().map_err(TryLockError::Error)
        })
    }

    pub(crate) fn is_exclusive(&self) -> bool {
        self.file.is_some()
    }

    fn take(path: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        // The last holder removes the file, and perhaps its folder, at any point of this loop.
        loop {
            match fs::create_dir_all(folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && is_free(folder) => {
                    continue;
                }
                created => created?,
            }
            let file = match File::create(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && is_free(folder) => continue,
                file => file?,
            };
            match lock(&file) {
                Ok(()) if !is_at(&file, &path) => {}
                Err(TryLockError::WouldBlock) => {
                    let cause = "another process is writing it";
                    return Err(io::Error::new(ErrorKind::ResourceBusy, cause));
                }
                locked => {
                    let file = locked.is_ok().then_some(file);
                    return Ok(Self { path, file });
                }
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

/// Whether a folder is gone, or was made again by another writer with room for a lock.
fn is_free(folder: &Path) -> bool {
    match tempfile::tempfile_in(folder) {
        Ok(_) => true,
        Err(_) => folder.symlink_metadata().is_err(),
    }
}

#[cfg(unix)]
fn is_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    matches!((file.metadata(), path.metadata()), (Ok(open), Ok(named)) if open.ino() == named.ino())
}

#[cfg(not(unix))]
fn is_at(_: &File, path: &Path) -> bool {
    path.exists()
}

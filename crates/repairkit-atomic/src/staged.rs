//! Writing beside a destination, and moving the result there.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::Lock;

const LOCK: &str = "lock";
const NEW: &str = "new";
const OLD: &str = "old";

/// The scratch folders of this process. A commit holds the lock while it moves things.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A file or folder on its way to a destination. Dropping it leaves the destination as it was.
///
/// It lies in a hidden folder `.NAME.staged` beside the destination. The next writer clears what a
/// killed one left there.
#[derive(Debug)]
pub struct Staged {
    destination: PathBuf,
    // Fields are dropped in this order.
    scratch: TempDir,
    _lock: Lock,
    _area: Area,
}

/// The hidden folder, which its last user removes.
#[derive(Debug)]
struct Area(PathBuf);

/// Replaces a file in one step, after any other writer of it. It makes the folders above it.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let staged = Staged::wait(path)?;
    fs::write(staged.path(), bytes)?;
    staged.commit()
}

/// Removes all that this process has staged, and calls `then` before anything else can be committed.
/// It is for a handler of signals that is about to exit, since no destructor will run.
pub fn discard_all<T>(then: impl FnOnce() -> T) -> T {
    let live = LIVE.lock();
    for scratch in live.iter() {
        // Once it has another name, a thread that still writes can add no file to it.
        let discarded = scratch.with_extension("discarded");
        _ = fs::rename(scratch, &discarded).and_then(|()| fs::remove_dir_all(discarded));
        _ = fs::remove_file(scratch.with_file_name(LOCK));
        _ = scratch.parent().map(fs::remove_dir);
    }
    then()
}

impl Staged {
    /// Starts on a destination, unless another writer has. A symbolic link there stays a link.
    pub fn new(destination: impl AsRef<Path>) -> io::Result<Self> {
        Self::start(destination.as_ref(), Lock::new)
    }

    /// As [`new`](Self::new), once any other writer has finished.
    pub fn wait(destination: impl AsRef<Path>) -> io::Result<Self> {
        Self::start(destination.as_ref(), Lock::wait)
    }

    /// Where to create the file or folder.
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join(NEW)
    }

    /// Flushes what is at [`path`](Self::path) to disk, and moves it to the destination. A file
    /// replaces a file, and a folder replaces a folder with all that it holds.
    pub fn commit(self) -> io::Result<()> {
        self.commit_by(|from, to| fs::rename(from, to))
    }

    fn commit_by(mut self, rename: impl Fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
        let (new, old) = (self.path(), self.scratch.path().join(OLD));
        sync(&new)?;
        let _moving = LIVE.lock();
        if !(new.is_dir() && self.destination.is_dir()) {
            return rename(&new, &self.destination);
        }
        // A folder cannot be renamed over another.
        rename(&self.destination, &old)?;
        let Err(error) = rename(&new, &self.destination) else {
            return Ok(());
        };
        if rename(&old, &self.destination).is_ok() {
            return Err(error);
        }
        self.scratch.disable_cleanup(true);
        let cause = format!("{error}; what it held is now in {}", old.display());
        Err(io::Error::new(error.kind(), cause))
    }

    fn start(destination: &Path, lock: fn(PathBuf) -> io::Result<Lock>) -> io::Result<Self> {
        let destination =
            fs::canonicalize(destination).or_else(|_| std::path::absolute(destination))?;
        let destination: PathBuf = destination.components().collect();
        let name = destination.file_name().unwrap_or_default();
        let hidden = [OsStr::new("."), name, OsStr::new(".staged")].join(OsStr::new(""));
        let area = Area(destination.with_file_name(hidden));
        let lock = lock(area.0.join(LOCK))?;
        if lock.is_exclusive() {
            area.recover(&destination)?;
        }
        let scratch = TempDir::new_in(&area.0)?;
        LIVE.lock().push(scratch.path().into());
        Ok(Self {
            destination,
            scratch,
            _lock: lock,
            _area: area,
        })
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        LIVE.lock().retain(|path| path != self.scratch.path());
    }
}

impl Area {
    /// Clears the work of killed writers, and puts back a folder that one had moved away.
    fn recover(&self, destination: &Path) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let scratch = entry?.path();
            if scratch.join(OLD).exists() && !destination.exists() {
                fs::rename(scratch.join(OLD), destination)?;
            }
            if scratch.is_dir() {
                fs::remove_dir_all(scratch)?;
            }
        }
        Ok(())
    }
}

impl Drop for Area {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.0);
    }
}

fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| sync(&entry?.path()));
    }
    // Windows flushes only a file that is open for writing.
    let file = File::options().read(true).write(cfg!(windows)).open(path);
    file?.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_cannot_be_put_back_is_kept_and_named() {
        let parent = tempfile::tempdir().unwrap();
        let out = parent.path().canonicalize().unwrap().join("data");
        write(out.join("samples"), "old").unwrap();
        let staged = Staged::new(&out).unwrap();
        fs::create_dir(staged.path()).unwrap();
        let error = staged.commit_by(|from, to| match to == out {
            true => Err(io::Error::other("the disk is full")),
            false => fs::rename(from, to),
        });
        let message = error.unwrap_err().to_string();
        let kept = Path::new(message.split_once("is now in ").unwrap().1);
        assert_eq!(fs::read_to_string(kept.join("samples")).unwrap(), "old");
    }
}

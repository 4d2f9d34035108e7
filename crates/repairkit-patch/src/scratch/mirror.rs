//! Keeping one folder equal to another.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Error;
use crate::error::at;
use crate::folder::{Folder, open_up, remove};

/// Large, and in a worktree a way back into the user's repository.
pub(super) const NOT_COPIED: [&str; 3] = [".git", ".hg", ".svn"];

#[derive(Debug)]
pub(super) struct Mirror {
    pub original: PathBuf,
    pub copy: PathBuf,
}

impl Mirror {
    pub fn new(original: &Path, copy: PathBuf) -> Self {
        let original = original.into();
        Self { original, copy }
    }

    /// Returns what it passed over. A folder with a `trusted` name is left as it is once it exists.
    pub fn restore(&self, trusted: &[&str], cancel: &AtomicBool) -> Result<Vec<PathBuf>, Error> {
        self.restore_with(trusted, &|_| false, cancel)
    }

    /// The same, but for the places in the copy that `is_provided` fills in another way.
    pub fn restore_with(
        &self,
        trusted: &[&str],
        is_provided: &dyn Fn(&Path) -> bool,
        cancel: &AtomicBool,
    ) -> Result<Vec<PathBuf>, Error> {
        let (mut pending, mut passed_over) = (vec![self.original.clone()], Vec::new());
        while let Some(original) = pending.pop() {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let copy = self.moved(&original);
            if trusted.iter().any(|name| original.ends_with(name)) && copy.exists()
                || is_provided(&copy)
            {
                continue;
            }
            match self.restore_one(&original, &copy) {
                Ok(children) => pending.extend(children),
                Err(error) if original != self.original && is_out_of_reach(&error) => {
                    passed_over.push(original);
                }
                Err(error) => return Err(at(&original)(error)),
            }
        }
        Ok(passed_over)
    }

    /// A path in the original leads to its copy, and any other stays as it is.
    pub fn moved(&self, path: &Path) -> PathBuf {
        let inside = path.strip_prefix(&self.original);
        inside.map_or_else(|_| path.into(), |it| self.copy.iter().chain(it).collect())
    }

    /// A link into the project must lead into the copy, or a build could write through it.
    pub fn link(&self, original: &Path, copy: &Path) -> io::Result<()> {
        let target = fs::canonicalize(original).or_else(|_| fs::read_link(original))?;
        #[cfg(unix)]
        return std::os::unix::fs::symlink(self.moved(&target), copy);
        #[cfg(not(unix))]
        return Err(ErrorKind::Unsupported.into());
    }

    /// Returns the entries of a folder, which are still to be restored.
    fn restore_one(&self, original: &Path, copy: &Path) -> io::Result<Vec<PathBuf>> {
        let wanted = fs::symlink_metadata(original)?;
        let is_intact = fs::symlink_metadata(copy).is_ok_and(|found| is_same(&wanted, &found));
        if !is_intact {
            remove(copy)?;
            self.create(original, &wanted, copy)?;
        }
        let mut children = Vec::new();
        if wanted.is_dir() {
            open_up(copy)?;
            for entry in fs::read_dir(copy)? {
                let entry = entry?;
                if fs::symlink_metadata(original.join(entry.file_name())).is_err() {
                    remove(&entry.path())?;
                }
            }
            for entry in fs::read_dir(original)? {
                let path = entry?.path();
                if !NOT_COPIED.iter().any(|name| path.ends_with(name)) && !Folder::is_at(&path) {
                    children.push(path);
                }
            }
        }
        Ok(children)
    }

    /// Sockets, pipes and devices are left out.
    fn create(&self, original: &Path, metadata: &Metadata, copy: &Path) -> io::Result<()> {
        if metadata.is_dir() {
            fs::create_dir(copy)?;
        } else if metadata.is_file() {
            fs::copy(original, copy)?;
            // Incremental builds go by these times.
            File::open(copy)?.set_modified(metadata.modified()?)?;
        } else if metadata.is_symlink() {
            self.link(original, copy)?;
        }
        Ok(())
    }
}

fn is_out_of_reach(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::PermissionDenied
    )
}

fn is_same(a: &Metadata, b: &Metadata) -> bool {
    let stamp = |it: &Metadata| (it.len(), it.modified().ok(), it.permissions());
    (a.is_dir() && b.is_dir()) || (a.is_file() && b.is_file() && stamp(a) == stamp(b))
}

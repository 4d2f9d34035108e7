//! A scratch copy of a project, removed when dropped.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use crate::Error;
use crate::error::at;

/// Large, not needed by a build, and in a worktree a way back into the user's repository.
const NOT_COPIED: [&str; 3] = [".git", ".hg", ".svn"];

pub(crate) struct Scratch {
    project: PathBuf,
    root: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    /// It stays empty until [`restore`](Self::restore).
    pub fn new(project: &Path) -> Result<Self, Error> {
        let project = fs::canonicalize(project).map_err(at(project))?;
        let temporary = std::env::temp_dir();
        let temporary = fs::canonicalize(&temporary).map_err(at(&temporary))?;
        let folder = TempDir::with_prefix_in("repairkit-", &temporary).map_err(at(&temporary))?;
        // Some build tools take the project's name from its folder.
        let name = project.file_name().unwrap_or("project".as_ref());
        Ok(Self {
            root: folder.path().join(name),
            project,
            _folder: folder,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where the copy of a file of the project lies.
    pub fn copy_of(&self, file: &Path) -> Result<PathBuf, Error> {
        let real = fs::canonicalize(file).map_err(at(file))?;
        self.moved(&real).ok_or_else(|| Error::OutsideProject {
            file: file.to_owned(),
            project: self.project.clone(),
        })
    }

    /// Makes the copy equal to the project, copying only the files that differ in size or time.
    pub fn restore(&self, cancel: &AtomicBool) -> Result<(), Error> {
        let mut pending = vec![(self.project.clone(), self.root.clone())];
        while let Some((original, copy)) = pending.pop() {
            if cancel.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let children = self.restore_one(&original, &copy).map_err(at(&original))?;
            pending.extend(children);
        }
        Ok(())
    }

    /// Returns the entries of a folder, which are still to be restored.
    fn restore_one(&self, original: &Path, copy: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let wanted = fs::symlink_metadata(original)?;
        let is_intact = fs::symlink_metadata(copy).is_ok_and(|found| is_same(&wanted, &found));
        if !is_intact {
            remove(copy)?;
            self.create(original, &wanted, copy)?;
        }
        let mut children = Vec::new();
        if wanted.is_dir() {
            for entry in fs::read_dir(copy)? {
                let entry = entry?;
                if fs::symlink_metadata(original.join(entry.file_name())).is_err() {
                    remove(&entry.path())?;
                }
            }
            for entry in fs::read_dir(original)? {
                let entry = entry?;
                let (name, path) = (entry.file_name(), entry.path());
                // The temporary folder may itself lie in the project.
                if !NOT_COPIED.iter().any(|&it| name == it) && Some(&*path) != self.root.parent() {
                    children.push((path, copy.join(name)));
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
            // A link into the project must lead into the copy, or a build could write through it.
            let target = fs::canonicalize(original).or_else(|_| fs::read_link(original))?;
            symlink(self.moved(&target).unwrap_or(target), copy)?;
        }
        Ok(())
    }

    fn moved(&self, path: &Path) -> Option<PathBuf> {
        Some(self.root.join(path.strip_prefix(&self.project).ok()?))
    }
}

fn is_same(a: &Metadata, b: &Metadata) -> bool {
    let stamp = |it: &Metadata| (it.len(), it.modified().ok(), it.permissions());
    (a.is_dir() && b.is_dir()) || (a.is_file() && b.is_file() && stamp(a) == stamp(b))
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

//! Where a project's files come from.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::{Encoding, SourceFile};

/// A tree of files, such as a folder or a commit. A failure to read is an absent file.
pub trait Files: Send + Sync {
    /// Whether there is a file at this path.
    fn is_file(&self, path: &Path) -> bool;

    /// The file at this path.
    fn read(&self, path: &Path) -> Option<SourceFile>;

    /// The paths of the files directly in a folder, sorted.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// What names a file's content, if the tree knows that without reading it, as git does.
    /// [`Projects`](crate::Projects) then parses that content once for all its trees.
    fn content_id(&self, _path: &Path) -> Option<String> {
        None
    }

    /// The one spelling that all paths to a file share, whether or not the file exists.
    ///
    /// This default takes out `.` and `..`. A tree with links must follow them too.
    fn real_path(&self, path: &Path) -> PathBuf {
        without_dots(path)
    }
}

/// Files on disk. Relative paths start at a folder, and imports may lead out of it.
#[derive(Clone, Debug)]
pub struct DiskFiles(PathBuf, Encoding);

/// Files in memory, collected from pairs of path and text.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, String>);

impl DiskFiles {
    /// Takes relative paths from `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Path::new(".").join(folder.into()), Encoding::UTF_8)
    }

    /// Reads them in this encoding.
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self(self.0, encoding)
    }
}

impl Files for DiskFiles {
    fn is_file(&self, path: &Path) -> bool {
        self.0.join(path).is_file()
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        // Opening a named pipe would wait for a writer.
        let path = Some(self.0.join(path)).filter(|path| path.is_file())?;
        SourceFile::read_as(path, self.1).ok()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.0.join(folder).read_dir().into_iter().flatten();
        let paths = entries
            .flatten()
            .map(|entry| folder.join(entry.file_name()));
        let mut paths: Vec<_> = paths.filter(|path| self.is_file(path)).collect();
        paths.sort();
        paths
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let path = self.0.join(path);
        let real = path.ancestors().find_map(|existing| {
            let rest = path.strip_prefix(existing).ok()?;
            Some(existing.canonicalize().ok()?.join(rest))
        });
        without_dots(real.as_ref().unwrap_or(&path))
    }
}

impl<P: AsRef<Path>, T: Into<String>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let entry = |(path, text): (P, T)| (without_dots(path.as_ref()), text.into());
        Self(files.into_iter().map(entry).collect())
    }
}

impl Files for MemoryFiles {
    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        SourceFile::new(path, self.0.get(path)?).ok()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.0.range(folder.to_owned()..).map(|(path, _)| path);
        (paths.take_while(|path| path.starts_with(folder)))
            .filter(|path| path.parent() == Some(folder))
            .cloned()
            .collect()
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(part),
        }
    }
    result
}

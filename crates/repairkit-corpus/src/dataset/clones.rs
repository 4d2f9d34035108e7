//! A sample's project as it was before its commit, read from a clone without a checkout.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use repairkit_core::{Encoding, Files, FrontEnd, MemoryFiles, Project, Projects, SourceFile};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::blobs::Blobs;
use crate::dataset::FileRecord;

/// Neighbouring commits share most folders, so this many are kept.
const KEPT_FOLDERS: usize = 20_000;

/// A folder with a git repository under each project's name.
pub(crate) struct Clones<'a> {
    folder: &'a Path,
    projects: Projects,
    store: Arc<Store>,
}

#[derive(Default)]
struct Store {
    blobs: Blobs,
    encoding: Encoding,
    folders: Mutex<FxHashMap<String, Arc<Folder>>>,
}

/// Each entry's hash, and whether it is a folder.
type Folder = BTreeMap<String, (String, bool)>;

struct Snapshot {
    store: Arc<Store>,
    repository: PathBuf,
    /// What a sample's path starts with: its project and its commit.
    top: PathBuf,
    root: Arc<Folder>,
    /// Of a hash, in bytes.
    hash_size: usize,
}

impl<'a> Clones<'a> {
    pub fn new(folder: &'a Path, front_end: &dyn FrontEnd) -> Self {
        Self {
            folder,
            projects: Projects::new(front_end),
            store: Arc::new(Store {
                encoding: front_end.encoding(),
                ..Store::default()
            }),
        }
    }

    /// The project of a file that was mined from a history.
    pub fn before(&self, file: &FileRecord) -> Result<Option<Project>, Error> {
        let Some((name, commit)) = file.project.as_ref().zip(file.commit.as_ref()) else {
            return Ok(None);
        };
        let (repository, hash) = (self.folder.join(&**name), &commit.hash);
        let mut parts = Path::new(&**name).components();
        let is_plain = parts.all(|part| matches!(part, Component::Normal(_)))
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        let read = || (self.store.blobs).bytes(&repository, &format!("{hash}^^{{tree}}"));
        let Some(Ok(tree)) = is_plain.then(read) else {
            let cause = format!("is not a git repository that holds the parent of commit {hash}");
            return Err(Error::invalid(&repository, cause));
        };
        let hash_size = hash.len() / 2;
        Ok(Some(self.projects.of(Snapshot {
            store: self.store.clone(),
            root: Arc::new(entries(&tree, hash_size)),
            top: folder_of(name, hash).into(),
            repository,
            hash_size,
        })))
    }
}

/// What the paths of a commit's samples start with.
pub(crate) fn folder_of(project: &str, hash: &str) -> String {
    format!("{project}/{hash:.12}")
}

impl Snapshot {
    fn folder(&self, path: &Path) -> Option<Arc<Folder>> {
        path.iter().try_fold(self.root.clone(), |parent, name| {
            let (hash, _) = parent
                .get(name.to_str()?)
                .filter(|(_, is_folder)| *is_folder)?;
            let kept = || self.store.folders.lock();
            if let Some(folder) = kept().get(hash) {
                return Some(folder.clone());
            }
            let tree = self.store.blobs.bytes(&self.repository, hash).ok()?;
            let (folder, mut kept) = (Arc::new(entries(&tree, self.hash_size)), kept());
            if kept.len() == KEPT_FOLDERS {
                kept.clear();
            }
            kept.insert(hash.clone(), folder.clone());
            Some(folder)
        })
    }

    fn blob(&self, path: &Path) -> Option<String> {
        let path = self.real_path(path);
        let folder = self.folder(path.parent()?)?;
        let (hash, is_folder) = folder.get(path.file_name()?.to_str()?)?;
        (!is_folder).then(|| hash.clone())
    }
}

impl Files for Snapshot {
    fn is_file(&self, path: &Path) -> bool {
        self.blob(path).is_some()
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        let bytes = self.store.blobs.bytes(&self.repository, &self.blob(path)?);
        SourceFile::decode(path, &bytes.ok()?, self.store.encoding).ok()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.folder(&self.real_path(folder)).unwrap_or_default();
        let files = entries.iter().filter(|(_, (_, is_folder))| !is_folder);
        files.map(|(name, _)| folder.join(name)).collect()
    }

    /// Without the commit, so that commits share the outlines of the files that they share.
    fn real_path(&self, path: &Path) -> PathBuf {
        MemoryFiles::default().real_path(path.strip_prefix(&self.top).unwrap_or(path))
    }

    fn content_id(&self, path: &Path) -> Option<String> {
        self.blob(path)
    }
}

/// The folders and regular files of a tree object, whose entries are `MODE NAME`, a zero byte and a hash.
fn entries(mut tree: &[u8], hash_size: usize) -> Folder {
    let mut folder = Folder::new();
    while let Some(end) = tree.iter().position(|&byte| byte == 0)
        && let Some(hash) = tree.get(end + 1..end + 1 + hash_size)
    {
        let entry = str::from_utf8(&tree[..end]).unwrap_or_default();
        if let Some((mode @ ("40000" | "100644" | "100755"), name)) = entry.split_once(' ') {
            let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            let hash = digits.filter_map(|digit| char::from_digit(digit.into(), 16));
            folder.insert(name.into(), (hash.collect(), mode == "40000"));
        }
        tree = &tree[end + 1 + hash_size..];
    }
    folder
}

//! A project's table of declarations, filled as it is asked.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::{DiskFiles, Files, FrontEnd, ModuleSystem, Outline, ParsedFile};

/// The files of one language around those that are being repaired. Cheap to clone, and shared
/// between threads.
///
/// It reads nothing until a [`ProjectView`](crate::ProjectView) asks. It then parses each file at
/// most once for its [`Outline`] and keeps that, so it does not see a later change to that file.
#[derive(Clone)]
pub struct Project(pub(super) Option<Arc<Table>>);

/// Makes projects of trees that share most of their files, such as a repository's commits.
#[derive(Clone)]
pub struct Projects {
    system: Option<Arc<dyn ModuleSystem>>,
    contents: Arc<Contents>,
}

/// Modules by path and [content](Files::content_id).
type Contents = Cache<(PathBuf, String), Option<Arc<Module>>>;

/// When [`Projects`] holds this many outlines, it starts afresh.
const SHARED_OUTLINES: usize = 20_000;
/// When a project holds what was gathered from this many files, it starts afresh.
const KEPT_GATHERED: usize = 500;
/// A longer file is most likely a bundle, which is slow to parse and says little of its neighbours.
const LONGEST_GATHERED: usize = 1 << 19;

pub(super) struct Table {
    contents: Arc<Contents>,
    pub files: Box<dyn Files>,
    pub system: Arc<dyn ModuleSystem>,
    modules: Cache<PathBuf, Option<Arc<Module>>>,
    /// By folder, package and the module named. Naming none stands for the siblings.
    paths: Cache<(PathBuf, String, Option<String>), Arc<[PathBuf]>>,
    gathered: Cache<(PathBuf, TypeId), Option<Arc<dyn Any + Send + Sync>>>,
}

/// A file's outline under its real path.
pub(super) struct Module {
    pub path: PathBuf,
    pub outline: Outline,
}

struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

// A panic leaves an entry of the table unset, and the next query fills it.
impl RefUnwindSafe for Table {}

impl Project {
    /// The project of these files. It is empty if the front end has no module system.
    pub fn new(files: impl Files + 'static, front_end: &dyn FrontEnd) -> Self {
        Projects::new(front_end).of(files)
    }

    /// The project of any files that are read from disk, wherever they lie.
    pub fn on_disk(front_end: &dyn FrontEnd) -> Self {
        let files = DiskFiles::new(".").with_encoding(front_end.encoding());
        Self::new(files, front_end)
    }
}

impl Projects {
    /// For one language.
    pub fn new(front_end: &dyn FrontEnd) -> Self {
        Self {
            system: front_end.module_system(),
            contents: Arc::new(Cache(Mutex::default())),
        }
    }

    /// As [`Project::new`].
    pub fn of(&self, files: impl Files + 'static) -> Project {
        self.contents.clear_at(SHARED_OUTLINES);
        Project(self.system.clone().map(|system| {
            Arc::new(Table {
                contents: self.contents.clone(),
                files: Box::new(files),
                system,
                modules: Cache(Mutex::default()),
                paths: Cache(Mutex::default()),
                gathered: Cache(Mutex::default()),
            })
        }))
    }
}

impl Table {
    pub fn module(&self, path: &Path) -> Option<Arc<Module>> {
        let read = || {
            let (outline, path) = (self.system.outline(&self.files.read(path)?)?, path.into());
            Some(Arc::new(Module { path, outline }))
        };
        self.modules
            .get(path.into(), || match self.files.content_id(path) {
                Some(id) => self.contents.get((path.into(), id), read),
                None => read(),
            })
    }

    pub fn gathered<T: Any + Send + Sync>(
        &self,
        path: &Path,
        gather: impl Fn(&ParsedFile) -> T,
    ) -> Option<Arc<T>> {
        self.gathered.clear_at(KEPT_GATHERED);
        let gathered = self.gathered.get((path.into(), TypeId::of::<T>()), || {
            let source = self.files.read(path);
            let source = source.filter(|source| source.text().len() <= LONGEST_GATHERED)?;
            Some(Arc::new(gather(&self.system.parse(source)?)))
        });
        gathered?.downcast().ok()
    }

    /// The real paths of a module that `from` names, or else of its siblings.
    pub fn paths(&self, from: &Module, module: Option<&str>) -> Arc<[PathBuf]> {
        let folder = from.path.parent().unwrap_or(Path::new(""));
        let (files, package) = (&*self.files, &from.outline.package);
        let key = (folder.into(), package.clone(), module.map(String::from));
        self.paths.get(key, || {
            let paths = match module {
                Some(module) => self.system.resolve(files, folder, package, module),
                None => self.system.siblings(files, folder, package),
            };
            paths.iter().map(|path| files.real_path(path)).collect()
        })
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// Only threads that want the same key wait for `make`.
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = cells.entry(key).or_default().clone();
        drop(cells);
        cell.get_or_init(make).clone()
    }

    fn clear_at(&self, size: usize) {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if cells.len() >= size {
            cells.clear();
        }
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project").finish_non_exhaustive()
    }
}

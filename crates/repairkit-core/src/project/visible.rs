//! The one way from a file to the project's table, which hides the project's copy of that file.

use std::any::Any;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::table::{Module, Table};
use crate::ParsedFile;

/// How many siblings are nearby on each side of a file, in the order of their names.
const NEARBY_SIBLINGS: usize = 15;
/// How many of the files that it imports are.
const NEARBY_IMPORTS: usize = 30;

pub(super) struct Visible {
    table: Arc<Table>,
    /// Made from the text in hand. The project's copy may be the fixed one.
    pub own: Arc<Module>,
}

impl Visible {
    pub fn from(file: &ParsedFile) -> Option<Self> {
        let table = file.attached_project()?.0.clone()?;
        let own = Arc::new(Module {
            path: table.files.real_path(file.path()),
            outline: table.system.outline_parsed(file).unwrap_or_default(),
        });
        Some(Self { table, own })
    }

    /// The files of a module that `from` names, or else its siblings. With a name, only those
    /// that may declare it are parsed.
    pub fn modules(
        &self,
        from: &Module,
        module: Option<&str>,
        name: Option<&str>,
    ) -> Vec<Arc<Module>> {
        let paths = self.table.paths(from, module);
        (paths.iter())
            .filter(|path| name.is_none_or(|name| self.table.system.may_declare(path, name)))
            .filter_map(|path| self.module(path))
            .collect()
    }

    pub fn nearby<T: Any + Send + Sync>(&self, gather: impl Fn(&ParsedFile) -> T) -> Vec<Arc<T>> {
        let table = &self.table;
        let is_other = |path: &&PathBuf| !table.system.is_same_module(path, &self.own.path);
        let siblings = table.paths(&self.own, None);
        let (before, after) =
            siblings.split_at(siblings.partition_point(|path| *path < self.own.path));
        let before = before.iter().rev().filter(is_other).take(NEARBY_SIBLINGS);
        let after = after.iter().filter(is_other).take(NEARBY_SIBLINGS);
        let modules = self.own.outline.imports.iter();
        let modules = modules.filter_map(|import| import.target.module.as_deref());
        let relative: BTreeSet<_> = modules.filter(|module| module.starts_with('.')).collect();
        let imported: Vec<_> = (relative.into_iter().take(NEARBY_IMPORTS))
            .map(|module| table.paths(&self.own, Some(module)))
            .collect();
        let imported = imported
            .iter()
            .flat_map(|paths| paths.iter())
            .filter(is_other);
        let paths: BTreeSet<_> = before.chain(after).chain(imported).collect();
        (paths.into_iter())
            .filter_map(|path| table.gathered(path, &gather))
            .collect()
    }

    pub fn sees_siblings(&self) -> bool {
        self.table.system.sees_siblings()
    }

    fn module(&self, path: &Path) -> Option<Arc<Module>> {
        match self.table.system.is_same_module(path, &self.own.path) {
            true => Some(self.own.clone()),
            false => self.table.module(path),
        }
    }
}

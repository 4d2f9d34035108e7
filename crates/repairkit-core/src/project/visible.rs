//! The one way from a file to the project's table, which hides the project's copy of that file.

use std::path::Path;
use std::sync::Arc;

use super::table::{Module, Project, Table};
use crate::ParsedFile;

pub(super) struct Visible {
    project: Project,
    /// Made from the text in hand. The project's copy may be the fixed one.
    pub own: Arc<Module>,
}

impl Visible {
    pub fn from(file: &ParsedFile) -> Option<Self> {
        let project = file.attached_project()?.clone();
        let table = project.0.as_ref()?;
        let own = Arc::new(Module {
            path: table.files.real_path(file.path()),
            outline: table.system.outline_parsed(file).unwrap_or_default(),
        });
        Some(Self { project, own })
    }

    /// The files of a module that `from` names, or else its siblings. With a name, only those
    /// that may declare it are parsed.
    pub fn modules(
        &self,
        from: &Module,
        module: Option<&str>,
        name: Option<&str>,
    ) -> Vec<Arc<Module>> {
        let Some(table) = &self.project.0 else {
            return Vec::new();
        };
        let paths = table.paths(from, module);
        (paths.iter())
            .filter(|path| name.is_none_or(|name| table.system.may_declare(path, name)))
            .filter_map(|path| self.module(table, path))
            .collect()
    }

    pub fn sees_siblings(&self) -> bool {
        (self.project.0.as_ref()).is_some_and(|table| table.system.sees_siblings())
    }

    fn module(&self, table: &Table, path: &Path) -> Option<Arc<Module>> {
        match table.system.is_same_module(path, &self.own.path) {
            true => Some(self.own.clone()),
            false => table.module(path),
        }
    }
}

//! ES modules and CommonJS: what a file imports and declares, and where an import leads.

mod common_js;
mod declaration;
mod items;
mod resolve;
mod types;

use std::path::{Path, PathBuf};

use repairkit_core::{Files, ModuleSystem, Outline, ParsedFile, SourceFile};

use crate::dialect::Dialect;
use crate::parse;

pub(crate) struct Modules;

impl ModuleSystem for Modules {
    fn outline(&self, source: &SourceFile) -> Option<Outline> {
        parse::read_program(source, |program| items::outline(source, program))
    }

    fn parse(&self, source: SourceFile) -> Option<ParsedFile> {
        parse::file(source).ok()
    }

    fn resolve(&self, files: &dyn Files, folder: &Path, _: &str, module: &str) -> Vec<PathBuf> {
        resolve::module(files, folder, module).into_iter().collect()
    }

    fn siblings(&self, files: &dyn Files, folder: &Path, _: &str) -> Vec<PathBuf> {
        let mut paths = files.list(folder);
        paths.retain(|path| Dialect::of(path).is_some());
        paths
    }

    fn is_same_module(&self, a: &Path, b: &Path) -> bool {
        let stem = |path: &Path| match Dialect::of(path) {
            Some(Dialect::Declarations) => path.with_extension("").with_extension(""),
            _ => path.with_extension(""),
        };
        a.parent() == b.parent() && stem(a) == stem(b)
    }
}

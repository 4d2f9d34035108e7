//! From a package or a class to its files, by the folders that Java's tools expect.

use std::path::{Path, PathBuf};

use repairkit_core::{Files, FrontEnd, ModuleSystem, Outline, ParsedFile, Role, SourceFile};

use crate::grammar::PARSER;
use crate::outline;

pub(crate) struct Packages;

impl ModuleSystem for Packages {
    fn outline(&self, source: &SourceFile) -> Option<Outline> {
        let file = PARSER.parse(source.clone()).ok()?;
        let has_errors = file.nodes_with(Role::ERROR).next().is_some();
        (!has_errors).then(|| outline::of(&file))
    }

    /// A file under repair keeps its imports in spite of a syntax error.
    fn outline_parsed(&self, file: &ParsedFile) -> Option<Outline> {
        Some(outline::of(file))
    }

    fn resolve(
        &self,
        files: &dyn Files,
        folder: &Path,
        package: &str,
        module: &str,
    ) -> Vec<PathBuf> {
        let roots = source_roots(folder, package).into_iter();
        match module.strip_suffix(".*") {
            Some(package) => roots
                .flat_map(|root| sources(files, &root.join(path_of(package))))
                .collect(),
            None => (roots.map(|root| root.join(path_of(module)).with_extension("java")))
                .filter(|path| files.is_file(path))
                .take(1)
                .collect(),
        }
    }

    fn siblings(&self, files: &dyn Files, folder: &Path, package: &str) -> Vec<PathBuf> {
        let other_roots = source_roots(folder, package).into_iter().skip(1);
        let others = other_roots.map(|root| root.join(path_of(package)));
        let folders = std::iter::once(folder.to_owned()).chain(others);
        folders.flat_map(|folder| sources(files, &folder)).collect()
    }

    fn sees_siblings(&self) -> bool {
        true
    }

    fn may_declare(&self, path: &Path, name: &str) -> bool {
        path.file_stem().is_some_and(|stem| stem == name)
    }
}

/// The folder that a file's package starts in, and for `src/test/java` also `src/main/java`.
fn source_roots(folder: &Path, package: &str) -> Vec<PathBuf> {
    let inner = path_of(package);
    let root = folder.ancestors().nth(inner.iter().count());
    let Some(root) = root.filter(|_| folder.ends_with(&inner)) else {
        return Vec::new();
    };
    let tests = root
        .ancestors()
        .take(2)
        .find(|above| above.ends_with("src/test"));
    let main = tests.and_then(|tests| {
        Some(
            tests
                .with_file_name("main")
                .join(root.strip_prefix(tests).ok()?),
        )
    });
    std::iter::once(root.to_owned()).chain(main).collect()
}

fn path_of(dotted: &str) -> PathBuf {
    dotted.split('.').collect()
}

fn sources(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let mut paths = files.list(folder);
    paths.retain(|path| PARSER.accepts(path));
    paths
}

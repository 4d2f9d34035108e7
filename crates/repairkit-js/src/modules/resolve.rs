//! From an import's string to a file, as Node and TypeScript find it. Files with types come first.

use std::path::{Path, PathBuf};

use repairkit_core::Files;
use serde_json::Value;

use crate::dialect::Dialect;

const EXTENSIONS: [&str; 7] = ["ts", "tsx", "d.ts", "js", "jsx", "mjs", "cjs"];
/// The conditions of a package's `exports` that are followed, best first.
const CONDITIONS: [&str; 5] = ["types", "import", "require", "node", "default"];

pub(super) fn module(files: &dyn Files, folder: &Path, module: &str) -> Option<PathBuf> {
    match (module.split('/').next()?, module.rsplit('/').next()?) {
        ("", _) => None,
        ("." | "..", "" | "." | "..") => entry(files, &files.real_path(&folder.join(module))),
        ("." | "..", _) => file_or_entry(files, &folder.join(module)),
        _ => package(files, folder, module),
    }
}

fn package(files: &dyn Files, folder: &Path, module: &str) -> Option<PathBuf> {
    let installed = |name: &str, inner: &str| {
        let root = |above: &Path| above.join("node_modules").join(name);
        (folder.ancestors()).find_map(|above| in_package(files, &root(above), inner))
    };
    if let Some(builtin) = module.strip_prefix("node:") {
        return installed("@types/node", builtin);
    }
    let slashes = usize::from(module.starts_with('@'));
    let (name, inner) = match module.match_indices('/').nth(slashes) {
        Some((at, _)) => (&module[..at], &module[at + 1..]),
        None => (module, ""),
    };
    let own = installed(name, inner);
    let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
    (own.clone().filter(|path| has_types(path)))
        .or_else(|| installed(&types, inner))
        .or(own)
        .or_else(|| installed("@types/node", module))
}

/// The file for a path inside a package, or for the package itself if that path is empty.
fn in_package(files: &dyn Files, root: &Path, inner: &str) -> Option<PathBuf> {
    let exports = &manifest(files, root)["exports"];
    let (target, plain) = match inner {
        "" => (exports.get(".").unwrap_or(exports), entry(files, root)),
        _ => (
            &exports[format!("./{inner}")],
            file_or_entry(files, &root.join(inner)),
        ),
    };
    let mut targets = vec![target];
    let mut found = Vec::new();
    while let Some(target) = targets.pop() {
        match target {
            Value::String(path) => found.extend(file(files, &root.join(path))),
            Value::Array(choices) => targets.extend(choices.iter().rev()),
            _ => targets.extend(
                CONDITIONS
                    .iter()
                    .rev()
                    .filter_map(|condition| target.get(condition)),
            ),
        }
    }
    found.extend(plain);
    found.into_iter().min_by_key(|path| !has_types(path))
}

fn file_or_entry(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    file(files, path).or_else(|| entry(files, &files.real_path(path)))
}

/// The file that stands for a folder.
fn entry(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    let manifest = manifest(files, folder);
    let named = ["types", "typings", "main"].map(|key| manifest[key].as_str());
    let paths = named.into_iter().flatten().chain(["index"]);
    let mut found = paths
        .map(|named| folder.join(named))
        .filter_map(|path| file(files, &path).or_else(|| file(files, &path.join("index"))));
    let first = found.next()?;
    // TypeScript reads `index.d.ts` even where `main` names another file.
    let index = || Some(folder.join("index.d.ts")).filter(|path| files.is_file(path));
    let typed = (!has_types(&first)).then(index).flatten();
    Some(typed.unwrap_or(first))
}

/// The file that a path names, with or without its extension.
fn file(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let folder = files.real_path(path.parent()?);
    let (stem, sources): (_, &[&str]) = match name.rsplit_once('.') {
        Some((stem, "js" | "jsx")) => (stem, &["ts", "tsx", "d.ts"]),
        Some((stem, "mjs")) => (stem, &["mts", "d.mts"]),
        Some((stem, "cjs")) => (stem, &["cts", "d.cts"]),
        _ => (name, &[]),
    };
    (sources
        .iter()
        .map(|extension| format!("{stem}.{extension}")))
    .chain(Dialect::of(path).map(|_| name.to_owned()))
    .chain(
        EXTENSIONS
            .iter()
            .map(|extension| format!("{name}.{extension}")),
    )
    .map(|name| folder.join(name))
    .find(|path| files.is_file(path))
}

fn manifest(files: &dyn Files, folder: &Path) -> Value {
    let file = files.read(&folder.join("package.json"));
    file.and_then(|file| serde_json::from_str(file.text().trim_start_matches('\u{feff}')).ok())
        .unwrap_or_default()
}

fn has_types(path: &Path) -> bool {
    Dialect::or_default(path) != Dialect::JavaScript
}

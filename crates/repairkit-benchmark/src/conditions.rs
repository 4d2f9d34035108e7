//! What a verdict depends on besides its patch and its commands.

use std::fs;
use std::path::Path;

use repairkit_patch::Validation;
use xxhash_rust::xxh3::Xxh3;

/// A hash of the time limit, the failure pattern and the project's files, without hidden ones,
/// `node_modules`, what git ignores, and the folder of the results.
pub(crate) fn hash(validation: &Validation, results: &Path) -> String {
    let mut hash = Xxh3::new();
    let pattern = validation.failure_pattern.as_ref().map(|it| it.as_str());
    hash.update(format!("{:?} {pattern:?}", validation.timeout).as_bytes());
    let [project, results] =
        [&validation.project, results].map(|it| it.canonicalize().unwrap_or_default());
    let entries = ignore::WalkBuilder::new(&project)
        .parents(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |it| it.file_name() != "node_modules" && it.path() != results)
        .build();
    for entry in entries.flatten().filter(|it| it.path().is_file()) {
        let name = entry.path().strip_prefix(&project).unwrap_or(entry.path());
        hash.update(name.as_os_str().as_encoded_bytes());
        hash.update(&fs::read(entry.path()).unwrap_or_default());
    }
    format!("{:016x}", hash.digest())
}

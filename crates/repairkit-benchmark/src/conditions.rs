//! What a verdict depends on besides its patch and its commands.

use std::path::Path;

use repairkit_files::fingerprint_folder;
use repairkit_patch::Validation;

/// A hash of the time limit, the failure pattern, the confinement and the project's files, without the folder of the results.
pub(crate) fn hash(validation: &Validation, results: &Path) -> String {
    let pattern = validation.failure_pattern.as_ref().map(|it| it.as_str());
    let results = results.canonicalize().unwrap_or_default();
    let files = fingerprint_folder(&validation.project, move |path| path == results);
    crate::hash(&format!(
        "{:?} {pattern:?} {:?} {files}",
        validation.timeout, validation.confinement
    ))
}

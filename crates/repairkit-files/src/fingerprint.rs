//! Telling whether a folder has changed.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A hash of the names, permissions and bytes of all files under a folder, hidden and linked ones
/// included. It leaves out `.git`, and what `is_left_out` names by its real path.
pub fn fingerprint_folder(
    folder: &Path,
    is_left_out: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> u64 {
    let folder = folder.canonicalize().unwrap_or_default();
    let entries = ignore::WalkBuilder::new(&folder)
        .standard_filters(false)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(move |entry| entry.file_name() != ".git" && !is_left_out(entry.path()))
        .build();
    let paths: Vec<_> = entries.flatten().map(|entry| entry.into_path()).collect();
    let of_file = |path: &Path| {
        let name = path.strip_prefix(&folder).unwrap_or(path);
        let permissions = path.metadata().map(|file| file.permissions()).ok();
        let described = xxh3_64(format!("{name:?} {permissions:?}").as_bytes());
        xxh3_64_with_seed(&fs::read(path).unwrap_or_default(), described).to_le_bytes()
    };
    let files = paths.par_iter().filter(|path| path.is_file());
    let hashes: Vec<_> = files.map(|path| of_file(path)).collect();
    xxh3_64(hashes.as_flattened())
}

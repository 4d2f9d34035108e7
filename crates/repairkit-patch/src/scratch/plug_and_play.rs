//! Yarn's Plug'n'Play, which finds packages by paths relative to the workspace, even in the home folder.

use std::fs;
use std::path::{Path, PathBuf};

const MAP: &str = ".pnp.cjs";

/// What Yarn reads outside the project. It resolves links, so these have to be copied.
pub(super) fn needed(project: &Path) -> Vec<PathBuf> {
    let found = (project.ancestors())
        .find_map(|folder| Some((folder, fs::read_to_string(folder.join(MAP)).ok()?)));
    let Some((workspace, map)) = found else {
        return Vec::new();
    };
    let locations = map
        .split("\"packageLocation\": \"")
        .skip(1)
        .filter_map(|rest| {
            let location = rest.split('"').next()?;
            Some(
                location
                    .find(".zip/")
                    .map_or(location, |end| &location[..end + ".zip".len()]),
            )
        });
    let paths = locations
        .chain([MAP, ".yarn"])
        .flat_map(|path| fs::canonicalize(workspace.join(path)));
    let mut paths: Vec<_> = paths
        .filter(|path| !path.starts_with(project) && !project.starts_with(path))
        .collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

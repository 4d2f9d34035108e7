//! The listed repositories at their pinned commits, as a corpus.

use std::fs;
use std::path::{Component, Path};

use repairkit_atomic::Staged;
use repairkit_core::FrontEnd;

use super::select::refusal_of_path;
use super::{MineOptions, Repository, RepositoryList, git};
use crate::blobs::Blobs;
use crate::output::is_vacant;
use crate::{Error, Exclusion};

/// The name of the list that [`check_out`] leaves in its folder.
pub(crate) const REPOSITORIES_FILE: &str = "repairkit-repositories.toml";

/// Writes the source files of each listed repository of a language to a [folder](Repository::folder)
/// under `out`, and leaves the list there, so that [`mutate`](crate::mutate()) keeps its splits.
///
/// Tests, generated and vendored files are left out. Repositories are found as by
/// [`mine_list`](crate::mine_list). Each appears whole or not at all, so running it again writes only
/// what is missing. `progress` is told of each of those.
pub fn check_out(
    list: &RepositoryList,
    clones: Option<&Path>,
    front_end: &dyn FrontEnd,
    out: &Path,
    mut progress: impl FnMut(&Repository),
) -> Result<(), Error> {
    let repositories = list.of_language(front_end.language())?;
    if let Some(clones) = clones {
        clones.read_dir().map_err(Error::io(clones))?;
    }
    let list_path = out.join(REPOSITORIES_FILE);
    if !is_vacant(out) && !fs::read_to_string(&list_path).is_ok_and(|text| text == list.text) {
        return Err(Error::occupied(out, "a corpus of this list"));
    }
    repairkit_atomic::write(&list_path, &list.text).map_err(Error::io(&list_path))?;
    let options = MineOptions {
        leave_out: Exclusion::ALL.into(),
        excluded_paths: list.excluded_paths.clone(),
        ..MineOptions::default()
    };
    let scratch = std::path::absolute(out.join(".clone")).map_err(Error::io(out))?;
    for repository in repositories {
        let folder = out.join(repository.folder());
        if !folder.is_dir() {
            progress(repository);
            let staged = Staged::new(&folder).map_err(Error::io(&folder))?;
            let (commit, target) = (&repository.commit, staged.path());
            let write = |clone: &Path| write_files(clone, commit, front_end, &options, &target);
            repository.with_clone(clones, &scratch, write)?;
            staged.commit().map_err(Error::io(&folder))?;
        }
    }
    Ok(())
}

fn write_files(
    clone: &Path,
    commit: &str,
    front_end: &dyn FrontEnd,
    options: &MineOptions,
    folder: &Path,
) -> Result<(), Error> {
    let blobs = Blobs::default();
    fs::create_dir(folder).map_err(Error::io(folder))?;
    for (name, hash) in git::files(clone, commit)? {
        let path = Path::new(&name);
        let is_plain = |part| matches!(part, Component::Normal(name) if name != "node_modules");
        let is_wanted = front_end.accepts(path)
            && path.components().all(is_plain)
            && refusal_of_path(&name, options).is_none();
        // As in mining, a file that the clone lacks is skipped.
        if is_wanted
            && let Ok(bytes) = blobs.bytes(clone, &hash)
            && !Exclusion::Generated.has_text(&String::from_utf8_lossy(&bytes))
        {
            let target = folder.join(path);
            fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(Error::io(&target))?;
            fs::write(&target, bytes).map_err(Error::io(&target))?;
        }
    }
    Ok(())
}

//! Mines each repository of a list into a data set of its own, and then merges those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use repairkit_core::FrontEnd;
use xxhash_rust::xxh3::xxh3_64;

use super::select::History;
use super::{MineOptions, Repository, RepositoryList};
use crate::blobs::Blobs;
use crate::lines::build::{Destination, Plan, build};
use crate::lines::writer::{FixWriter, OpenSplit};
use crate::{Dataset, Error, Manifest, Progress, Split};

/// As [`mine`](crate::mine()), for those repositories of a list that are in a front end's language.
/// Each goes whole into its split. Under [`MineOptions::test_from`], its commits on the other side
/// of that day are left out.
///
/// A repository is read from `clones/OWNER/NAME` if that is there. Otherwise it is cloned, and deleted
/// once it is mined. Until the end, the finished ones are kept in the folder `OUT.parts`, so the same
/// call goes on after a failure or a kill.
pub fn mine_list(
    list: &RepositoryList,
    clones: Option<&Path>,
    front_end: &dyn FrontEnd,
    options: &MineOptions,
    out: &Path,
    mut progress: impl FnMut(&Repository, Progress),
) -> Result<Manifest, Error> {
    let language = front_end.language();
    let wanted = list.of_language(language)?;
    if let Some(clones) = clones {
        clones.read_dir().map_err(Error::io(clones))?;
    }
    // This locks `out`, and so its parts too.
    let writer = FixWriter::new(out, language, &options.lines)?;
    let folder = std::path::absolute(out).map_err(Error::io(out))?;
    let mut options = options.clone();
    options.excluded_paths.extend(list.excluded_paths.clone());
    let miner = Miner {
        folder: folder.with_added_extension("parts"),
        clones,
        front_end,
        options,
    };
    let mut parts = Vec::new();
    for repository in wanted {
        parts.extend(miner.part(repository, |step| progress(repository, step))?);
    }
    let manifest = writer.write(out, |open| {
        parts.iter().try_for_each(|part| merge(part, open))
    })?;
    for part in parts {
        fs::remove_dir_all(part.folder()).map_err(Error::io(part.folder()))?;
    }
    // It stays if it holds the parts of a run with other options.
    _ = fs::remove_dir(&miner.folder);
    Ok(manifest)
}

struct Miner<'a> {
    folder: PathBuf,
    clones: Option<&'a Path>,
    front_end: &'a dyn FrontEnd,
    options: MineOptions,
}

impl Miner<'_> {
    /// A repository's data set, unless it has no sample.
    fn part(
        &self,
        repository: &Repository,
        mut progress: impl FnMut(Progress),
    ) -> Result<Option<Dataset>, Error> {
        let (release, encoding) = (env!("CARGO_PKG_VERSION"), self.front_end.encoding());
        let Repository { commit, split, .. } = repository;
        let (language, options) = (&repository.language, &self.options);
        let recipe = format!("{release} {commit} {language} {split} {encoding:?} {options:?}");
        let hash = xxh3_64(recipe.as_bytes());
        let part = (self.folder).join(format!("{}-{hash:016x}", repository.folder()));
        if !part.exists() {
            progress(Progress { done: 0, total: 0 });
            let mined = repository.with_clone(self.clones, &self.folder.join(".clone"), |clone| {
                self.mine(repository, clone, &part, progress)
            });
            match mined {
                Err(Error::EmptyCorpus { .. }) => return Ok(None),
                mined => mined?,
            };
        }
        Dataset::open(part).map(Some)
    }

    fn mine(
        &self,
        repository: &Repository,
        folder: &Path,
        out: &Path,
        progress: impl FnMut(Progress),
    ) -> Result<Manifest, Error> {
        let history = History {
            folder,
            revision: &repository.commit,
            project: repository.name.clone(),
        };
        let (reader, mut left_out, mut changes) = (Blobs::default(), BTreeMap::new(), Vec::new());
        let found = history.changes(&reader, &[self.front_end], &self.options, &mut left_out)?;
        for change in found.into_iter().flatten() {
            let is_late =
                (self.options.test_from.as_ref()).map(|day| day.is_reached_on(&change.commit.date));
            match is_late.is_none_or(|is_late| is_late == (repository.split == Split::Test)) {
                true => changes.push((change, Destination::In(repository.split))),
                false => *left_out.entry("its date is of another split").or_default() += 1,
            }
        }
        let plan = Plan {
            input: folder,
            changes,
            left_out,
            is_part: true,
        };
        build(plan, self.front_end, &self.options.lines, out, progress)
    }
}

fn merge(part: &Dataset, open: &mut OpenSplit) -> Result<(), Error> {
    let manifest = part.manifest();
    let Some(counts) = manifest.splits.get(&open.split) else {
        return Ok(());
    };
    open.file.counts.files += counts.files;
    open.file.counts.lines += counts.lines;
    for (why, &count) in counts.bugs.iter().flat_map(|it| &it.left_out) {
        open.leave_out(why, count);
    }
    if open.split == Split::Train {
        open.skipped.extend_from_slice(&manifest.skipped);
    }
    for batch in part.files(open.split)? {
        for mut file in batch? {
            file.samples.retain_mut(|sample| {
                let claimed = sample.key.take().map_or(Ok(()), |key| open.claim(key));
                claimed.map_err(|why| open.leave_out(why, 1)).is_ok()
            });
            open.write(file)?;
        }
    }
    Ok(())
}

//! Fixes from the history of git repositories.

mod checkout;
mod git;
mod list;
mod listed;
mod message;
mod options;
mod select;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::FrontEnd;

pub(crate) use self::checkout::REPOSITORIES_FILE;
pub use self::checkout::check_out;
pub use self::git::is_shallow;
pub use self::list::{Repository, RepositoryList};
pub use self::listed::mine_list;
pub use self::options::{Date, MineOptions};
use self::select::{History, Versions};
use super::build::{Destination, Plan, build, split_by_commit};
use crate::blobs::Blobs;
use crate::{Error, Manifest, Progress, Split};

/// Writes to `out` a data set of each file in which a commit replaces one line, or with
/// [`LineOptions::max_lines`](crate::LineOptions::max_lines) of every small hunk. It runs `git`.
///
/// A data set holds one language: that of the front end with the most such changes. A sample's id is
/// `PROJECT/COMMIT/PATH`, where the project is the repository's folder name, and a hunk's ends in
/// `:LINE`. Validation and test take a seeded 5% of the commits each, unless
/// [`MineOptions::test_from`] chooses the test split.
pub fn mine(
    repositories: &[impl AsRef<Path>],
    front_ends: &[&dyn FrontEnd],
    options: &MineOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let history = |folder| {
        Ok(History {
            folder,
            revision: "HEAD",
            project: project_name(folder)?,
        })
    };
    let histories = repositories.iter().map(AsRef::as_ref).map(history);
    let histories = histories.collect::<Result<Vec<_>, Error>>()?;
    let (reader, mut left_out) = (Blobs::default(), BTreeMap::new());
    let mut found: Vec<Vec<Versions<'_>>> = front_ends.iter().map(|_| Vec::new()).collect();
    for history in &histories {
        let changes = history.changes(&reader, front_ends, options, &mut left_out)?;
        for (all, more) in found.iter_mut().zip(changes) {
            all.extend(more);
        }
    }
    let language = (0..found.len()).min_by_key(|&at| Reverse(found[at].len()));
    let (Some(language), Some(first)) = (language, repositories.first()) else {
        let cause = "mining needs a repository and a front end";
        return Err(Error::invalid(out, cause));
    };
    let changes = std::mem::take(&mut found[language]);
    if let others @ 1.. = found.iter().map(|changes| changes.len() as u64).sum() {
        left_out.insert("in another language", others);
    }
    let mut changes = split_by_commit(changes, |it| &it.commit.hash, options.lines.seed);
    if let Some(first_day) = &options.test_from {
        for (change, to) in &mut changes {
            if first_day.is_reached_on(&change.commit.date) {
                *to = Destination::In(Split::Test);
            } else if *to == Destination::In(Split::Test) {
                *to = Destination::In(Split::Train);
            }
        }
    }
    let plan = Plan {
        input: first.as_ref(),
        changes,
        left_out,
        is_part: false,
    };
    build(plan, front_ends[language], &options.lines, out, progress)
}

fn project_name(repository: &Path) -> Result<String, Error> {
    let path = repository.canonicalize().map_err(Error::io(repository))?;
    let path = repairkit_files::git::work_tree(&path).unwrap_or(path);
    let name = path.iter().rfind(|part| *part != ".git");
    let name = name.unwrap_or_default();
    Ok(name.to_string_lossy().trim_end_matches(".git").to_owned())
}

//! Pairs of a buggy and a fixed file, as Bugs2Fix has them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use repairkit_core::{Encoding, FrontEnd};
use repairkit_files::{WalkOptions, walk};

use super::LineOptions;
use super::build::{Origin, Plan, build, split_by_commit};
use super::change::{self, Change, Refusal};
use crate::{Error, Manifest, Progress};

/// What the buggy and the fixed side are called: a folder, or a file without its extension.
const SIDES: [(&str, &str); 2] = [("P_dir", "F_dir"), ("before", "after")];
const HASH_DIGITS: usize = 40;

/// Reads the pairs of files under `folder` that differ in one line, and writes a data set to `out`.
/// With [`LineOptions::max_lines`] it takes every small hunk of every pair, and with
/// [`LineOptions::whole`] every pair as it is.
///
/// A pair is `COMMIT/P_dir/PATH` and `COMMIT/F_dir/PATH` as in Bugs2Fix, the same with `before` and
/// `after`, or `COMMIT/before.java` and `COMMIT/after.java`. Validation and test take a seeded 5% of
/// the commits each. A file whose name starts with a commit's hash, as in FixJS, belongs to that commit.
pub fn file_pairs(
    folder: &Path,
    front_end: &dyn FrontEnd,
    options: &LineOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let plan = Plan {
        input: folder,
        changes: split_by_commit(find(folder, front_end)?, |pair| &pair.commit, options.seed),
        left_out: BTreeMap::new(),
        is_part: false,
    };
    build(plan, front_end, options, out, progress)
}

pub(super) struct FilePair {
    /// The buggy file's path under the folder.
    pub id: String,
    commit: String,
    before: PathBuf,
    after: PathBuf,
}

impl Origin for FilePair {
    fn load(&self, options: &LineOptions, encoding: Encoding) -> Result<Change, Refusal> {
        let before = change::read(&self.before, encoding)?;
        let after = change::read(&self.after, encoding)?;
        let project = change::package_of(before.text());
        let before = change::named(&self.id, before.text())?;
        Change::between(&self.id, project, before, after, options)
    }
}

pub(super) fn find(folder: &Path, front_end: &dyn FrontEnd) -> Result<Vec<FilePair>, Error> {
    let paths = walk(folder, front_end, &WalkOptions::default())?.paths;
    let pairs = Vec::from_iter(paths.into_iter().filter_map(|path| pair(folder, path)));
    if pairs.is_empty() {
        let language = front_end.language();
        let cause = format!(
            "has no {language} file in a folder named P_dir or before, and none named before"
        );
        return Err(Error::empty_corpus(folder, cause));
    }
    Ok(pairs)
}

/// The pair whose buggy side a file is. The outermost name of a side decides.
fn pair(folder: &Path, before: PathBuf) -> Option<FilePair> {
    let relative = before.strip_prefix(folder).ok()?;
    let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
    let (at, (buggy, fixed)) = parts.iter().enumerate().find_map(|(at, part)| {
        let stem = part.split('.').next()?;
        let sides = SIDES.into_iter().find(|(a, b)| stem == *a || stem == *b)?;
        Some((at, sides))
    })?;
    let side = format!("{fixed}{}", parts[at].strip_prefix(buggy)?);
    let mut after = folder.to_owned();
    after.extend(relative.iter().take(at));
    after.push(side);
    after.extend(relative.iter().skip(at + 1));
    let id = parts.join("/");
    let is_hash = |start: &&str| start.bytes().all(|byte| byte.is_ascii_hexdigit());
    let commit = match parts.last()?.get(..HASH_DIGITS).filter(is_hash) {
        Some(hash) => hash.into(),
        None if at == 0 => id.clone(),
        None => parts[..at].join("/"),
    };
    Some(FilePair {
        id,
        commit,
        before,
        after,
    })
}

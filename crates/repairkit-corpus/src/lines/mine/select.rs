//! The changed files of a history that are worth reading.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use repairkit_core::{Commit, Encoding, FrontEnd, SourceFile};
use rustc_hash::FxHashSet;

use super::{MineOptions, git, message};
use crate::blobs::Blobs;
use crate::dataset::folder_of;
use crate::lines::build::Origin;
use crate::lines::change::{Change, Refusal, SEVERAL_LINES};
use crate::{Error, Exclusion, LineOptions};

/// Where a history is, and what its samples call it.
pub(super) struct History<'a> {
    pub folder: &'a Path,
    pub revision: &'a str,
    pub project: String,
}

/// Two versions of a file in a repository.
pub(super) struct Versions<'a> {
    pub commit: Commit,
    reader: &'a Blobs,
    history: &'a History<'a>,
    file: git::Modified,
    skips_generated: bool,
}

impl History<'_> {
    /// The changes for each front end. `left_out` counts the others that one accepts.
    pub fn changes<'a>(
        &'a self,
        reader: &'a Blobs,
        front_ends: &[&dyn FrontEnd],
        options: &MineOptions,
        left_out: &mut BTreeMap<&'static str, u64>,
    ) -> Result<Vec<Vec<Versions<'a>>>, Error> {
        let commits = git::history(self.folder, self.revision)?;
        let messages = commits.iter().map(|commit| commit.message.as_str());
        let reverted = FxHashSet::from_iter(messages.flat_map(message::reverted).map(String::from));
        let language_of = |path: &str| {
            let found = (front_ends.iter()).position(|front_end| front_end.accepts(path.as_ref()));
            found.filter(|_| !path.split('/').any(|part| part == "node_modules"))
        };
        let mut found: Vec<Vec<_>> = front_ends.iter().map(|_| Vec::new()).collect();
        for commit in commits {
            let refusal = refusal_of_commit(&commit, &reverted, options);
            let mut sources = vec![0; front_ends.len()];
            let paths = commit.files.iter().map(|it| &it.path).chain(&commit.others);
            let paths = paths.filter(|path| {
                !Exclusion::Tests.has_path(path) && refusal_of_path(path, options).is_none()
            });
            paths
                .filter_map(|path| language_of(path))
                .for_each(|language| sources[language] += 1);
            let mut record = Commit::default();
            record.is_fix = message::is_fix(&commit.message);
            (record.hash, record.date) = (commit.hash, commit.date);
            for file in commit.files {
                let Some(language) = language_of(&file.path) else {
                    continue;
                };
                let is_large = sources[language] > options.max_files.unwrap_or(usize::MAX);
                let refusal = (refusal_of_path(&file.path, options))
                    .or(refusal)
                    .or(is_large.then_some("the commit changes too many files"));
                if let Some(why) = refusal {
                    *left_out.entry(why).or_default() += 1;
                    continue;
                }
                record.is_sole_change =
                    sources[language] == 1 && !Exclusion::Tests.has_path(&file.path);
                found[language].push(Versions {
                    commit: record.clone(),
                    reader,
                    history: self,
                    file,
                    skips_generated: options.leave_out.contains(&Exclusion::Generated),
                });
            }
        }
        for all in &mut found {
            if options.lines.max_lines.is_some() {
                // A file's versions then follow each other, and are stored as their differences.
                all.sort_by(|a, b| a.file.path.cmp(&b.file.path));
                continue;
            }
            let (count, every) = (all.len(), std::mem::take(all));
            all.par_extend(every.into_par_iter().filter(Versions::may_replace_one_line));
            if let others @ 1.. = count - all.len() {
                *left_out.entry(SEVERAL_LINES).or_default() += others as u64;
            }
        }
        Ok(found)
    }
}

fn refusal_of_commit(
    commit: &git::Commit,
    reverted: &FxHashSet<String>,
    options: &MineOptions,
) -> Option<&'static str> {
    let text = &commit.message;
    let is_of_kind = |kind: &&Exclusion| match kind {
        Exclusion::VersionBumps => message::is_version_bump(text),
        Exclusion::Reverts => message::is_revert(text) || reverted.contains(&commit.hash),
        _ => false,
    };
    let is_no_fix = options.only_fix_messages && !message::names_a_fixed_bug(text)
        || options.only_fixes && !message::is_fix(text);
    let kind = options.leave_out.iter().find(is_of_kind);
    (kind.map(|kind| kind.reason())).or(is_no_fix.then_some("the message names no fix"))
}

pub(super) fn refusal_of_path(path: &str, options: &MineOptions) -> Option<&'static str> {
    let lower = path.to_lowercase();
    let is_excluded =
        (options.excluded_paths.iter()).any(|excluded| lower.contains(&excluded.to_lowercase()));
    let kind = options.leave_out.iter().find(|kind| kind.has_path(path));
    (kind.map(|kind| kind.reason())).or(is_excluded.then_some("an excluded path"))
}

impl Versions<'_> {
    /// Whether a diff would remove one line and add one. Git's own count fails on a clone that lacks
    /// any blob, and obeys `.gitattributes`. A file that cannot be read stays, to be reported.
    fn may_replace_one_line(&self) -> bool {
        let read = |blob: &String| self.reader.bytes(self.history.folder, blob);
        let [Ok(old), Ok(new)] = self.file.blobs.each_ref().map(read) else {
            return true;
        };
        let [old, new] =
            [&old, &new].map(|bytes| Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n')));
        let differs = |index: &usize| old[*index] != new[*index];
        let mut changed = (0..old.len()).filter(|at| old.len() == new.len() && differs(at));
        changed.next().is_some_and(|first| {
            let last = changed.next_back().unwrap_or(first);
            let is_shifted = |a: &[_], b: &[_]| a[first..last] == b[first + 1..=last];
            is_shifted(&old, &new) || is_shifted(&new, &old)
        })
    }
}

impl Origin for Versions<'_> {
    fn load(&self, options: &LineOptions, encoding: Encoding) -> Result<Change, Refusal> {
        let (folder, project) = (self.history.folder, &self.history.project);
        let top = folder_of(project, &self.commit.hash);
        let id = format!("{top}/{}", self.file.path);
        let read = |blob: &str| {
            let bytes = self.reader.bytes(folder, blob);
            let file = bytes.and_then(|bytes| SourceFile::decode(&id, &bytes, encoding));
            file.map_err(|error| Refusal::skipped(&id, error))
        };
        let before = read(&self.file.blobs[0])?;
        if self.skips_generated && Exclusion::Generated.has_text(before.text()) {
            return Err(Refusal::LeftOut(Exclusion::Generated.reason()));
        }
        let after = read(&self.file.blobs[1])?;
        Change::between(&id, project.clone(), before, after, options)
    }

    fn commit(&self) -> Option<Commit> {
        Some(self.commit.clone())
    }
}

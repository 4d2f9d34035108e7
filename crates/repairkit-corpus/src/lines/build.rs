//! From changed files to the samples of a data set.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::{Commit, Encoding, FrontEnd};

use super::change::{Change, Fix, Fixed, ONLY_COMMENTS, ONLY_WHITE_SPACE, Refusal};
use super::writer::{FixWriter, OpenSplit};
use super::{LineOptions, hunks, one_line};
use crate::dataset::FileRecord;
use crate::ordered::{batches, counter, map_batches};
use crate::{Error, Manifest, Progress, Split, split};

/// How many files are in flight at once, for each thread.
const FILES_PER_THREAD: usize = 128;
/// Validation takes one part in this many, as does a test split that is not given.
pub(super) const PARTS: usize = 20;

/// Where a change can be read from.
pub(super) trait Origin: Sync {
    fn load(&self, options: &LineOptions, encoding: Encoding) -> Result<Change, Refusal>;

    /// Its commit, with `is_sole_change` if that changes no other file.
    fn commit(&self) -> Option<Commit> {
        None
    }

    /// Where the user finds it, if not by its id.
    fn place(&self) -> Option<String> {
        None
    }
}

/// What to do with a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    In(Split),
    /// In the test split even if it repeats another, since it was asked for by name.
    Listed,
    /// In no split, but nothing like it may be trained on.
    Unlisted,
}

pub(super) struct Plan<'a, T> {
    /// What a message about the whole input names.
    pub input: &'a Path,
    pub changes: Vec<(T, Destination)>,
    /// What was left out before any split was chosen. It is counted with training.
    pub left_out: BTreeMap<&'static str, u64>,
    /// Whether the data set is to be merged with others, so that its samples need their keys.
    pub is_part: bool,
}

/// A file's fixes, not yet checked for duplicates.
struct FileFixes {
    record: FileRecord,
    /// Each fix, or why a hunk is none.
    fixes: Vec<Result<Fix, &'static str>>,
    lines: u32,
}

pub(super) fn build<T: Origin>(
    plan: Plan<'_, T>,
    front_end: &dyn FrontEnd,
    options: &LineOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let mut advance = counter(plan.changes.len(), progress);
    FixWriter::new(out, front_end.language(), options)?.write(plan.input, |open| {
        if open.split == Split::Train {
            (plan.left_out.iter()).for_each(|(why, &count)| open.leave_out(why, count));
        }
        let changes: Vec<_> = (plan.changes.iter())
            .filter(|(_, to)| to.split() == open.split)
            .collect();
        let work = |(origin, to): &(T, Destination)| (prepare(origin, front_end, options), *to);
        let write = |(prepared, to): (Result<FileFixes, _>, Destination)| {
            match prepared {
                Ok(prepared) => prepared.write(open, to, options, plan.is_part)?,
                Err(Refusal::LeftOut(why)) => open.leave_out(to.reason(why), 1),
                Err(Refusal::Skipped(skipped)) => {
                    open.leave_out(to.reason(&skipped.kind), 1);
                    (open.skipped).extend((to != Destination::Unlisted).then_some(skipped));
                }
            }
            advance();
            Ok(())
        };
        map_batches(batches(&changes, FILES_PER_THREAD), work, write)
    })
}

/// A seeded 5% of the commits for validation and 5% for test, so that no commit is in two splits.
pub(super) fn split_by_commit<T>(
    changes: Vec<T>,
    commit: impl Fn(&T) -> &str,
    seed: u64,
) -> Vec<(T, Destination)> {
    let mut commits: Vec<String> = changes.iter().map(|c| commit(c).to_owned()).collect();
    commits.sort_unstable();
    commits.dedup();
    let held_out = match commits.len() {
        0..3 => 0,
        count => split::share(count, PARTS),
    };
    let splits = split::assign(&commits, held_out, held_out, seed);
    let place = |change: T| {
        let split = splits[commits.partition_point(|name| name.as_str() < commit(&change))];
        (change, Destination::In(split))
    };
    changes.into_iter().map(place).collect()
}

const UNLISTED: &str = "not in the task list";

impl Destination {
    fn split(self) -> Split {
        match self {
            Self::In(split) => split,
            Self::Listed | Self::Unlisted => Split::Test,
        }
    }

    fn reason(self, why: &str) -> &str {
        match self {
            Self::Unlisted => UNLISTED,
            _ => why,
        }
    }
}

impl FileFixes {
    fn write(
        mut self,
        open: &mut OpenSplit,
        to: Destination,
        options: &LineOptions,
        is_part: bool,
    ) -> Result<(), Error> {
        open.file.counts.files += 1;
        open.file.counts.lines += u64::from(self.lines);
        for fix in self.fixes {
            let admitted = fix.and_then(|fix| match (to, open.claim(fix.key)) {
                (Destination::Unlisted, _) => Err(UNLISTED),
                (Destination::In(_), Err(why)) => Err(why),
                _ if options.only_in_functions && !fix.is_in_function => {
                    Err("outside any function")
                }
                _ => Ok(fix),
            });
            match admitted {
                Ok(mut fix) => {
                    fix.record.key = is_part.then_some(fix.key);
                    self.record.samples.push(fix.record);
                }
                Err(why) => open.leave_out(to.reason(why), 1),
            }
        }
        open.write(self.record)
    }
}

fn prepare(
    origin: &impl Origin,
    front_end: &dyn FrontEnd,
    options: &LineOptions,
) -> Result<FileFixes, Refusal> {
    let change = origin.load(options, front_end.encoding())?;
    let (id, file) = (&change.id, &change.file);
    if let (Fixed::Hunks(after), Some(most)) = (&change.fixed, options.max_hunks)
        && hunks::count(file, after) > most
    {
        return Err(Refusal::LeftOut("the file has too many hunks"));
    }
    let skipped = |error| Refusal::skipped(origin.place().as_ref().unwrap_or(id), error);
    let parsed = front_end.parse(file.clone()).map_err(skipped)?;
    let fixes = match &change.fixed {
        Fixed::Line(line, text) => vec![Ok(one_line::fix(id, &parsed, *line, text, front_end)?)],
        Fixed::Hunks(after) => hunks::fixes(id, &parsed, after, options, front_end)?,
    };
    let changes_code =
        |fix: &&Result<Fix, _>| !matches!(fix, Err(ONLY_COMMENTS | ONLY_WHITE_SPACE));
    let commit = origin.commit().map(|mut commit| {
        commit.is_sole_change &= fixes.iter().filter(changes_code).count() == 1;
        commit.into()
    });
    let record = FileRecord {
        path: file.path().to_string_lossy().into(),
        project: (!change.project.is_empty()).then(|| change.project.into()),
        commit,
        text: Some(file.text().into()),
        changes: None,
        samples: Vec::new(),
    };
    Ok(FileFixes {
        record,
        fixes,
        lines: file.line_count(),
    })
}

//! Writes changes as a data set, without what another split holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use repairkit_core::{FrontEnd, SiteKind};
use rustc_hash::FxHashMap;

use super::LineOptions;
use super::change::{Change, Refusal};
use crate::dataset::{DatasetWriter, FileLine, SampleRecord};
use crate::ordered::map_batches;
use crate::{BugCounts, Content, Error, Manifest, Progress, Split, SplitCounts, split};

/// The name of the bug of every sample.
const BUG: &str = "one-line";
/// How many files are in flight at once, for each thread.
const FILES_PER_THREAD: usize = 128;
/// Validation takes one part in this many, as does a test split that is not given.
pub(super) const PARTS: usize = 20;

/// Where a change can be read from.
pub(super) trait Origin: Sync {
    fn load(&self) -> Result<Change, Refusal>;
}

/// What to do with a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    In(Split),
    /// In the test split even if it repeats another, since it was asked for by name.
    Listed,
    /// In no split, but nothing like it may be trained on.
    Unlisted,
}

pub(super) struct Plan<'a, T> {
    /// What a message about the whole input names.
    pub input: &'a Path,
    pub changes: Vec<(T, Use)>,
    /// What was left out before any split was chosen. It is counted with training.
    pub left_out: BTreeMap<&'static str, u64>,
}

struct Prepared {
    line: FileLine,
    sample: Range<usize>,
    key: u128,
    is_in_function: bool,
    lines: u32,
}

pub(super) fn build<T: Origin>(
    plan: Plan<'_, T>,
    front_end: &dyn FrontEnd,
    options: &LineOptions,
    out: &Path,
    mut progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let writer = DatasetWriter::new(out)?;
    let mut manifest = Manifest::new(Content::Sites);
    manifest.language = Some(front_end.language().into());
    manifest.seed = options.seed;
    manifest.site_kinds = vec![SiteKind::Line];
    let mut so_far = Progress {
        done: 0,
        total: plan.changes.len(),
    };
    let mut holders = FxHashMap::<u128, Split>::default();

    for split in [Split::Test, Split::Train, Split::Validation] {
        let (mut file, mut counts) = (writer.split(split)?, SplitCounts::default());
        let mut left_out = BTreeMap::<String, u64>::new();
        if split == Split::Train {
            left_out.extend(
                plan.left_out
                    .iter()
                    .map(|(&why, &count)| (why.into(), count)),
            );
        }
        let changes: Vec<_> = (plan.changes.iter())
            .filter(|(_, to)| to.split() == split)
            .collect();
        let batches = changes.chunks(FILES_PER_THREAD * rayon::current_num_threads());
        let work = |(origin, to): &(T, Use)| (prepare(origin, front_end), *to);
        map_batches(
            batches.map(|batch| Ok(batch.to_vec())),
            work,
            |(prepared, to)| {
                let admitted = prepared.and_then(|prepared| {
                    counts.files += 1;
                    counts.lines += u64::from(prepared.lines);
                    let holder = holders.get(&prepared.key).copied();
                    holders.entry(prepared.key).or_insert(split);
                    match objection(to, holder) {
                        Some(why) => Err(Refusal::LeftOut(why)),
                        None if options.only_in_functions && !prepared.is_in_function => {
                            Err(Refusal::LeftOut("outside any function"))
                        }
                        None => Ok(prepared),
                    }
                });
                match admitted {
                    Ok(Prepared { line, sample, .. }) => {
                        counts.samples += 1;
                        file.write_file(&line, &[sample])?;
                    }
                    Err(_) if to == Use::Unlisted => {
                        *left_out.entry(UNLISTED.into()).or_default() += 1
                    }
                    Err(Refusal::LeftOut(why)) => *left_out.entry(why.into()).or_default() += 1,
                    Err(Refusal::Skipped(skipped)) => {
                        *left_out.entry(skipped.kind.clone()).or_default() += 1;
                        manifest.skipped.push(skipped);
                    }
                }
                so_far.done += 1;
                progress(so_far);
                Ok::<_, Error>(())
            },
        )?;
        counts.bugs.push(BugCounts {
            buggy: counts.samples,
            left_out,
            ..BugCounts::new(BUG, None)
        });
        manifest.splits.insert(split, file.finish(counts)?);
    }
    if manifest.splits.values().all(|counts| counts.samples == 0) {
        return Err(Error::EmptyCorpus {
            path: plan.input.into(),
            cause: why_empty(&manifest),
        });
    }
    writer.commit(manifest)
}

/// A seeded 5% of the commits for validation and 5% for test, so that no commit is in two splits.
pub(super) fn split_by_commit<T>(
    changes: Vec<T>,
    commit: impl Fn(&T) -> &str,
    seed: u64,
) -> Vec<(T, Use)> {
    let mut commits: Vec<String> = changes.iter().map(|c| commit(c).to_owned()).collect();
    commits.sort_unstable();
    commits.dedup();
    let held_out = if commits.len() < 3 {
        0
    } else {
        split::share(commits.len(), PARTS)
    };
    let splits = split::assign(&commits, held_out, held_out, seed);
    let place = |change: T| {
        let split = splits[commits.partition_point(|name| name.as_str() < commit(&change))];
        (change, Use::In(split))
    };
    changes.into_iter().map(place).collect()
}

const UNLISTED: &str = "not in the task list";

impl Use {
    fn split(self) -> Split {
        match self {
            Self::In(split) => split,
            Self::Listed | Self::Unlisted => Split::Test,
        }
    }
}

/// Why a change is left out, given the split that already holds its context and fix.
fn objection(to: Use, holder: Option<Split>) -> Option<&'static str> {
    match (to, holder) {
        (Use::Unlisted, _) => Some(UNLISTED),
        (Use::Listed, _) | (_, None) => None,
        (Use::In(split), Some(holder)) if split == holder => Some("duplicate"),
        (_, Some(Split::Test)) => Some("equals a test sample"),
        _ => Some("equals a training sample"),
    }
}

fn prepare(origin: &impl Origin, front_end: &dyn FrontEnd) -> Result<Prepared, Refusal> {
    let change = origin.load()?;
    let fix = change.examine(front_end)?;
    let path = change.file.path().to_string_lossy();
    let mut line = FileLine::new(&path, &change.project, change.file.text());
    let sample = line.push(&SampleRecord {
        id: change.id.as_str().into(),
        bug: BUG.into(),
        variant: None,
        span: None,
        line: Some(change.line),
        edit: None,
        fix: Some(fix.edit),
        correct_id: None,
    });
    Ok(Prepared {
        line,
        sample,
        key: fix.key,
        is_in_function: fix.is_in_function,
        lines: change.file.line_count(),
    })
}

fn why_empty(manifest: &Manifest) -> String {
    let mut reasons = BTreeMap::<&str, u64>::new();
    let bugs = manifest.splits.values().flat_map(|split| &split.bugs);
    for (why, count) in bugs.flat_map(|bug| &bug.left_out) {
        *reasons.entry(why).or_default() += count;
    }
    let language = manifest.language.as_deref().unwrap_or_default();
    let reasons = reasons
        .iter()
        .map(|(why, count)| format!("; {why}: {count}"));
    format!(
        "holds no one-line fix in {language}{}",
        reasons.collect::<String>()
    )
}

//! Writes changes as a data set, without what another split holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use repairkit_core::{FrontEnd, SiteKind};
use rustc_hash::FxHashMap;

use super::change::{Change, Fix, Fixed, Place, Refusal};
use super::{LineOptions, hunks, one_line};
use crate::dataset::{DatasetWriter, FileLine, SampleRecord};
use crate::ordered::map_batches;
use crate::{BugCounts, Content, Error, Manifest, Progress, Split, SplitCounts, split};

/// How many files are in flight at once, for each thread.
const FILES_PER_THREAD: usize = 128;
/// Validation takes one part in this many, as does a test split that is not given.
pub(super) const PARTS: usize = 20;

/// Where a change can be read from.
pub(super) trait Origin: Sync {
    fn load(&self, options: &LineOptions) -> Result<Change, Refusal>;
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

/// A file's fixes, written as JSON but not yet checked for duplicates.
struct Prepared {
    line: FileLine,
    /// Each fix and its place in `line`, or why a hunk is none.
    fixes: Vec<Result<(Fix, Range<usize>), &'static str>>,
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
    manifest.has_hunks = options.max_lines.is_some();
    let (bug, variants) = match manifest.has_hunks {
        true => (hunks::BUG, &hunks::VARIANTS[..]),
        false => (one_line::BUG, &[][..]),
    };
    let mut so_far = Progress {
        done: 0,
        total: plan.changes.len(),
    };
    let mut holders = FxHashMap::<u128, Split>::default();

    for split in [Split::Test, Split::Train, Split::Validation] {
        let (mut file, mut counts) = (writer.split(split)?, SplitCounts::default());
        let mut kept = BTreeMap::<Option<&str>, u64>::new();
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
        let work = |(origin, to): &(T, Use)| (prepare(origin, bug, front_end, options), *to);
        map_batches(
            batches.map(|batch| Ok(batch.to_vec())),
            work,
            |(prepared, to)| {
                let mut leave_out = |why: &str| {
                    let why = if to == Use::Unlisted { UNLISTED } else { why };
                    *left_out.entry(why.into()).or_default() += 1;
                };
                match prepared {
                    Ok(Prepared { line, fixes, lines }) => {
                        counts.files += 1;
                        counts.lines += u64::from(lines);
                        let mut samples = Vec::new();
                        for fix in fixes {
                            let admitted = fix.and_then(|(fix, sample)| {
                                admit(&fix, to, &mut holders, options)
                                    .map(|()| (fix.variant, sample))
                            });
                            match admitted {
                                Ok((variant, sample)) => {
                                    *kept.entry(variant).or_default() += 1;
                                    samples.push(sample);
                                }
                                Err(why) => leave_out(why),
                            }
                        }
                        file.write_file(&line, &samples)?;
                    }
                    Err(Refusal::LeftOut(why)) => leave_out(why),
                    Err(Refusal::Skipped(skipped)) => {
                        leave_out(&skipped.kind);
                        manifest
                            .skipped
                            .extend((to != Use::Unlisted).then_some(skipped));
                    }
                }
                so_far.done += 1;
                progress(so_far);
                Ok::<_, Error>(())
            },
        )?;
        counts.samples = kept.values().sum();
        // Most of what is left out has no variant, so all of it is counted with the bug itself.
        for variant in [None].into_iter().chain(variants.iter().copied().map(Some)) {
            counts.bugs.push(BugCounts {
                buggy: kept.get(&variant).copied().unwrap_or(0),
                left_out: std::mem::take(&mut left_out),
                ..BugCounts::new(bug, variant)
            });
        }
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

/// Takes a fix, or says why it is left out. `holders` has the first split with each context and fix.
fn admit(
    fix: &Fix,
    to: Use,
    holders: &mut FxHashMap<u128, Split>,
    options: &LineOptions,
) -> Result<(), &'static str> {
    let holder = holders.get(&fix.key).copied();
    holders.entry(fix.key).or_insert(to.split());
    match (to, holder) {
        (Use::Unlisted, _) => Err(UNLISTED),
        (Use::In(split), Some(holder)) if split == holder => Err("duplicate"),
        (Use::In(_), Some(Split::Test)) => Err("equals a test sample"),
        (Use::In(_), Some(_)) => Err("equals a training sample"),
        _ if options.only_in_functions && !fix.is_in_function => Err("outside any function"),
        _ => Ok(()),
    }
}

fn prepare(
    origin: &impl Origin,
    bug: &str,
    front_end: &dyn FrontEnd,
    options: &LineOptions,
) -> Result<Prepared, Refusal> {
    let Change {
        id,
        project,
        file,
        fixed,
    } = origin.load(options)?;
    let parsed = (front_end.parse(file.clone())).map_err(|error| Refusal::skipped(&id, error))?;
    let fixes = match &fixed {
        Fixed::Line(line, text) => vec![Ok(one_line::fix(&id, &parsed, *line, text, front_end)?)],
        Fixed::Hunks { file, max_lines } => {
            hunks::fixes(&id, &parsed, file, *max_lines, front_end)?
        }
    };
    let mut line = FileLine::new(&file.path().to_string_lossy(), &project, file.text());
    let mut write = |fix: Fix| {
        let mut record = SampleRecord {
            id: fix.id.as_str().into(),
            bug: bug.into(),
            variant: fix.variant.map(Into::into),
            fix: Some(fix.edit.clone()),
            ..SampleRecord::default()
        };
        match &fix.place {
            Place::Line(number) => record.line = Some(*number),
            Place::Hunk(lines) => record.lines = Some([lines.start, lines.end]),
        }
        let sample = line.push(&record);
        (fix, sample)
    };
    let fixes = fixes.into_iter().map(|fix| fix.map(&mut write)).collect();
    Ok(Prepared {
        line,
        fixes,
        lines: file.line_count(),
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
    let wanted = if manifest.has_hunks {
        "small hunk"
    } else {
        "one-line fix"
    };
    format!(
        "holds no {wanted} in {language}{}",
        reasons.collect::<String>()
    )
}

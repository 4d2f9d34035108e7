//! From a corpus to a data set of planted bugs.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::{FrontEnd, LeftOut, MutationOperator, Protocol, SiteKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::{Corpus, CorpusFile};
use crate::dataset::{DatasetWriter, SplitWriter};
use crate::ordered::map_batches;
use crate::plant::{MutateOptions, Planted, Planter};
use crate::{BugCounts, Content, Error, Manifest, SkipReason, Skipped, Split, SplitCounts};

/// How many files are in flight at once, for each thread.
const FILES_PER_THREAD: usize = 64;

/// How far the work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Files finished.
    pub done: usize,
    /// Files in all.
    pub total: usize,
}

/// Plants bugs in the files under `corpus`, and writes the data set to `out`.
///
/// It streams, on rayon's threads, and writes the same bytes for any number of them. `out` may be
/// missing, empty or an earlier data set, and is replaced only once the new one is complete.
pub fn mutate(
    corpus: &Path,
    front_end: &dyn FrontEnd,
    options: &MutateOptions,
    out: &Path,
    mut progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let mut manifest = Manifest::new(Content::Sites);
    manifest.language = Some(front_end.language().into());
    manifest.protocol = Some(options.protocol);
    manifest.seed = options.seed;
    manifest.site_kinds = [SiteKind::Call, SiteKind::Binary].into();
    manifest.site_kinds.retain(|&kind| {
        options
            .operators
            .iter()
            .any(|operator| operator.applies_to(kind))
    });

    let is_used = |operator: &dyn MutationOperator| {
        manifest
            .site_kinds
            .iter()
            .any(|&kind| operator.applies_to(kind))
    };
    if let Some(operator) = options
        .operators
        .iter()
        .find(|&operator| !is_used(operator))
    {
        let cause = format!(
            "`{}` applies to neither calls nor binary expressions",
            operator.name()
        );
        return Err(Error::invalid(out, cause));
    }

    let Corpus { files, skipped } =
        Corpus::open(corpus, front_end, options.protocol, options.seed)?;
    let writer = DatasetWriter::new(out)?;
    let planter = Planter::new(front_end, options);
    let mut seen = Seen {
        is_strict: options.protocol == Protocol::Strict,
        max_repeats: options.max_repeats,
        ..Seen::default()
    };
    let mut so_far = Progress {
        done: 0,
        total: files.len(),
    };
    manifest.skipped = skipped;

    for split in Split::ALL {
        let files: Vec<&CorpusFile> = files.iter().filter(|file| file.split == split).collect();
        let mut tally = Tally::new(split, writer.split(split)?, planter.bugs.len());
        let batches = files
            .chunks(FILES_PER_THREAD * rayon::current_num_threads())
            .map(|batch| Ok(batch.to_vec()));
        let plant = |file| (file, planter.plant(file));
        map_batches(batches, plant, |(file, planted)| {
            match planted.and_then(|planted| seen.admit(file, planted)) {
                Ok(planted) => tally.add(&planted, &file.project, &mut seen)?,
                Err(reason) => manifest.skipped.push(Skipped::new(&file.name, &reason)),
            }
            so_far.done += 1;
            progress(so_far);
            Ok::<_, Error>(())
        })?;
        manifest.splits.insert(split, tally.finish(&planter)?);
    }
    if manifest.splits.values().all(|counts| counts.samples == 0) {
        return Err(Error::EmptyCorpus {
            path: corpus.into(),
            cause: why_empty(&manifest, files.len()),
        });
    }
    writer.commit(manifest)
}

/// What earlier files held. Training comes first, then validation, then test.
#[derive(Default)]
struct Seen<'a> {
    is_strict: bool,
    files: FxHashMap<u64, &'a str>,
    sites: FxHashSet<u64>,
    max_repeats: Option<usize>,
    /// How often each training project has had each site, if that is limited.
    repeats: FxHashMap<(&'a str, u64), usize>,
}

impl<'a> Seen<'a> {
    fn admit(&mut self, file: &'a CorpusFile, planted: Planted) -> Result<Planted, SkipReason> {
        let first = *self.files.entry(planted.text_hash).or_insert(&file.name);
        if self.is_strict && first != file.name {
            return Err(SkipReason::Duplicate(first.into()));
        }
        Ok(planted)
    }

    /// Counts a site, and says whether it has been seen too often to give samples.
    fn is_repeat(&mut self, split: Split, project: &'a str, key: u64) -> bool {
        let is_new = self.sites.insert(key);
        if split != Split::Train {
            return !is_new;
        }
        self.max_repeats.is_some_and(|most| {
            let count = self.repeats.entry((project, key)).or_default();
            *count += 1;
            *count > most
        })
    }
}

/// One split, as it is written and counted.
struct Tally {
    split: Split,
    writer: SplitWriter,
    counts: SplitCounts,
    bugs: Vec<(u64, BTreeMap<&'static str, u64>)>,
}

impl Tally {
    fn new(split: Split, writer: SplitWriter, bugs: usize) -> Self {
        Self {
            split,
            writer,
            counts: SplitCounts::default(),
            bugs: vec![Default::default(); bugs],
        }
    }

    fn add<'a>(
        &mut self,
        planted: &Planted,
        project: &'a str,
        seen: &mut Seen<'a>,
    ) -> Result<(), Error> {
        self.counts.files += 1;
        self.counts.lines += planted.lines as u64;
        self.counts.sites += planted.sites;
        let mut kept = Vec::with_capacity(planted.outcomes.len());
        for (key, outcomes) in &planted.keys {
            let outcomes = &planted.outcomes[outcomes.clone()];
            let is_repeat = seen.is_repeat(self.split, project, *key);
            for (bug, outcome) in outcomes {
                let (samples, left_out) = &mut self.bugs[*bug];
                match outcome {
                    Ok(_) if is_repeat => *left_out.entry("duplicate").or_default() += 1,
                    Ok(sample) => {
                        *samples += 1;
                        kept.push(sample.clone());
                    }
                    Err(LeftOut(reason)) => *left_out.entry(reason).or_default() += 1,
                }
            }
        }
        self.writer.write_file(&planted.line, &kept)
    }

    fn finish(mut self, planter: &Planter<'_>) -> Result<SplitCounts, Error> {
        for (bug, (buggy, left_out)) in planter.bugs.iter().zip(self.bugs) {
            let mut counts = BugCounts::new(bug.operator.name(), bug.variant);
            counts.buggy = buggy;
            counts.correct = if planter.protocol == Protocol::Strict {
                buggy
            } else {
                0
            };
            counts.left_out = left_out
                .into_iter()
                .map(|(reason, count)| (reason.into(), count))
                .collect();
            self.counts.samples += counts.buggy + counts.correct;
            self.counts.bugs.push(counts);
        }
        self.writer.finish(self.counts)
    }
}

fn why_empty(manifest: &Manifest, files: usize) -> String {
    let mut cause = format!("none of its {files} files gives a sample");
    if let Some(Skipped { path, reason, .. }) = manifest.skipped.first() {
        cause += &format!(
            "; {} were skipped, such as {path}: {reason}",
            manifest.skipped.len()
        );
    }
    cause
}

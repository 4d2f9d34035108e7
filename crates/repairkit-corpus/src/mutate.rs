//! From a corpus to a data set of planted bugs.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::{FrontEnd, LeftOut, Protocol, SiteKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corpus::{Corpus, CorpusFile};
use crate::dataset::{DatasetWriter, SplitWriter};
use crate::ordered::{batches, counter, map_batches};
use crate::plant::{MutateOptions, Planted, Planter};
use crate::{BugCounts, Error, Manifest, Progress, SkipReason, Skipped, Split, SplitCounts};

/// How many files are in flight at once, for each thread.
const FILES_PER_THREAD: usize = 64;

/// Plants bugs in the files under `corpus`, and writes the data set to `out`.
///
/// It streams, on rayon's threads, and writes the same bytes for any number of them. `out` may be
/// missing, empty or an earlier data set, and is replaced only once the new one is complete.
pub fn mutate(
    corpus: &Path,
    front_end: &dyn FrontEnd,
    options: &MutateOptions,
    out: &Path,
    progress: impl FnMut(Progress),
) -> Result<Manifest, Error> {
    let operators = || options.operators.iter();
    let mut kinds = vec![SiteKind::Call, SiteKind::Binary];
    kinds.retain(|&kind| operators().any(|operator| operator.applies_to(kind)));
    for operator in operators() {
        if !kinds.iter().any(|&kind| operator.applies_to(kind)) {
            let name = operator.name();
            let cause = format!("`{name}` applies to neither calls nor binary expressions");
            return Err(Error::invalid(out, cause));
        }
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
    let mut advance = counter(files.len(), progress);
    let mut manifest = Manifest::of_sites(front_end.language(), &kinds, options.seed);
    (manifest.protocol, manifest.skipped) = (Some(options.protocol), skipped);

    for split in Split::ALL {
        let files: Vec<&CorpusFile> = files.iter().filter(|file| file.split == split).collect();
        let mut tally = Tally {
            split,
            writer: writer.split(split)?,
            bugs: vec![Default::default(); planter.bugs.len()],
        };
        let batches = batches(&files, FILES_PER_THREAD);
        let plant = |file| (file, planter.plant(file));
        map_batches(batches, plant, |(file, planted)| {
            match planted.and_then(|planted| seen.admit(file, planted)) {
                Ok(planted) => tally.add(&planted, &file.project, &mut seen)?,
                Err(reason) => manifest.skipped.push(Skipped::new(&file.name, &reason)),
            }
            advance();
            Ok::<_, Error>(())
        })?;
        manifest.splits.insert(split, tally.finish(&planter)?);
    }
    if manifest.is_empty() {
        let cause = why_empty(&manifest, files.len());
        return Err(Error::empty_corpus(corpus, cause));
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
    bugs: Vec<(u64, BTreeMap<&'static str, u64>)>,
}

impl Tally {
    fn add<'a>(
        &mut self,
        planted: &Planted,
        project: &'a str,
        seen: &mut Seen<'a>,
    ) -> Result<(), Error> {
        let counts = &mut self.writer.counts;
        counts.files += 1;
        counts.lines += planted.lines as u64;
        counts.sites += planted.sites;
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
            if planter.protocol == Protocol::Strict {
                counts.correct = buggy;
            }
            for (reason, count) in left_out {
                counts.left_out.insert(reason.into(), count);
            }
            self.writer.counts.samples += counts.buggy + counts.correct;
            self.writer.counts.bugs.push(counts);
        }
        self.writer.finish()
    }
}

fn why_empty(manifest: &Manifest, files: usize) -> String {
    let mut cause = format!("none of its {files} files gives a sample");
    if let Some(Skipped { path, reason, .. }) = manifest.skipped.first() {
        let count = manifest.skipped.len();
        cause += &format!("; {count} were skipped, such as {path}: {reason}");
    }
    cause
}

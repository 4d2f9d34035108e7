//! Writes fixes as a data set, without what another split holds, and counts them.

use std::collections::BTreeMap;
use std::path::Path;

use repairkit_core::SiteKind;
use rustc_hash::FxHashMap;

use super::{LineOptions, hunks, one_line};
use crate::dataset::{DatasetWriter, FileRecord, PreviousRecord, SplitWriter};
use crate::{BugCounts, Error, Manifest, Skipped, Split, SplitCounts};

pub(super) struct FixWriter {
    writer: DatasetWriter,
    manifest: Manifest,
    /// Its name and variants.
    bug: (&'static str, &'static [&'static str]),
}

/// The split that is being written.
pub(super) struct OpenSplit<'a> {
    pub split: Split,
    pub skipped: &'a mut Vec<Skipped>,
    pub file: SplitWriter,
    /// Only a data set of hunks holds many versions of a file in a row.
    previous: Option<PreviousRecord>,
    /// The first split with each context and fix.
    holders: &'a mut FxHashMap<u128, Split>,
    kept: BTreeMap<Option<String>, u64>,
    left_out: BTreeMap<String, u64>,
}

impl FixWriter {
    pub fn new(out: &Path, language: &str, options: &LineOptions) -> Result<Self, Error> {
        let mut manifest = Manifest::of_sites(language, &[SiteKind::Line], options.seed);
        manifest.has_hunks = options.takes_hunks();
        let writer = DatasetWriter::new(out)?;
        let bug = match manifest.has_hunks {
            true if options.whole => (hunks::WHOLE, &[][..]),
            true => (hunks::BUG, &hunks::VARIANTS[..]),
            false => (one_line::BUG, &[][..]),
        };
        Ok(Self {
            writer,
            manifest,
            bug,
        })
    }

    /// Has `fill` write each split, in the order in which they keep a fix that several have.
    /// `input` is what the error names if none gets a sample.
    pub fn write(
        self,
        input: &Path,
        mut fill: impl FnMut(&mut OpenSplit) -> Result<(), Error>,
    ) -> Result<Manifest, Error> {
        let (writer, mut manifest) = (self.writer, self.manifest);
        let (bug, variants) = self.bug;
        let mut holders = FxHashMap::default();
        for split in [Split::Test, Split::Train, Split::Validation] {
            let mut open = OpenSplit {
                split,
                skipped: &mut manifest.skipped,
                file: writer.split(split)?,
                previous: manifest.has_hunks.then(PreviousRecord::default),
                holders: &mut holders,
                kept: BTreeMap::new(),
                left_out: BTreeMap::new(),
            };
            fill(&mut open)?;
            let counts = open.finish(bug, variants)?;
            manifest.splits.insert(split, counts);
        }
        if manifest.is_empty() {
            return Err(Error::empty_corpus(input, why_empty(&manifest)));
        }
        writer.commit(manifest)
    }
}

impl OpenSplit<'_> {
    /// Takes note of a fix, and says why it is left out if it has been seen before.
    pub fn claim(&mut self, key: u128) -> Result<(), &'static str> {
        let holder = self.holders.get(&key).copied();
        self.holders.entry(key).or_insert(self.split);
        match holder {
            None => Ok(()),
            Some(holder) if holder == self.split => Err("duplicate"),
            Some(Split::Test) => Err("equals a test sample"),
            Some(_) => Err("equals a training sample"),
        }
    }

    pub fn leave_out(&mut self, why: &str, count: u64) {
        *self.left_out.entry(why.into()).or_default() += count;
    }

    /// Writes a file, unless it has no sample.
    pub fn write(&mut self, mut record: FileRecord) -> Result<(), Error> {
        if record.samples.is_empty() {
            return Ok(());
        }
        for sample in &record.samples {
            let variant = sample.variant.as_deref().map(str::to_owned);
            *self.kept.entry(variant).or_default() += 1;
        }
        if let Some(previous) = &mut self.previous {
            previous.shorten(&mut record);
        }
        self.file.write_record(&record)
    }

    fn finish(mut self, bug: &str, variants: &[&str]) -> Result<SplitCounts, Error> {
        self.file.counts.samples = self.kept.values().sum();
        // Most of what is left out has no variant, so all of it is counted with the bug itself.
        for variant in [None].into_iter().chain(variants.iter().copied().map(Some)) {
            self.file.counts.bugs.push(BugCounts {
                buggy: self.kept.remove(&variant.map(str::to_owned)).unwrap_or(0),
                left_out: std::mem::take(&mut self.left_out),
                ..BugCounts::new(bug, variant)
            });
        }
        self.file.finish()
    }
}

fn why_empty(manifest: &Manifest) -> String {
    let mut reasons = BTreeMap::<&str, u64>::new();
    let bugs = manifest.splits.values().flat_map(|split| &split.bugs);
    for (why, count) in bugs.flat_map(|bug| &bug.left_out) {
        *reasons.entry(why).or_default() += count;
    }
    let language = manifest.language.as_deref().unwrap_or_default();
    let mut cause = match manifest.has_hunks {
        true => format!("holds no small hunk in {language}"),
        false => format!("holds no one-line fix in {language}"),
    };
    for (why, count) in reasons {
        cause += &format!("; {why}: {count}");
    }
    cause
}

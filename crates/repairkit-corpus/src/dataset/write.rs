//! Writing a data set.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use super::{FOLDER, SampleRecord, file_name};
use crate::output::{OutputFile, Staging, json};
use crate::{Error, Manifest, Skipped, Split, SplitCounts};

pub(crate) struct DatasetWriter(Staging);

pub(crate) struct SplitWriter {
    file: OutputFile,
    /// Whoever writes keeps these, but for the file's size and fingerprint.
    pub counts: SplitCounts,
}

/// The JSON of a source file and of candidate samples, so that a worker thread can prepare it and
/// the writer still choose among the samples.
#[derive(Default)]
pub(crate) struct FileLine {
    json: Vec<u8>,
    head_len: usize,
}

impl DatasetWriter {
    pub fn new(out: &Path) -> Result<Self, Error> {
        Staging::new(out, FOLDER).map(Self)
    }

    pub fn split(&self, split: Split) -> Result<SplitWriter, Error> {
        let (file, counts) = (self.0.create(&file_name(split))?, SplitCounts::default());
        Ok(SplitWriter { file, counts })
    }

    pub fn commit(self, mut manifest: Manifest) -> Result<Manifest, Error> {
        for Skipped { kind, .. } in &manifest.skipped {
            *manifest.skipped_counts.entry(kind.clone()).or_default() += 1;
        }
        self.0.commit(&manifest)?;
        Ok(manifest)
    }
}

impl SplitWriter {
    /// Writes a file with the samples that [`FileLine::push`] placed at `kept`, if there are any.
    pub fn write_file(&mut self, line: &FileLine, kept: &[Range<usize>]) -> Result<(), Error> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for sample in kept {
            match runs.last_mut() {
                Some(run) if run.end == sample.start => run.end = sample.end,
                _ => runs.push(sample.clone()),
            }
        }
        let Some(first) = runs.first_mut() else {
            return Ok(());
        };
        // Each sample begins with a comma, which the first must lose.
        first.start += 1;
        self.file.write(&line.json[..line.head_len])?;
        runs.into_iter()
            .try_for_each(|run| self.file.write(&line.json[run]))?;
        self.file.write_line(b"]}")
    }

    pub fn write_record(&mut self, record: &impl Serialize) -> Result<(), Error> {
        self.file.write_line(&json(record))
    }

    pub fn finish(mut self) -> Result<SplitCounts, Error> {
        (self.counts.bytes, self.counts.fingerprint) = self.file.finish()?;
        Ok(self.counts)
    }
}

impl FileLine {
    pub fn new(path: &str, project: &str, text: &str) -> Self {
        let mut line = Self {
            json: Vec::with_capacity(2 * text.len() + 256),
            head_len: 0,
        };
        line.append("{\"path\":", path);
        line.append(",\"project\":", project);
        line.append(",\"text\":", text);
        line.json.extend_from_slice(b",\"samples\":[");
        line.head_len = line.json.len();
        line
    }

    pub fn push(&mut self, sample: &SampleRecord<'_>) -> Range<usize> {
        let start = self.json.len();
        self.append(",", sample);
        start..self.json.len()
    }

    fn append(&mut self, before: &str, value: &(impl Serialize + ?Sized)) {
        self.json.extend_from_slice(before.as_bytes());
        serde_json::to_writer(&mut self.json, value)
            .expect("strings and numbers serialise to memory");
    }
}

//! Parallel text as a data set.

use std::iter::{repeat, zip};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{read_lines, split_tokens};
use crate::dataset::DatasetWriter;
use crate::split::{assign, share};
use crate::{Content, Error, Manifest, Split, TextPair};

/// A split that has no files of its own takes one in this many training pairs.
const HELD_OUT: usize = 20;

/// Two files whose lines correspond.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParallelFiles {
    /// The inputs.
    pub source: PathBuf,
    /// The targets.
    pub target: PathBuf,
}

/// Where validation and test pairs come from.
///
/// With neither given, each is a seeded 5% of the main files. With one given, only validation is
/// drawn, if it is the one missing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The validation pairs.
    pub validation: Option<ParallelFiles>,
    /// The test pairs.
    pub test: Option<ParallelFiles>,
    /// Fixes which pairs are held out.
    pub seed: u64,
}

/// The same line of two parallel files.
pub(crate) struct Row<'a> {
    pub id: String,
    /// The file of sources.
    pub file: &'a Path,
    pub line: usize,
    pub source: String,
    pub target: String,
}

/// Writes parallel text to `out` as a data set, which [`Dataset::pairs`](crate::Dataset::pairs) reads.
pub fn import(
    files: &ParallelFiles,
    options: &ImportOptions,
    out: &Path,
) -> Result<Manifest, Error> {
    let rows = split_rows(files, options)?;
    let writer = DatasetWriter::new(out)?;
    let mut manifest = Manifest::default();
    (manifest.content, manifest.seed) = (Content::Text, options.seed);
    for split in Split::ALL {
        let mut file = writer.split(split)?;
        for (row, _) in rows.iter().filter(|(_, own)| *own == split) {
            let ([source, target], id) = (row.tokens(), row.id.clone());
            file.write_record(&TextPair { id, source, target })?;
            file.counts.samples += 1;
        }
        manifest.splits.insert(split, file.finish()?);
    }
    writer.commit(manifest)
}

/// The rows of all the files, each with its split.
pub(crate) fn split_rows<'a>(
    files: &'a ParallelFiles,
    options: &'a ImportOptions,
) -> Result<Vec<(Row<'a>, Split)>, Error> {
    let main = files.read("")?;
    // Copies of a pair go to one split, or the test split would repeat the training split.
    let (mut units, mut first_ids) = (FxHashMap::default(), Vec::new());
    let mut unit_of_row = Vec::new();
    for row in &main {
        unit_of_row.push(*units.entry(row.tokens()).or_insert_with(|| {
            first_ids.push(&row.id);
            first_ids.len() - 1
        }));
    }
    let draws_validation = options.validation.is_none();
    let draws_test = draws_validation && options.test.is_none();
    let [validation, test] = [draws_validation, draws_test]
        .map(|draws| usize::from(draws) * share(units.len(), HELD_OUT));
    if units.len() <= validation + test {
        return Err(Error::TooFewToSplit {
            path: files.source.clone(),
            units: "distinct lines",
            found: units.len(),
        });
    }
    let splits = assign(&first_ids, validation, test, options.seed);
    let mut rows = Vec::from_iter(zip(main, unit_of_row.iter().map(|&unit| splits[unit])));
    for (split, given) in zip(Split::ALL, [&None, &options.validation, &options.test]) {
        if let Some(files) = given {
            rows.extend(zip(files.read(&format!("{split}-"))?, repeat(split)));
        }
    }
    Ok(rows)
}

impl Row<'_> {
    fn tokens(&self) -> [Vec<String>; 2] {
        [&self.source, &self.target].map(|line| split_tokens(line))
    }
}

impl ParallelFiles {
    /// The files with these paths.
    pub fn new(source: impl Into<PathBuf>, target: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            target: target.into(),
        }
    }

    fn read(&self, id_prefix: &str) -> Result<Vec<Row<'_>>, Error> {
        let (mut sources, mut targets) = (read_lines(&self.source)?, read_lines(&self.target)?);
        while sources.pop_if(|source| source.is_empty()).is_some() {}
        // A blank last line is an empty target if there is a source for it.
        while targets.len() > sources.len() && targets.pop_if(|target| target.is_empty()).is_some()
        {
        }
        let (source_lines, target_lines) = (sources.len(), targets.len());
        if source_lines == 0 {
            return Err(Error::invalid(&self.source, "is empty"));
        }
        if source_lines != target_lines {
            let (source_path, target_path) = (self.source.clone(), self.target.clone());
            return Err(Error::UnequalLengths {
                source_path,
                source_lines,
                target_path,
                target_lines,
            });
        }
        let mut rows = Vec::with_capacity(source_lines);
        for (line, (source, target)) in (1..).zip(sources.into_iter().zip(targets)) {
            if !source.is_empty() {
                rows.push(Row {
                    id: format!("{id_prefix}{line}"),
                    file: &self.source,
                    line,
                    source,
                    target,
                });
            } else if !target.is_empty() {
                let cause = format!("line {line} is blank, but has a target");
                return Err(Error::invalid(&self.source, cause));
            }
        }
        Ok(rows)
    }
}

//! A data set in one representation, for another system to learn from and be scored on.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::Path;

use repairkit_atomic::Format;
use repairkit_core::{FrontEnd, Sample};
use serde::Serialize;

use super::join_tokens;
use crate::output::{FolderKind, Staging, json};
use crate::{Dataset, Error, ReadOptions, Split};

const FOLDER: FolderKind = FolderKind {
    format: Format {
        name: Some("repairkit-export"),
        version: 1,
        description: "an export",
    },
    suffixes: &["source.txt", "target.txt", "jsonl"],
};

/// What an export holds of one split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExportCounts {
    /// Samples written.
    pub samples: u64,
    /// Samples that the representation does not apply to.
    pub left_out: u64,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    bug: &'a str,
    variant: Option<&'a str>,
    is_correct: bool,
    path: Option<std::borrow::Cow<'a, str>>,
    line: Option<u32>,
    source: &'a [String],
    target: &'a [String],
}

impl Dataset {
    /// Writes `SPLIT.source.txt`, `SPLIT.target.txt` and `SPLIT.jsonl` to `out`, line for line.
    ///
    /// `encode` gives a sample's source and target tokens, or `None` to leave it out. The name of
    /// the `representation` goes in the export's manifest.
    pub fn export(
        &self,
        front_end: &dyn FrontEnd,
        representation: &str,
        options: &ReadOptions,
        out: &Path,
        encode: impl Fn(&Sample) -> Option<(Vec<String>, Vec<String>)> + Sync,
    ) -> Result<BTreeMap<Split, ExportCounts>, Error> {
        let staging = Staging::new(out, FOLDER)?;
        let mut splits = BTreeMap::new();
        for split in Split::ALL.into_iter().filter(|&split| self.len(split) > 0) {
            let files = FOLDER.file_names(split).map(|name| staging.create(&name));
            let mut files = files.collect::<Result<Vec<_>, _>>()?;
            let mut counts = ExportCounts::default();
            let work = |sample: &Sample| {
                encode(sample).map(|(source, target)| lines(sample, &source, &target))
            };
            self.stream(split, front_end, options, work, |lines| {
                let Some(lines) = lines else {
                    counts.left_out += 1;
                    return Ok(());
                };
                counts.samples += 1;
                zip(&mut files, lines).try_for_each(|(file, line)| file.write_line(&line))
            })?;
            for file in files {
                file.finish()?;
            }
            splits.insert(split, counts);
        }
        let (language, protocol) = (&self.manifest().language, self.manifest().protocol);
        staging.commit(&serde_json::json!({
            "representation": representation,
            "language": language,
            "protocol": protocol,
            "splits": splits,
        }))?;
        Ok(splits)
    }
}

/// A sample's line in each of the three files.
fn lines(sample: &Sample, source: &[String], target: &[String]) -> [Vec<u8>; 3] {
    let file = sample.buggy.file();
    let row = Row {
        id: &sample.id,
        bug: &sample.bug,
        variant: sample.variant.as_deref(),
        is_correct: sample.is_correct,
        path: file.map(|file| file.path().to_string_lossy()),
        line: sample.buggy.position().map(|position| position.line),
        source,
        target,
    };
    let [source, target] = [source, target].map(|tokens| join_tokens(tokens).into_bytes());
    [source, target, json(&row)]
}

//! Files of predictions, with one sample on each line.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter};
use std::path::{Path, PathBuf};

use repairkit_atomic::Staged;
use repairkit_repair::{Prediction, Task, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::cli::meter::Meter;
use crate::cli::output::{staged, write_json_line};
use crate::cli::{Result, at};

/// Another system's predictions, by sample id.
pub struct Answers {
    by_id: HashMap<String, Prediction>,
    pub representation: Option<String>,
    pub found: usize,
    pub missing: usize,
}

/// Counts the samples as they are judged, and writes them if there is a file for that.
pub struct Log {
    meter: Meter,
    file: Option<(PathBuf, Staged, BufWriter<File>)>,
    written: io::Result<()>,
}

#[derive(Serialize, Deserialize)]
struct Line<P> {
    #[serde(flatten)]
    prediction: P,
    representation: Option<String>,
    #[serde(skip_deserializing)]
    rank: Option<usize>,
}

impl Answers {
    pub fn read(path: &Path, beam: Option<usize>, given: Option<&str>) -> Result<Self> {
        let (mut by_id, mut representation) = (HashMap::new(), given.map(String::from));
        for mut line in read_lines::<Line<Prediction>>(path)? {
            if let (Some(known), Some(named)) = (&representation, &line.representation)
                && !known.eq_ignore_ascii_case(named)
            {
                return Err(at(path)(format!(
                    "has candidates in {named}, not in {known}"
                )));
            }
            representation = representation.or(line.representation);
            line.prediction
                .candidates
                .truncate(beam.unwrap_or(usize::MAX));
            line.prediction
                .scores
                .truncate(line.prediction.candidates.len());
            if let Some(earlier) = by_id.insert(line.prediction.id.clone(), line.prediction) {
                return Err(at(path)(format!(
                    "has two lines for the sample `{}`",
                    earlier.id
                )));
            }
        }
        Ok(Self {
            by_id,
            representation,
            found: 0,
            missing: 0,
        })
    }

    /// A sample without a prediction gets no candidates, and so counts as a miss.
    pub fn take(&mut self, id: &str) -> Prediction {
        let answer = self.by_id.remove(id);
        self.found += usize::from(answer.is_some());
        self.missing += usize::from(answer.is_none());
        answer.unwrap_or_else(|| Prediction::new(id, Vec::new()))
    }
}

impl Log {
    pub fn new(path: Option<&Path>, samples: u64) -> Result<Self> {
        let open = |path: &Path| -> Result<_> {
            let staged = staged(path)?;
            let file = File::create(staged.path()).map_err(at(path))?;
            let is_ours = || read_lines::<Verdict>(path).and(read_lines::<Prediction>(path));
            if path.exists() && is_ours().is_err() {
                return Err(at(path)(
                    "was not written by `eval --out`, so it is left as it is",
                ));
            }
            Ok((path.into(), staged, BufWriter::new(file)))
        };
        Ok(Self {
            file: path.map(open).transpose()?,
            meter: Meter::new("evaluating", samples),
            written: Ok(()),
        })
    }

    pub fn add(&mut self, prediction: &Prediction, verdict: &Verdict, task: Option<&Task>) {
        self.meter.tick();
        if let (Some((.., file)), Ok(())) = (&mut self.file, &self.written) {
            let line = Line {
                prediction,
                representation: task.map(|task| task.codecs().target().name.clone()),
                rank: verdict.rank,
            };
            self.written = write_json_line(file, &line);
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some((path, staged, file)) = self.file else {
            return Ok(());
        };
        self.written.map_err(at(&path))?;
        file.into_inner().map_err(at(&path))?;
        staged.commit().map_err(at(&path))
    }
}

pub fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(BufReader::new(File::open(path).map_err(at(path))?).lines()) {
        let line = line.map_err(at(path))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if !line.is_empty() {
            let row = serde_json::from_str(line).map_err(|cause| format!("line {number}: {cause}"));
            rows.push(row.map_err(at(path))?);
        }
    }
    Ok(rows)
}

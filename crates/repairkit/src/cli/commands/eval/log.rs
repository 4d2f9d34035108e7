//! The progress of an evaluation, and the file that `--out` names.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use repairkit_atomic::Staged;
use repairkit_score::{Prediction, Predictions, Task, Verdict};
use serde::Serialize;

use crate::cli::meter::Meter;
use crate::cli::output::{staged, write_json_line};
use crate::cli::{Result, at};

/// Counts the samples as they are judged, and writes them if there is a file for that.
pub struct Log {
    meter: Meter,
    file: Option<(PathBuf, Staged, BufWriter<File>)>,
    written: io::Result<()>,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    prediction: &'a Prediction,
    representation: Option<String>,
    rank: Option<usize>,
}

impl Log {
    pub fn new(path: Option<&Path>, samples: u64) -> Result<Self> {
        let open = |path: &Path| -> Result<_> {
            let staged = staged(path)?;
            let file = File::create(staged.path()).map_err(at(path))?;
            let is_ours = || Verdict::read_all(path).and(Predictions::read(path));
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

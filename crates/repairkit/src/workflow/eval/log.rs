//! The progress of an evaluation, and the file that `--out` names.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use repairkit_atomic::Staged;
use repairkit_core::Sample;
use repairkit_score::{Prediction, Predictions, Task, Verdict};
use serde::Serialize;

use crate::workflow::output::staged;
use crate::workflow::{Error, Monitor, Result, at};

/// Counts the samples as they are judged, and writes them if there is a file for that.
pub struct Log {
    count_sample: Box<dyn FnMut()>,
    file: Option<(PathBuf, Staged, BufWriter<File>)>,
    written: io::Result<()>,
}

/// The code that a prediction is about.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub sample: &'a Sample,
    pub task: &'a Task,
    /// Whether the system answers in the task's representation, and not with source text.
    pub has_tokens: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    prediction: &'a Prediction,
    /// The candidates as source text. Parallel text has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    texts: Option<Vec<Option<String>>>,
    representation: Option<String>,
    rank: Option<usize>,
}

impl Log {
    pub fn new(path: Option<&Path>, samples: u64, monitor: &Monitor) -> Result<Self> {
        let open = |path: &Path| -> Result<_> {
            let staged = staged(path)?;
            let file = File::create(staged.path()).map_err(at(path))?;
            let is_ours = || Verdict::read_all(path).and(Predictions::read(path));
            if path.exists() && is_ours().is_err() {
                let refusal = "was not written by `eval --out`, so it is left as it is";
                return Err(Error::refusal(path, refusal));
            }
            Ok((path.into(), staged, BufWriter::new(file)))
        };
        Ok(Self {
            file: path.map(open).transpose()?,
            count_sample: Box::new(monitor.counter("evaluating", samples)),
            written: Ok(()),
        })
    }

    pub fn add(&mut self, prediction: &Prediction, verdict: &Verdict, source: Option<Source>) {
        (self.count_sample)();
        if let (Some((.., file)), Ok(())) = (&mut self.file, &self.written) {
            let line = Line {
                prediction,
                texts: source
                    .map(|source| prediction.source_texts(source.sample, source.task.codecs())),
                representation: (source.filter(|source| source.has_tokens))
                    .map(|source| source.task.codecs().target().name.clone()),
                rank: verdict.rank,
            };
            let written = serde_json::to_writer(&mut *file, &line).map_err(io::Error::from);
            self.written = written.and_then(|()| writeln!(file));
        }
    }

    pub fn finish(self) -> Result<()> {
        let Some((path, staged, mut file)) = self.file else {
            return Ok(());
        };
        self.written.map_err(at(&path))?;
        file.flush().map_err(at(&path))?;
        drop(file);
        staged.commit().map_err(at(&path))
    }
}

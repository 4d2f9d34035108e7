//! A run folder, opened for reading.

pub(crate) mod files;
mod record;

use std::path::{Path, PathBuf};

use repairkit_score::Prediction;
use serde::{Deserialize, Serialize};

pub use self::record::{
    DataRecord, Example, GroupScores, Results, Row, SampleVerdict, Scored, Scores, Status,
};
use crate::{Error, Study};

/// What stands for both the bug and the representation of a row on imported text.
pub(crate) const TOKENS: &str = "tokens";

/// A study and what has been run of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Its folder.
    pub folder: PathBuf,
    /// The study, as it was last run.
    pub study: Study,
    /// Its rows: bug by bug, in the study's order, and seed by seed.
    pub rows: Vec<RunRow>,
}

/// A row of a [`Run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunRow {
    /// What it is.
    pub row: Row,
    /// How far it has come.
    pub status: Status,
    /// Its folder, which exists once it has ended.
    pub folder: PathBuf,
}

/// `run.json`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub study: Study,
    /// Each row, with the name of its folder.
    pub rows: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    pub folder: String,
    pub row: Row,
}

/// `row.json`.
#[derive(Serialize, Deserialize)]
pub(crate) struct RowFile {
    pub row: Row,
    pub outcome: Status,
}

impl Run {
    /// Opens a run folder, finished or not.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(Error::io(folder))?;
        let path = folder.join(files::INDEX);
        if !path.exists() {
            let cause = format!("is not a run folder: it has no {}", files::INDEX);
            return Err(Error::invalid(folder, cause));
        }
        let Index { study, rows } = files::read_versioned(&path)?;
        let open =
            |listed: Listed| RunRow::open(listed.row, folder.join(files::ROWS).join(listed.folder));
        Ok(Self {
            rows: rows.into_iter().map(open).collect::<Result<_, _>>()?,
            folder: folder.into(),
            study,
        })
    }

    /// The rows that are done, each with its results.
    pub fn finished(&self) -> impl Iterator<Item = (&RunRow, &Results)> {
        (self.rows.iter()).filter_map(|row| Some((row, row.status.results()?)))
    }
}

impl RunRow {
    /// How a finished row did on each test sample.
    pub fn verdicts(&self) -> Result<Vec<SampleVerdict>, Error> {
        files::read_lines(&self.folder.join(files::VERDICTS))
    }

    /// Its candidates for each test sample.
    pub fn predictions(&self) -> Result<Vec<Prediction>, Error> {
        files::read_lines(&self.folder.join(files::PREDICTIONS))
    }

    /// A few of its buggy test samples, with attention and copy weights.
    pub fn examples(&self) -> Result<Vec<Example>, Error> {
        files::read_lines(&self.folder.join(files::EXAMPLES))
    }

    pub(crate) fn open(row: Row, folder: PathBuf) -> Result<Self, Error> {
        let path = folder.join(files::ROW);
        let status = match path.exists() {
            true => files::read_versioned::<RowFile>(&path)?.outcome,
            false => Status::Pending,
        };
        Ok(Self {
            row,
            status,
            folder,
        })
    }
}

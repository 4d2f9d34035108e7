//! The committed sections of each run's report.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Result;

/// A line of `scores.csv` or `real-bugs.csv`.
#[derive(Deserialize)]
pub struct Scores {
    pub bug: String,
    pub row: String,
    pub model: String,
    subset: String,
    pub in_beam: f64,
    pub top_1: f64,
    pub bleu: Option<f64>,
    pub position: Option<f64>,
    pub validation: Option<f64>,
    pub paper_accuracy: Option<f64>,
    pub paper_bleu: Option<f64>,
    pub paper_position: Option<f64>,
}

#[derive(Deserialize)]
pub struct Target {
    pub bug: String,
    pub representation: String,
    pub patchable: bool,
    pub edit_distance: f64,
    pub paper_edit_distance: f64,
    pub paper_usefulness: f64,
}

#[derive(Deserialize)]
pub struct Paired {
    pub bug: String,
    pub question: String,
    pub model: String,
    pub against_model: String,
    pub difference: f64,
    pub result: String,
}

/// A line of what the example `vocabulary_coverage` prints.
#[derive(Deserialize)]
pub struct Coverage {
    bug: String,
    row: String,
    pub tokens: f64,
    pub covered: f64,
}

/// What has been run of a study. A section that is not there has no lines.
pub struct Run {
    pub scores: Vec<Scores>,
    pub real_bugs: Vec<Scores>,
    pub targets: Vec<Target>,
    pub paired: Vec<Paired>,
    coverage: Vec<Coverage>,
}

impl Run {
    pub fn read(folder: &Path) -> Result<Self> {
        let whole = |name| -> Result<Vec<Scores>> {
            let mut lines: Vec<Scores> = lines(&folder.join(name))?;
            lines.retain(|line| line.subset.is_empty());
            Ok(lines)
        };
        Ok(Self {
            scores: whole("scores.csv")?,
            real_bugs: whole("real-bugs.csv")?,
            targets: lines(&folder.join("representations.csv"))?,
            paired: lines(&folder.join("paired.csv"))?,
            coverage: lines(&folder.join("vocabulary.csv"))?,
        })
    }

    pub fn coverage(&self, of: &Scores) -> Option<&Coverage> {
        (self.coverage.iter()).find(|line| line.bug == of.bug && line.row == of.row)
    }
}

impl Scores {
    /// The number of the paper's experiment, unless this is a baseline.
    pub fn experiment(&self) -> Option<u32> {
        self.row.strip_prefix('E')?.parse().ok()
    }

    pub fn title(&self) -> String {
        match self.experiment() {
            Some(_) => format!("{} {}", self.row, self.model),
            None => format!("*{}*", self.model),
        }
    }
}

fn lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let lines: csv::Result<_> = csv::Reader::from_path(path)?.deserialize().collect();
    Ok(lines.map_err(|cause| format!("{}: {cause}", path.display()))?)
}

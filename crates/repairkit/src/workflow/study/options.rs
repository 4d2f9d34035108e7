//! Naming a study, and changing it.

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_study::{RowSpec, Study};
use serde::Deserialize;

use crate::workflow::{Result, Reuse, Toolkit, refuse_if, values};

/// A study, and changes to it.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct StudyOptions {
    /// quickstart, paper, strict, copy, real-fixes, methods, sequencer-ablation, hyperparameters, or a TOML file
    #[arg(value_name = "NAME|FILE.toml")]
    pub study: PathBuf,
    /// A fetched corpus, or any folder with a folder for each project
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// A finished data set, instead of a corpus
    #[arg(long, value_name = "DATA")]
    pub data: Option<PathBuf>,
    /// Real bugs to score every row on: JSON Lines, or the first paper's replication package
    #[arg(long, value_name = "PATH")]
    pub real_bugs: Option<PathBuf>,
    /// Run only on these bugs
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub bug: Vec<String>,
    /// Add a row with this representation
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub repr: Vec<String>,
    /// small, reptory, sequencer or transformer
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// Training steps of every row
    #[arg(long, value_name = "N")]
    pub steps: Option<u32>,
    /// Change a factor or a setting of every row that has none of its own
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment::<String>)]
    #[serde(deserialize_with = "values::read::assignments")]
    pub set: Vec<(String, String)>,
    /// Train each row with each of these seeds
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub seed: Vec<u64>,
    /// Give these rows three seeds
    #[arg(long, value_name = "[BUG/]NAME", value_delimiter = ',')]
    pub repeat: Vec<String>,
    /// The most training samples of each bug, or 0 for all
    #[arg(long, value_name = "N")]
    pub training_samples: Option<usize>,
    /// The same for validation
    #[arg(long, value_name = "N")]
    pub validation_samples: Option<usize>,
    /// The same for test
    #[arg(long, value_name = "N")]
    pub test_samples: Option<usize>,
    /// What of an earlier run is trusted.
    #[command(flatten)]
    #[serde(flatten)]
    pub reuse: Reuse,
}

impl StudyOptions {
    pub(crate) fn open(&self, toolkit: &Toolkit) -> Result<Study> {
        let has_both = self.data.is_some() && self.corpus.is_some();
        refuse_if(has_both, "--data cannot be used with --corpus")?;
        let is_named = |study: &&Study| self.study == study.name;
        let offered = toolkit.studies.iter().rfind(is_named);
        let mut study = offered.cloned().map_or_else(|| open(&self.study), Ok)?;
        if self.corpus.is_some() || self.data.is_some() {
            (study.corpus, study.data) = (self.corpus.clone(), self.data.clone());
        }
        study.real_bugs = self.real_bugs.clone().or(study.real_bugs);
        study.preset = self.preset.clone().unwrap_or(study.preset);
        if !self.bug.is_empty() {
            study.bugs.clone_from(&self.bug);
        }
        if !self.seed.is_empty() {
            study.seeds.clone_from(&self.seed);
        }
        study.repeat.extend(self.repeat.iter().cloned());
        let added = self.repr.iter().map(|name| RowSpec::representation(name));
        study.rows.extend(added);
        if let Some(steps) = self.steps {
            study.set("steps", steps);
        }
        for (factor, level) in &self.set {
            study.set(factor, level.clone());
        }
        let sizes = &mut study.samples;
        sizes.training = self.training_samples.unwrap_or(sizes.training);
        sizes.validation = self.validation_samples.unwrap_or(sizes.validation);
        sizes.test = self.test_samples.unwrap_or(sizes.test);
        Ok(study)
    }
}

/// A built-in name has no extension, so the run folder `paper` does not hide the study.
pub(super) fn open(name: &Path) -> Result<Study> {
    Ok(match name.extension().is_some() || name.is_file() {
        true => Study::read(name)?,
        false => Study::builtin(&name.to_string_lossy())?,
    })
}

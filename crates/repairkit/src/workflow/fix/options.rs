use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use serde::{Deserialize, Deserializer};

use crate::workflow::{Commands, DeviceOption, Error, ModelOptions, Result, values};

/// What [`Toolkit::fix`](crate::workflow::Toolkit::fix) takes. Start from [`FixOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct FixOptions {
    /// A source file
    #[arg(required_unless_present = "locations")]
    pub file: Option<PathBuf>,
    /// Rank changes to this line or range, where 5-4 inserts before line 5; can be repeated [default: patch what `check` reports]
    #[arg(long, value_name = "N|A-B")]
    pub line: Vec<Lines>,
    /// A fault localiser's ranked list, with FILE:LINE on each line
    #[arg(long, value_name = "FILE")]
    pub locations: Option<PathBuf>,
    /// What proposes the patches.
    #[command(flatten)]
    #[serde(flatten)]
    pub model: ModelOptions,
    /// The most patches, or with --locations the most for each [default: 5 for a line, or the beam of a model of whole lines]
    #[arg(long, value_name = "K", value_parser = values::candidates)]
    #[serde(deserialize_with = "values::read::candidates")]
    pub top: Option<usize>,
    /// Without a line, patch what has a confidence above this, from 0 to 1 [default: the model's]
    #[arg(long, value_name = "P", value_parser = values::confidence)]
    #[serde(deserialize_with = "values::read::confidence")]
    pub threshold: Option<f64>,
    /// The build and tests that each patch is tried with, if any.
    #[command(flatten)]
    #[serde(flatten)]
    pub commands: Commands,
    /// The folder that is copied, where the commands run [default: .]
    #[arg(long, value_name = "DIR", requires = "commands")]
    pub project: Option<PathBuf>,
    /// Leave the other patches untried once one is recommended
    #[arg(long, requires = "commands")]
    pub first: bool,
    /// Where the model runs.
    #[command(flatten)]
    #[serde(flatten)]
    pub device: DeviceOption,
}

/// Lines to replace, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// The code on one line.
    One(u32),
    /// The first and the last. If the last comes just before the first, lines are inserted there.
    Range(u32, u32),
}

impl FixOptions {
    /// For what `check` reports of a file, until a line is added.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self {
            file: Some(file.into()),
            ..Self::default()
        }
    }

    /// Whether the model is to find the lines itself.
    pub(crate) fn is_scan(&self) -> bool {
        self.line.is_empty() && self.locations.is_none()
    }

    pub(super) fn folder(&self) -> &Path {
        self.project.as_deref().unwrap_or(".".as_ref())
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.locations.is_some() && (self.file.is_some() || !self.line.is_empty()) {
            return Err(Error::usage(
                "--locations names the files and lines, so it takes no file and no --line",
            ));
        }
        if self.threshold.is_some() && !self.is_scan() {
            return Err(Error::usage(
                "--threshold chooses the lines, so it cannot be used with --line or --locations",
            ));
        }
        Ok(())
    }
}

impl FromStr for Lines {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let number = |text: &str| {
            text.parse()
                .map_err(|_| "expected a line such as 12, or a range such as 12-15")
        };
        match text.split_once('-') {
            Some((first, last)) => Ok(Self::Range(number(first)?, number(last)?)),
            None => number(text).map(Self::One),
        }
    }
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        values::read::parsed(json)
    }
}

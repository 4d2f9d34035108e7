//! A project's `repairkit.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use repairkit_core::UnknownName;
use serde::Deserialize;

use super::{Scanner, real_path};
use crate::{Calibration, Error};

/// What a project wants checked. It cannot name a model, so reading it runs and sends nothing.
///
/// ```toml
/// exclude = ["dist", "*.test.js"]     # as in .gitignore, from this file's folder
/// threshold = 0.5
/// baseline = "repairkit-baseline.json"
///
/// [bugs]
/// swapped-operands = false
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The confidence that a finding must be above, if not the model's own.
    pub threshold: Option<f64>,
    /// A file of [accepted findings](crate::Baseline).
    pub baseline: Option<PathBuf>,
    /// Whether each bug is reported. One that is not listed is.
    pub bugs: BTreeMap<String, bool>,
    path: PathBuf,
    excludes: Vec<Gitignore>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    exclude: Vec<String>,
    threshold: Option<f64>,
    baseline: Option<PathBuf>,
    bugs: BTreeMap<String, bool>,
}

impl Config {
    /// The name that [`find`](Self::find) looks for.
    pub const FILE: &str = "repairkit.toml";

    /// The nearest one at or above the folder that holds all the paths, or else an empty one.
    pub fn find(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let paths: Vec<_> = paths.iter().map(|path| real_path(path.as_ref())).collect();
        let folders = paths.first().into_iter().flat_map(|path| path.ancestors());
        let shared = folders.filter(|folder| paths.iter().all(|path| path.starts_with(folder)));
        let found = shared
            .map(|folder| folder.join(Self::FILE))
            .find(|file| file.is_file());
        found.map_or(Ok(Self::default()), Self::read)
    }

    /// Reads a file, whose paths start from its own folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(Error::in_file(path))?;
        let written: ConfigFile = toml::from_str(&text).map_err(Error::in_file(path))?;
        if !(0.0..=1.0).contains(&written.threshold.unwrap_or_default()) {
            let cause = "`threshold` must be a confidence from 0 to 1";
            return Err(Error::in_file(path)(cause));
        }
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut config = Self {
            threshold: written.threshold,
            baseline: written.baseline.map(|file| folder.join(file)),
            bugs: written.bugs,
            path: path.into(),
            excludes: Vec::new(),
        };
        (config.exclude(&folder, &written.exclude)).map_err(Error::in_file(path))?;
        Ok(config)
    }

    /// Also leaves out what these patterns match, read as a `.gitignore` file in `folder` would be.
    pub fn exclude(&mut self, folder: &Path, patterns: &[String]) -> Result<(), Error> {
        let mut builder = GitignoreBuilder::new(real_path(folder));
        let invalid = |cause: ignore::Error| Error::Pattern(cause.to_string());
        for pattern in patterns {
            let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
            let added = builder.add_line(None, anchored.as_ref().unwrap_or(pattern));
            added.map_err(invalid)?;
        }
        let built = builder.build().map_err(invalid)?;
        self.excludes.extend((!built.is_empty()).then_some(built));
        Ok(())
    }

    /// Whether a file is left out, even if it is asked for by name. The last pattern that matches decides.
    pub fn excludes(&self, path: &Path) -> bool {
        let verdict = |patterns: &Gitignore| {
            let path = real_path(path);
            let found = patterns
                .matched_path_or_any_parents(path.strip_prefix(patterns.path()).ok()?, false);
            (!found.is_none()).then(|| found.is_ignore())
        };
        self.excludes.iter().rev().find_map(verdict) == Some(true)
    }
}

impl Scanner<'_> {
    /// Takes over a project's threshold and its switches, unless one is for a bug that the model lacks.
    pub fn configure(&mut self, config: &Config) -> Result<(), Error> {
        self.threshold = config.threshold.unwrap_or(self.threshold);
        let calibration = self.repairer.calibration();
        let known = || calibration.into_iter().flat_map(Calibration::bugs);
        for (name, &is_on) in &config.bugs {
            let bug = known().find(|known| known.eq_ignore_ascii_case(name));
            let unknown = || Error::in_file(&config.path)(UnknownName::new("bug", name, known()));
            let bug = bug.ok_or_else(unknown)?;
            self.unreported.extend((!is_on).then(|| bug.to_owned()));
        }
        Ok(())
    }
}

//! Which files and findings a check is about.

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{FrontEnd, ParsedFile, Project, SourceFile};
use repairkit_files::{Changes, SkipReason, Skipped, WalkOptions, parse_checked, walk_all};
use repairkit_repair::{Baseline, Config, Finding};
use serde::Deserialize;

use crate::workflow::{DeviceOption, Error, Result, values};

const DEFAULT_BASELINE: &str = "repairkit-baseline.json";

/// What [`Toolkit::check`](crate::workflow::Toolkit::check) takes. The default checks the current folder.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Source files, and folders to look in [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What to check in place of the one file that `paths` names, as an editor has it.
    #[arg(skip)]
    #[serde(skip)]
    pub unsaved: Option<Vec<u8>>,
    /// Report only on lines that differ from a git reference, or from where HEAD branched off it [default: HEAD]
    #[arg(long, value_name = "REF", num_args = 0..=1, default_missing_value = "HEAD")]
    pub changed: Option<String>,
    /// Leave out the warnings that this file accepts
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Accept all warnings, by writing them to that file [default: repairkit-baseline.json]
    #[arg(long)]
    pub write_baseline: bool,
    /// Leave out what matches this pattern, as in .gitignore; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Also check what .gitignore and .ignore files name
    #[arg(long)]
    pub no_ignore: bool,
    /// The settings [default: the nearest repairkit.toml at or above the paths]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A model's folder, or bundled:NAME [default: the bundled model of each file's language]
    #[arg(long, value_name = "DIR")]
    pub model: Option<PathBuf>,
    /// Report what has a confidence above this, from 0 to 1 [default: that of repairkit.toml, or the model's]
    #[arg(long, value_name = "P", value_parser = values::confidence)]
    #[serde(deserialize_with = "values::read::confidence")]
    pub threshold: Option<f64>,
    /// Where the model runs.
    #[command(flatten)]
    #[serde(flatten)]
    pub device: DeviceOption,
}

pub(super) struct Scope<'a> {
    pub paths: Vec<PathBuf>,
    pub config: Config,
    pub unsaved: Option<&'a [u8]>,
    walk: WalkOptions,
    changes: Option<Changes>,
}

/// What is done with the warnings that a project has accepted.
pub(super) enum Acceptance {
    None,
    Read(Baseline),
    Write(Baseline),
}

type Entry = std::result::Result<PathBuf, Skipped>;

impl CheckOptions {
    /// For these files and folders.
    pub fn new(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        Self {
            paths: paths.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    pub(super) fn open(&self) -> Result<(Scope<'_>, Acceptance)> {
        if self.write_baseline && self.changed.is_some() {
            return Err(Error::usage(
                "--write-baseline accepts all warnings, so it cannot be used with --changed",
            ));
        }
        let mut paths = self.paths.clone();
        if paths.is_empty() {
            paths.push(".".into());
        }
        let mut config =
            (self.config.as_ref()).map_or_else(|| Config::find(&paths), Config::read)?;
        let outside = paths
            .iter()
            .filter(|path| path.is_absolute() || path.starts_with(".."));
        for folder in outside
            .filter_map(|path| path.parent())
            .chain([Path::new(".")])
        {
            config.exclude(folder, &self.exclude)?;
        }
        let changes = (self.changed.as_ref()).map(|reference| Changes::of_paths(&paths, reference));
        let acceptance = self.acceptance(&config)?;
        let mut walk = WalkOptions::default();
        walk.honours_gitignore = !self.no_ignore;
        let scope = Scope {
            unsaved: self.unsaved.as_deref(),
            changes: changes.transpose()?,
            paths,
            config,
            walk,
        };
        Ok((scope, acceptance))
    }

    fn acceptance(&self, config: &Config) -> Result<Acceptance> {
        let named = self.baseline.as_deref().or(config.baseline.as_deref());
        let path = named.unwrap_or(Path::new(DEFAULT_BASELINE));
        Ok(match (self.write_baseline, path.exists()) {
            (true, true) => Acceptance::Write(Baseline::read(path)?),
            (true, false) => Acceptance::Write(Baseline::new(path)),
            _ if named.is_none() => Acceptance::None,
            (false, true) => Acceptance::Read(Baseline::read(path)?),
            (false, false) => {
                let path = path.display();
                return Err(Error::usage(format!(
                    "there is no baseline {path}; --write-baseline makes it"
                )));
            }
        })
    }
}

impl Scope<'_> {
    /// The files of a language that are to be checked.
    pub fn entries<'a>(
        &'a self,
        front_end: &'a dyn FrontEnd,
    ) -> Result<impl Iterator<Item = Entry>> {
        let all = self.walk(front_end, &self.walk)?;
        Ok(all.filter(|entry| match entry {
            Ok(path) => self.covers(path),
            Err(folder) => !self.config.excludes(folder.path.as_ref()),
        }))
    }

    /// Unsaved text stands in for the files on disk.
    fn walk<'a>(
        &'a self,
        front_end: &'a dyn FrontEnd,
        options: &'a WalkOptions,
    ) -> Result<impl Iterator<Item = Entry>> {
        let (on_disk, piped) = match self.unsaved {
            Some(_) => (&[][..], &self.paths[..]),
            None => (&self.paths[..], &[][..]),
        };
        let piped = piped.iter().filter(|path| front_end.accepts(path));
        Ok(walk_all(on_disk, front_end, options)?.chain(piped.cloned().map(Ok)))
    }

    pub fn covers(&self, path: &Path) -> bool {
        let changes = self.changes.as_ref();
        !self.config.excludes(path) && changes.is_none_or(|changes| changes.has(path))
    }

    pub fn parse_unsaved(
        &self,
        bytes: &[u8],
        front_end: &dyn FrontEnd,
    ) -> std::result::Result<ParsedFile, SkipReason> {
        let source = SourceFile::decode(&self.paths[0], bytes, front_end.encoding())?;
        parse_checked(source.with_project(&Project::on_disk(front_end)), front_end)
    }

    /// The findings on lines that have not changed, which it takes out.
    pub fn take_unchanged(&self, path: &Path, findings: &mut Vec<Finding>) -> Result<Vec<Finding>> {
        let Some(changes) = self.changes.as_ref().filter(|_| !findings.is_empty()) else {
            return Ok(Vec::new());
        };
        let lines = changes.lines(path)?;
        Ok(findings
            .extract_if(.., |finding| !finding.touches(&lines))
            .collect())
    }

    /// Why a language's files were not checked, where none was: a count for each reason.
    pub fn passed_over(&self, front_end: &dyn FrontEnd) -> Result<Vec<(usize, String)>> {
        let all = (self.walk(front_end, &WalkOptions::default())?.flatten()).count();
        let seen = Vec::from_iter(self.walk(front_end, &self.walk)?.flatten());
        let is_excluded = |path: &&PathBuf| self.config.excludes(path);
        let excluded = seen.iter().filter(is_excluded).count();
        let covered = seen.iter().filter(|path| self.covers(path)).count();
        let ignored = "named by a .gitignore or .ignore file, which --no-ignore lifts";
        let (config, language) = (Config::FILE, front_end.language());
        let unchecked = format!("in {language}, which the model does not check");
        Ok(vec![
            (all.saturating_sub(seen.len()), ignored.into()),
            (excluded, format!("excluded by --exclude or {config}")),
            (seen.len() - excluded - covered, "unchanged".into()),
            (covered, unchecked),
        ])
    }
}

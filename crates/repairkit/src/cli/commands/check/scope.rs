//! Which files and findings a check is about.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::{FrontEnd, MAX_FILE_BYTES, ParsedFile, Project, SourceError, SourceFile};
use repairkit_corpus::{SkipReason, Skipped, WalkOptions, parse_checked, walk_all};
use repairkit_locate::Changes;
use repairkit_repair::{Baseline, Config, Finding};

use crate::cli::Result;
use crate::cli::output::Blocking;

const DEFAULT_BASELINE: &str = "repairkit-baseline.json";

#[derive(Args)]
pub struct ScopeOptions {
    /// Source files, and folders to look in [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check standard input, as if it were the file at this path
    #[arg(long, value_name = "PATH", conflicts_with = "changed")]
    stdin_filename: Option<PathBuf>,
    /// Report only on lines that differ from a git reference, or from where HEAD branched off it [default: HEAD]
    #[arg(long, value_name = "REF", num_args = 0..=1, default_missing_value = "HEAD")]
    changed: Option<String>,
    /// Leave out the warnings that this file accepts
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all warnings, by writing them to that file [default: repairkit-baseline.json]
    #[arg(long, conflicts_with = "changed")]
    write_baseline: bool,
    /// Leave out what matches this pattern, as in .gitignore; can be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also check what .gitignore and .ignore files name
    #[arg(long)]
    no_ignore: bool,
    /// The settings [default: the nearest repairkit.toml at or above the paths]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct Scope {
    pub paths: Vec<PathBuf>,
    pub config: Config,
    pub is_stdin: bool,
    walk: WalkOptions,
    changes: Option<Changes>,
}

/// What is done with the warnings that a project has accepted.
pub enum Acceptance {
    None,
    Read(Baseline),
    Write(Baseline),
}

type Entry = std::result::Result<PathBuf, Skipped>;

impl ScopeOptions {
    pub fn open(&self) -> Result<(Scope, Acceptance)> {
        let is_dash = self.paths == [Path::new("-")];
        let paths = match &self.stdin_filename {
            Some(name) if is_dash || self.paths.is_empty() => vec![name.clone()],
            Some(_) => {
                return Err("--stdin-filename checks standard input, so it takes no PATH".into());
            }
            None if is_dash => {
                return Err("name the file on standard input with --stdin-filename".into());
            }
            None if self.paths.is_empty() => vec![".".into()],
            None => self.paths.clone(),
        };
        let mut config =
            (self.config.as_ref()).map_or_else(|| Config::find(&paths), Config::read)?;
        let outside = paths
            .iter()
            .filter(|it| it.is_absolute() || it.starts_with(".."));
        for folder in outside.filter_map(|it| it.parent()).chain([Path::new(".")]) {
            config.exclude(folder, &self.exclude)?;
        }
        let changes = (self.changed.as_ref()).map(|reference| Changes::of_paths(&paths, reference));
        let acceptance = self.acceptance(&config)?;
        let mut walk = WalkOptions::default();
        walk.honours_gitignore = !self.no_ignore;
        let scope = Scope {
            is_stdin: self.stdin_filename.is_some(),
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
                return Err(
                    format!("there is no baseline {path}; --write-baseline makes it").into(),
                );
            }
        })
    }
}

impl Scope {
    /// The files of a language that are to be checked.
    pub fn entries<'a>(
        &'a self,
        front_end: &'a dyn FrontEnd,
    ) -> Result<impl Iterator<Item = Entry>> {
        let on_disk = if self.is_stdin { &[] } else { &self.paths[..] };
        let piped = self
            .paths
            .iter()
            .filter(|it| self.is_stdin && front_end.accepts(it));
        let all = walk_all(on_disk, front_end, &self.walk)?.chain(piped.cloned().map(Ok));
        Ok(all.filter(|entry| match entry {
            Ok(path) => self.covers(path),
            Err(folder) => !self.config.excludes(folder.path.as_ref()),
        }))
    }

    pub fn covers(&self, path: &Path) -> bool {
        !self.config.excludes(path) && self.changes.as_ref().is_none_or(|it| it.has(path))
    }

    pub fn read_stdin(
        &self,
        front_end: &dyn FrontEnd,
    ) -> std::result::Result<ParsedFile, SkipReason> {
        let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES as u64 + 1);
        (Blocking(io::stdin()).take(limit).read_to_end(&mut bytes))
            .map_err(SourceError::Unreadable)?;
        let source = SourceFile::decode(&self.paths[0], &bytes, front_end.encoding())?;
        parse_checked(source.with_project(&Project::on_disk(front_end)), front_end)
    }

    /// The findings on lines that have not changed, which it takes out.
    pub fn take_unchanged(&self, path: &Path, findings: &mut Vec<Finding>) -> Result<Vec<Finding>> {
        let Some(changes) = self.changes.as_ref().filter(|_| !findings.is_empty()) else {
            return Ok(Vec::new());
        };
        let lines = changes.lines(path)?;
        Ok(findings.extract_if(.., |it| !it.touches(&lines)).collect())
    }

    /// Why a language's files were not checked, where none was: a count for each reason.
    pub fn passed_over(&self, front_end: &dyn FrontEnd) -> Result<Vec<(usize, String)>> {
        let files = |walk| -> Result<Vec<_>> {
            match self.is_stdin {
                true => Ok(self
                    .paths
                    .iter()
                    .filter(|it| front_end.accepts(it))
                    .cloned()
                    .collect()),
                false => Ok(walk_all(&self.paths, front_end, walk)?.flatten().collect()),
            }
        };
        let everything = WalkOptions::default();
        let (all, seen) = (files(&everything)?.len(), files(&self.walk)?);
        let excluded = seen.iter().filter(|it| self.config.excludes(it)).count();
        let covered = seen.iter().filter(|it| self.covers(it)).count();
        Ok(vec![
            (
                all.saturating_sub(seen.len()),
                "named by a .gitignore or .ignore file, which --no-ignore lifts".into(),
            ),
            (
                excluded,
                format!("excluded by --exclude or {}", Config::FILE),
            ),
            (seen.len() - excluded - covered, "unchanged".into()),
            (
                covered,
                format!(
                    "in {}, which the model does not check",
                    front_end.language()
                ),
            ),
        ])
    }
}

//! From a failing test to the lines that may hold its bug.

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_locate::{
    Failure, Listed, Localisers, Method, Sources, Suspect, TestRun, TraceCache, Traced, Tracing,
};
use repairkit_patch::{Location, LocationList};
use repairkit_seq2seq::Device;
use serde::{Deserialize, Serialize};

use super::commands::{note_end_of_output, note_unpatched};
use super::{Commands, Error, Monitor, Result, Toolkit};

const DEFAULT_TOP: usize = 20;

/// What [`Toolkit::locate`] takes.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct LocateOptions {
    /// The project and its tests.
    #[command(flatten)]
    #[serde(flatten)]
    pub failing: FailingProject,
    /// The most lines to give [default: 20]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

/// A project whose tests fail.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct FailingProject {
    /// The project's folder, which is copied, and where the commands run [default: .]
    #[arg(value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Its build and tests.
    #[command(flatten)]
    #[serde(flatten)]
    pub commands: Commands,
    /// Take coverage from this LCOV file of the project, which a test command must write; can be repeated
    #[arg(long, value_name = "FILE")]
    pub lcov: Vec<PathBuf>,
    /// Take verdicts from this JUnit XML file or folder of the project; can be repeated
    #[arg(long, value_name = "PATH")]
    pub junit: Vec<PathBuf>,
    /// Also suspect the lines of another localiser's ranked list, with FILE:LINE on each line
    #[arg(long, value_name = "FILE")]
    pub locations: Option<PathBuf>,
    /// What earlier calls for this project have left.
    #[arg(skip)]
    #[serde(skip)]
    pub cache: TraceCache,
}

/// The failing tests, and the most suspicious lines.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Located {
    /// Their names.
    pub failing_tests: Vec<String>,
    /// What is known of each.
    pub failures: Vec<Failure>,
    /// How much was known of the lines that ran.
    pub method: Method,
    /// Most suspicious first.
    pub locations: Vec<Place>,
}

/// A suspicious line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Its file, from the current folder.
    pub path: String,
    /// Its number, from 1.
    pub line: u32,
    /// The scores of all suspected lines add up to 1.
    pub score: f64,
    /// Why it is suspected.
    pub reasons: Vec<String>,
}

impl Toolkit {
    /// Ranks the lines that may hold the bug behind a failing test.
    pub fn locate(&self, options: &LocateOptions, monitor: &Monitor) -> Result<Located> {
        let failing = &options.failing;
        let (sources, localisers) = failing.open(self, &Device::cpu(), monitor)?;
        let has_reports = !failing.lcov.is_empty() || !failing.junit.is_empty();
        let tracing = failing.tracing(!has_reports, monitor)?;
        let traced = match &tracing.validation.test {
            None => None,
            Some(_) => {
                failing.announce(monitor);
                let traced = tracing.run(&sources, |event| note_unpatched(event, monitor));
                Some(monitor.unless_cancelled(traced.map_err(Error::from))?)
            }
        };
        let run = match &traced {
            Some(traced) => &traced.run,
            None => &tracing.reports.read(failing.folder(), "", &sources)?,
        };
        traced
            .iter()
            .flat_map(|traced| &traced.remark)
            .for_each(|remark| monitor.note(remark));
        let suspects = localisers.rank(run, &sources)?;
        if suspects.is_empty() {
            traced.iter().try_for_each(Traced::require_code_ran)?;
            monitor.note(NO_SUSPECT);
            note_end_of_output(traced.as_ref().map_or("", Traced::output), monitor);
        }
        Ok(Located::new(
            run,
            &suspects,
            options.top.unwrap_or(DEFAULT_TOP),
            &sources,
        ))
    }
}

pub(super) const NO_SUSPECT: &str = "the failure leads to no line of the project's own code";

impl FailingProject {
    /// A project, and the shell command that runs its tests.
    pub fn new(project: impl Into<PathBuf>, test: impl Into<String>) -> Self {
        let mut failing = Self::default();
        (failing.project, failing.commands.test) = (Some(project.into()), Some(test.into()));
        failing
    }

    fn folder(&self) -> &Path {
        self.project.as_deref().unwrap_or(".".as_ref())
    }

    /// It comes before the tests run, so that a bad list is refused at once.
    pub(super) fn open<'a>(
        &self,
        toolkit: &'a Toolkit,
        device: &Device,
        monitor: &Monitor,
    ) -> Result<(Sources<'a>, Localisers<'static>)> {
        let sources = Sources::new(self.folder(), toolkit.front_ends.iter())?;
        let mut localisers = Localisers::builtin();
        if let Some(list) = &self.locations {
            let listed = read_locations(list, monitor)?;
            for Location { path, .. } in &listed {
                if sources.resolve(path, "".as_ref())?.is_none() {
                    monitor.note(format!(
                        "skipped {}, which is no source file of the project",
                        path.display()
                    ));
                }
            }
            localisers.register(Listed(listed));
        }
        toolkit.add_localisers(&mut localisers, sources.languages(), device)?;
        Ok((sources, localisers))
    }

    pub(super) fn tracing(&self, needs_test: bool, monitor: &Monitor) -> Result<Tracing> {
        let mut tracing = Tracing::new(match needs_test {
            true => self.commands.validation_with_test(self.folder(), monitor)?,
            false => self.commands.validation(self.folder(), monitor),
        });
        (tracing.reports.lcov, tracing.reports.junit) = (self.lcov.clone(), self.junit.clone());
        tracing.cache = self.cache.clone();
        Ok(tracing)
    }

    pub(super) fn announce(&self, monitor: &Monitor) {
        monitor.note(match self.commands.timeout {
            Some(_) => "running the tests in a copy of the project",
            None => "running the tests in a copy of the project; if they hang, set --timeout",
        });
    }
}

impl Located {
    pub(super) fn new(run: &TestRun, suspects: &[Suspect], top: usize, sources: &Sources) -> Self {
        let place = |suspect: &Suspect| Place {
            path: sources.path(&suspect.file).display().to_string(),
            line: suspect.line,
            score: suspect.score,
            reasons: suspect.reasons.clone(),
        };
        Self {
            failing_tests: run.failing().map(|test| test.name.clone()).collect(),
            failures: run.failures(sources),
            method: run.method,
            locations: suspects.iter().take(top).map(place).collect(),
        }
    }
}

/// Another fault localiser's list. A row that cannot be read is skipped with a note.
pub(super) fn read_locations(path: &Path, monitor: &Monitor) -> Result<Vec<Location>> {
    let list = LocationList::read(path)?;
    list.bad_rows
        .iter()
        .for_each(|row| monitor.note(format!("skipped {row}")));
    Ok(list.locations)
}

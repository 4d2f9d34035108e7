//! Running a controlled experiment.

mod options;
mod report;

use std::path::PathBuf;

use clap::Args;
use repairkit_seq2seq::{Device, DeviceChoice};
use repairkit_study::{Error, Event, Run, RunRow, Runner, Status};
use serde::{Deserialize, Serialize};

pub use self::options::StudyOptions;
pub(super) use self::report::save_report;
pub use self::report::{ReportOptions, RunFolder};
use super::device::{DeviceParser, on_device};
use super::{Monitor, Result, Toolkit, refuse_if, values};

/// What [`Toolkit::run_study`] takes. Start from [`RunOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The study.
    #[command(flatten)]
    #[serde(flatten)]
    pub study: StudyOptions,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Run only this row
    #[arg(long, value_name = "[BUG/]NAME[/SEED]")]
    pub row: Vec<String>,
    /// Only make the data sets
    #[arg(long)]
    pub prepare: bool,
    /// Where models run [default: auto]
    #[arg(long, value_parser = DeviceParser)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub device: Option<DeviceChoice>,
}

/// What [`Toolkit::run_study`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Studied {
    /// The run folder.
    pub out: String,
    /// How many rows were done already.
    pub reused: usize,
    /// How many have failed.
    pub failed: usize,
    /// The rows that were asked for.
    pub rows: Vec<RowOutcome>,
    /// All that the folder holds.
    #[serde(skip)]
    pub run: Run,
}

/// How one row of a study ended.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RowOutcome {
    /// Its bug, name and seed.
    pub id: String,
    /// Its folder.
    pub folder: String,
    /// Its results, or its error.
    #[serde(flatten)]
    pub status: Status,
}

impl RunOptions {
    /// A study's name or file, and the run folder.
    pub fn new(study: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let mut options = Self::default();
        (options.study.study, options.out) = (study.into(), out.into());
        options
    }
}

impl Toolkit {
    /// Trains and scores the rows that the folder lacks, or whose code may have changed. A row that
    /// fails does not stop the others, so [check](Studied::check) the result.
    pub fn run_study(&self, options: &RunOptions, monitor: &Monitor) -> Result<Studied> {
        let has_both = options.prepare && !options.row.is_empty();
        refuse_if(has_both, "--prepare cannot be used with --row")?;
        on_device(options.device, monitor, |device| {
            monitor.abandonable(|| self.run_study_on(device, options, monitor))
        })
    }

    fn run_study_on(
        &self,
        device: &Device,
        options: &RunOptions,
        monitor: &Monitor,
    ) -> Result<Studied> {
        let (study, mut runner) = (options.study.open(self)?, self.runner(device.clone()));
        runner.assumes_unchanged = options.study.reuse.assume_unchanged;
        monitor.note(format!("device: {device}"));
        let mut reused = 0;
        let report = |event: Event| {
            reused += usize::from(matches!(event, Event::Reused(_)));
            tell(event, monitor);
        };
        let (names, out) = (&options.row, &options.out);
        let is_whole = names.is_empty() && !options.prepare;
        let run = match is_whole {
            true => runner.run(&study, out, report)?,
            false => runner.run_rows(&study, out, names, report)?,
        };
        let is_wanted = |row: &&RunRow| is_whole || names.iter().any(|name| row.row.is_named(name));
        let outcome = |row: &RunRow| RowOutcome {
            id: row.row.id.clone(),
            folder: row.folder.display().to_string(),
            status: row.status.clone(),
        };
        let rows = Vec::from_iter(run.rows.iter().filter(is_wanted).map(outcome));
        let failed = rows.iter().filter(|row| row.status.results().is_none());
        Ok(Studied {
            out: out.display().to_string(),
            reused,
            failed: failed.count(),
            rows,
            run,
        })
    }

    pub(crate) fn runner(&self, device: Device) -> Runner {
        let mut runner = Runner::new(self.front_ends.clone(), device);
        runner.representations = self.representations.clone();
        runner.operators = self.operators.clone();
        runner.architectures = self.architectures.clone();
        runner.proposers = self.proposers.clone();
        runner.trainables.clone_from(&self.trainables);
        runner.models.clone_from(&self.models);
        runner
    }
}

impl Studied {
    /// An error if any row has failed.
    pub fn check(&self) -> Result<()> {
        let cause = self.rows.iter().find_map(|row| match &row.status {
            Status::Failed { error, .. } => Some(format!(", such as {}: {error}", row.id)),
            _ => None,
        });
        let (all, cause) = (self.rows.len(), cause.unwrap_or_default());
        match self.failed {
            0 => Ok(()),
            failed => Err(Error::Study(format!("{failed} of {all} rows failed{cause}")).into()),
        }
    }
}

fn tell(event: Event, monitor: &Monitor) {
    match event {
        Event::Fetching { package, .. } => monitor.note(format!("fetching {package}")),
        Event::Mutating { bug, protocol, .. } => {
            monitor.note(format!("planting {bug} under {protocol}"))
        }
        Event::Step(row, progress) => {
            let detail = format!("{}  ", row.id);
            monitor.advance("training", progress.step, progress.steps, &detail);
        }
        Event::Ended(RunRow { row, status, .. }) => match status {
            Status::Done(results) => {
                monitor.note(format!("{} is done in {:.0} s", row.id, results.seconds))
            }
            Status::Failed { error, .. } => monitor.note(format!("{} failed: {error}", row.id)),
            _ => {}
        },
        _ => {}
    }
    monitor.abandon_if_cancelled();
}

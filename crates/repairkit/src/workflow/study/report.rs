//! A run's results as tables and plots.

use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_seq2seq::Device;
use repairkit_study::Run;
use repairkit_study::report::{Additions, Report, overview};
use serde::Deserialize;

use crate::workflow::eval::undecodable;
use crate::workflow::output::save;
use crate::workflow::{Error, Monitor, Result, Toolkit, refuse_if};

/// What [`Toolkit::report_study`] takes. Start from [`ReportOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The run.
    #[command(flatten)]
    #[serde(flatten)]
    pub folder: RunFolder,
    /// Add a row for another system, which stays in DIR/others: JSON Lines with `id`, `candidates` and optionally `suspicion`
    #[arg(long, value_name = "FILE")]
    pub predictions: Vec<PathBuf>,
    /// The representation of those candidates, unless the file names it
    #[arg(long, value_name = "NAME")]
    pub repr: Option<String>,
    /// Add the usefulness from a survey's answers: files, or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub answers: Vec<PathBuf>,
    /// Also draw this run beside that one, in comparison.svg
    #[arg(long, value_name = "DIR")]
    pub beside: Vec<PathBuf>,
}

/// The arguments of `study run` that name a run. The folder alone is enough.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct RunFolder {
    /// The study that the folder must hold
    #[arg(value_name = "NAME|FILE.toml")]
    pub study: Option<PathBuf>,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

impl ReportOptions {
    /// A run folder.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        let mut options = Self::default();
        options.folder.out = out.into();
        options
    }
}

impl Toolkit {
    /// A run's tables, which it also writes to the run's folder `report`.
    pub fn report_study(
        &self,
        options: &ReportOptions,
        monitor: &Monitor,
    ) -> Result<Report<'static>> {
        let (files, repr) = (&options.predictions, options.repr.as_deref());
        let lacks_files = repr.is_some() && files.is_empty();
        refuse_if(lacks_files, "--repr needs --predictions")?;
        let run = options.folder.open()?;
        let beside = options.beside.iter().map(Run::open);
        let beside = beside.collect::<std::result::Result<Vec<_>, _>>()?;
        let runner = self.runner(Device::cpu());
        let additions = Additions::update(&runner, &run, files, repr, &options.answers)?;
        for system in &additions.systems {
            if let count @ 1.. = system.undecodable {
                let remark = undecodable(count, &system.representation);
                monitor.note(format!("{}: {remark}", system.name));
            }
        }
        let (report, folder) = (Report::with(&run, &additions)?, run.folder.join("report"));
        save_report(&report, &folder, monitor)?;
        let comparison = folder.join("comparison.svg");
        if beside.is_empty() {
            _ = std::fs::remove_file(comparison);
        } else {
            let runs: Vec<_> = [&run].into_iter().chain(&beside).collect();
            save(&comparison, &overview(&runs)?)?;
        }
        Ok(report.into_owned())
    }
}

impl RunFolder {
    pub(crate) fn open(&self) -> Result<Run> {
        let run = Run::open(&self.out)?;
        if let Some(path) = &self.study {
            let (held, named) = (&run.study.name, super::options::open(path)?.name);
            if named != *held {
                let refusal = format!("holds a run of the study `{held}`, not of `{named}`");
                return Err(Error::refusal(&self.out, refusal));
            }
        }
        Ok(run)
    }
}

pub fn save_report(report: &Report, folder: &Path, monitor: &Monitor) -> Result<()> {
    report.save(folder)?;
    let page = folder.join("report.html");
    monitor.note(format!(
        "wrote {}, and beside it JSON, CSV, LaTeX and plots",
        page.display()
    ));
    Ok(())
}

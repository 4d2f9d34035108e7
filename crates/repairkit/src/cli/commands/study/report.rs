use std::path::PathBuf;

use clap::Args;
use repairkit_seq2seq::Device;
use repairkit_study::Run;
use repairkit_study::report::{self, Additions, Section};

use crate::cli::commands::eval::undecodable;
use crate::cli::output::{Format, note, staged, visible};
use crate::cli::{Result, Status, Toolkit, at};

const EXAMPLE: &str = "Example:
  repairkit study report --out runs/strict
  repairkit study report --out runs/strict --section scores,paired --predictions theirs.jsonl --repr WT1";

/// Print a run's tables, and write them to DIR/report as HTML, JSON, CSV and LaTeX
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Report {
    #[command(flatten)]
    folder: RunFolder,
    /// What to print: scores, paired, representations or real-bugs
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "scores"
    )]
    section: Vec<Section>,
    /// Add a row for another system, which stays in DIR/others: JSON Lines with `id`, `candidates` and optionally `suspicion`
    #[arg(long, value_name = "FILE")]
    predictions: Vec<PathBuf>,
    /// The representation of those candidates, unless the file names it
    #[arg(long, value_name = "NAME", requires = "predictions")]
    repr: Option<String>,
    /// Add the usefulness from a survey's answers: files, or a folder of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    answers: Vec<PathBuf>,
    /// Also draw this run beside that one, in comparison.svg
    #[arg(long, value_name = "DIR")]
    beside: Vec<PathBuf>,
}

/// The arguments of `study run` that name a run. The folder alone is enough.
#[derive(Args)]
pub struct RunFolder {
    /// The study that the folder must hold
    #[arg(value_name = "NAME|FILE.toml")]
    study: Option<PathBuf>,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Report {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let run = self.folder.open()?;
        let beside = self.beside.iter().map(Run::open);
        let beside = beside.collect::<std::result::Result<Vec<_>, _>>()?;
        let (runner, repr) = (super::runner(toolkit, Device::cpu()), self.repr.as_deref());
        let additions = Additions::update(&runner, &run, &self.predictions, repr, &self.answers)?;
        for system in additions.systems.iter().filter(|it| it.undecodable > 0) {
            let remark = undecodable(system.undecodable, &system.representation);
            note(format!("{}: {remark}", visible(&system.name)));
        }
        let report = report::Report::with(&run, &additions)?;
        let folder = run.folder.join("report");
        report.save(&folder)?;
        let comparison = folder.join("comparison.svg");
        if beside.is_empty() {
            _ = std::fs::remove_file(comparison);
        } else {
            let runs: Vec<_> = [&run].into_iter().chain(&beside).collect();
            save(&comparison, &report::overview(&runs)?)?;
        }
        format.print(&report, |out| write!(out, "{}", report.text(&self.section)))?;
        let page = folder.join("report.html");
        note(format!(
            "wrote {}, and beside it JSON, CSV, LaTeX and plots",
            page.display()
        ));
        Ok(Status::Success)
    }
}

impl RunFolder {
    pub fn open(&self) -> Result<Run> {
        let run = Run::open(&self.out)?;
        let named = self
            .study
            .as_deref()
            .map(super::options::open)
            .transpose()?;
        match named.filter(|named| named.name != run.study.name) {
            None => Ok(run),
            Some(named) => Err(at(&self.out)(format!(
                "holds a run of the study `{}`, not of `{}`",
                run.study.name, named.name
            ))),
        }
    }
}

pub fn save(path: &std::path::Path, text: &str) -> Result<()> {
    let staged = staged(path)?;
    std::fs::write(staged.path(), text).map_err(at(path))?;
    staged.commit().map_err(at(path))
}

use clap::Args;
use repairkit_study::report::Section;

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit, terminal};
use crate::workflow::ReportOptions;

const EXAMPLE: &str = "Example:
  repairkit study report --out runs/strict
  repairkit study report --out runs/strict --section scores,paired --predictions theirs.jsonl --repr WT1";

/// Print a run's tables, and write them to DIR/report as HTML, JSON, CSV and LaTeX
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Report {
    #[command(flatten)]
    options: ReportOptions,
    /// What to print: scores, paired, representations or real-bugs
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "scores"
    )]
    section: Vec<Section>,
}

impl Report {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let report = toolkit.report_study(&self.options, &terminal::monitor())?;
        format.print(&report, |out| write!(out, "{}", report.text(&self.section)))
    }
}

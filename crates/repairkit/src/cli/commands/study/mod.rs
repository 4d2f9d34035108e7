//! Controlled experiments.

mod plan;
mod report;
mod run;
mod slurm;
mod survey;

use clap::Subcommand;

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

pub const EXAMPLE: &str = "Example:
  repairkit study plan quickstart
  repairkit study run quickstart --out runs/quickstart";

#[derive(Subcommand)]
pub enum Command {
    Run(run::Run),
    Plan(plan::Plan),
    Report(report::Report),
    Slurm(slurm::Slurm),
    Survey(survey::Survey),
}

impl Command {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        match self {
            Self::Run(command) => command.run(toolkit, format),
            Self::Plan(command) => command.run(toolkit, format),
            Self::Report(command) => command.run(toolkit, format),
            Self::Slurm(command) => command.run(toolkit, format),
            Self::Survey(command) => command.run(format),
        }
    }
}

use std::path::PathBuf;

use clap::Args;
use repairkit_seq2seq::{Device, DeviceChoice};
use serde_json::json;

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};
use crate::workflow::device::DeviceParser;
use crate::workflow::{Error, StudyOptions, at};

const EXAMPLE: &str = "Example:
  repairkit study slurm paper --preset reptory --corpus corpus --out runs/paper
  bash runs/paper/slurm/submit.sh --partition=gpu --gpus=1 --mem=16G";

/// Write a study as Slurm job arrays, one row a job
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Slurm {
    #[command(flatten)]
    study: StudyOptions,
    /// The run folder, on a file system that the nodes share
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The program that the jobs run [default: this one]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Where the jobs run their models
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
}

impl Slurm {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let study = self.study.open(toolkit)?;
        let program = match self.program.as_ref().or(toolkit.program.as_ref()) {
            Some(path) => std::path::absolute(path).map_err(at(path))?,
            None => std::env::current_exe()?,
        };
        let program = program
            .to_str()
            .ok_or_else(|| Error::refusal(&program, "is not UTF-8"))?;
        let device = self.device.to_string();
        let reuse = (self.study.reuse.assume_unchanged).then_some("--assume-unchanged");
        let words = [program, "study", "run", "--device", &device];
        let command: Vec<_> = words.into_iter().chain(reuse).map(String::from).collect();
        // The login node may lack the jobs' device, and nothing is trained here.
        let runner = toolkit.runner(Device::cpu());
        let submit = runner.write_slurm(&study, &self.out, &command)?;
        let (submit, rows) = (submit.to_string_lossy(), runner.plan(&study)?.len());
        let advice = format!("wrote jobs for {rows} rows; to submit them, run bash on {submit}");
        let json = json!({ "submit": submit, "rows": rows });
        format.print(&json, |out| writeln!(out, "{advice}"))
    }
}

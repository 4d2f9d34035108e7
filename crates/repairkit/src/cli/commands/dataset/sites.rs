use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::real_sites;

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

/// Keep the real fixes that only swap two operands or change an operator, for a model of `check`
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset sites fixes --out real")]
pub struct Sites {
    /// A data set of real fixes of lines or hunks
    data: PathBuf,
    /// The new data set's folder
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
}

impl Sites {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (data, front_end) = super::open(&self.data, toolkit)?;
        super::make(&self.out, format, |progress| {
            real_sites(&data, front_end, &self.out, progress)
        })
    }
}

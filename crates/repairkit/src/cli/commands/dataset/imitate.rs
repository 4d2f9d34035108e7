use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::ImitateOptions;

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

/// Plant bugs like a data set's real one-line bugs on other lines of its training files, to pre-train on
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset imitate data --files 10000 --out planted")]
pub struct Imitate {
    /// A data set of one-line fixes
    data: PathBuf,
    /// The new data set's folder
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
    /// The most files to plant in [default: all]
    #[arg(long, value_name = "N")]
    files: Option<usize>,
    /// The most bugs for one file
    #[arg(long, value_name = "N", default_value_t = ImitateOptions::default().per_file)]
    per_file: usize,
    /// Seed of every draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Imitate {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (data, front_end) = super::open(&self.data, toolkit)?;
        let mut options = ImitateOptions::default();
        (options.files, options.per_file, options.seed) = (self.files, self.per_file, self.seed);
        super::make(&self.out, format, |progress| {
            repairkit_corpus::imitate(&data, front_end, &options, &self.out, progress)
        })
    }
}

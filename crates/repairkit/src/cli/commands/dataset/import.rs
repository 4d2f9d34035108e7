use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{ImportOptions, ParallelFiles, import, import_methods};

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

/// Make a data set of parallel text, as OpenNMT reads it, or of methods, as CodeXGLUE has them
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit dataset import --source src.txt --target tgt.txt --out data"
)]
pub struct Import {
    /// One input on each line, with spaces between its tokens
    #[arg(long, value_name = "FILE")]
    source: PathBuf,
    /// The target of each line
    #[arg(long, value_name = "FILE")]
    target: PathBuf,
    /// Parse each line as a method in this language, for any representation of hunks [default: keep the tokens]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Validation pairs [default: 5% of the others]
    #[arg(long, num_args = 2, value_names = ["SOURCE", "TARGET"])]
    validation: Vec<PathBuf>,
    /// Test pairs [default: 5% of the others, unless --validation is given]
    #[arg(long, num_args = 2, value_names = ["SOURCE", "TARGET"])]
    test: Vec<PathBuf>,
    /// The data set's folder
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
    /// Seed of the pairs that are held out
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Import {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let files = |[source, target]: [PathBuf; 2]| ParallelFiles::new(source, target);
        let mut options = ImportOptions::default();
        options.validation = self.validation.last_chunk().cloned().map(files);
        options.test = self.test.last_chunk().cloned().map(files);
        options.seed = self.seed;
        let front_end = (self.language.map(|name| toolkit.front_ends.named(&name))).transpose()?;
        let main = files([self.source, self.target]);
        super::make(&self.out, format, |progress| match front_end {
            Some(front_end) => import_methods(&main, front_end, &options, &self.out, progress),
            None => import(&main, &options, &self.out),
        })
    }
}

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use repairkit_core::Protocol;
use repairkit_corpus::{MutateOptions, mutate};

use crate::cli::meter::Meter;
use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

/// Plant bugs in a folder of source code
#[derive(Args)]
#[command(after_help = super::EXAMPLE)]
pub struct Mutate {
    /// A fetched corpus, or any folder with a folder for each project
    dir: PathBuf,
    /// swapped-arguments, wrong-operator, swapped-operands, one that this program adds, or all
    #[arg(long, value_name = "NAME", default_value = "all")]
    bug: String,
    /// strict or paper
    #[arg(long, default_value = "strict")]
    protocol: Protocol,
    /// The data set's folder
    #[arg(long, value_name = "DATA")]
    out: PathBuf,
    /// The language of the files to read
    #[arg(long, value_name = "NAME", default_value = "javascript")]
    language: String,
    /// The most training sites with equal names and operator from one project [default: all]
    #[arg(long, value_name = "N")]
    max_repeats: Option<NonZeroUsize>,
    /// Seed of the split and of every draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Mutate {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let front_end = toolkit.front_ends.named(&self.language)?;
        let mut options = MutateOptions::new(toolkit.operators.select(&self.bug)?);
        (options.protocol, options.seed) = (self.protocol, self.seed);
        options.max_repeats = self.max_repeats.map(usize::from);
        let mut meter = Meter::new("mutating", 0);
        let manifest = mutate(&self.dir, front_end, &options, &self.out, move |progress| {
            meter.show(progress.done as u64, progress.total as u64, "");
        })?;
        super::summarise(&manifest, &self.out, format)
    }
}

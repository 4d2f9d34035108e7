use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{CodRepOptions, TestTasks};

use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};
use crate::workflow::{Hunks, LineData};

/// Read CodRep: train on its data sets 1, 2, 3 and 5, and test on 4
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset codrep CodRep/Datasets --out data")]
pub struct CodRep {
    /// CodRep's Datasets folder, or the folder that holds it
    dir: PathBuf,
    /// Test only on the tasks of Dataset4 whose numbers this file lists
    #[arg(long, value_name = "FILE")]
    test_tasks: Option<PathBuf>,
    /// Test on this many tasks drawn from all the data, so that training sees the test projects
    #[arg(long, value_name = "N", conflicts_with = "test_tasks")]
    test_drawn: Option<usize>,
    /// Validate on these data sets or projects, such as Dataset2 or org.eclipse [default: a seeded 5%]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    hold_out: Vec<String>,
    /// Neither train nor validate on these data sets or projects, such as org.apache.commons
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    exclude: Vec<String>,
    /// The data sets to train on. With no number, training is --pairs alone
    #[arg(long, value_name = "N", value_delimiter = ',', num_args = 0..=1, default_value = "1,2,3,5")]
    train_on: Vec<u32>,
    /// Train on this folder of pairs of files too, such as Bugs2Fix
    #[arg(long, value_name = "DIR")]
    pairs: Vec<PathBuf>,
    #[command(flatten)]
    data: LineData,
}

/// Read fixes from pairs of buggy and fixed files, as Bugs2Fix has them
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset pairs bugs2fix --out data")]
pub struct Pairs {
    /// A folder with COMMIT/P_dir and COMMIT/F_dir, or with COMMIT/before and COMMIT/after
    dir: PathBuf,
    /// The language of the files to read
    #[arg(long, value_name = "NAME", default_value = "java")]
    language: String,
    /// Take each file as one method to rewrite whole, as FixJS has them
    #[arg(long, conflicts_with = "in_functions")]
    whole: bool,
    #[command(flatten)]
    hunks: Hunks,
    #[command(flatten)]
    data: LineData,
}

impl CodRep {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (java, out) = (toolkit.front_ends.named("java")?, &self.data.out);
        let mut options = CodRepOptions::default();
        options.training = self.train_on;
        options.pairs = self.pairs;
        options.excluded = self.exclude;
        options.test = (self.test_tasks.map(TestTasks::Listed))
            .or(self.test_drawn.map(TestTasks::Drawn))
            .unwrap_or_default();
        options.held_out = self.hold_out;
        options.lines = self.data.options(&Hunks::default())?;
        super::make(out, format, |progress| {
            repairkit_corpus::codrep(&self.dir, java, &options, out, progress)
        })
    }
}

impl Pairs {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let front_end = toolkit.front_ends.named(&self.language)?;
        let (mut options, out) = (self.data.options(&self.hunks)?, &self.data.out);
        options.whole = self.whole;
        super::make(out, format, |progress| {
            repairkit_corpus::file_pairs(&self.dir, front_end, &options, out, progress)
        })
    }
}

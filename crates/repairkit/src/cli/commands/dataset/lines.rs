use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{CodRepOptions, LineOptions, Progress, TestTasks};

use crate::cli::meter::Meter;
use crate::cli::output::Format;
use crate::cli::{Result, Toolkit};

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
    common: Common,
}

/// Read one-line fixes from pairs of buggy and fixed files, as Bugs2Fix has them
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit dataset pairs bugs2fix --out data")]
pub struct Pairs {
    /// A folder with COMMIT/P_dir and COMMIT/F_dir, or with COMMIT/before and COMMIT/after
    dir: PathBuf,
    /// The language of the files to read
    #[arg(long, value_name = "NAME", default_value = "java")]
    language: String,
    #[command(flatten)]
    hunks: Hunks,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct Hunks {
    /// Take every hunk that replaces, inserts or deletes at most N lines [default: only files in which one line is replaced]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_lines: Option<u32>,
    /// Leave out a file that changes in more than N places
    #[arg(long, value_name = "N", requires = "max_lines")]
    max_hunks: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Common {
    /// The data set's folder
    #[arg(long, value_name = "DATA")]
    pub out: PathBuf,
    /// Leave out lines outside any function, such as imports
    #[arg(long)]
    in_functions: bool,
    /// Seed of the split
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl CodRep {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (java, out) = (toolkit.front_ends.named("java")?, &self.common.out);
        let mut options = CodRepOptions::default();
        options.training = self.train_on;
        options.pairs = self.pairs;
        options.excluded = self.exclude;
        options.test = (self.test_tasks.map(TestTasks::Listed))
            .or(self.test_drawn.map(TestTasks::Drawn))
            .unwrap_or_default();
        options.held_out = self.hold_out;
        options.lines = self.common.options();
        let manifest = repairkit_corpus::codrep(&self.dir, java, &options, out, meter())?;
        super::summarise(&manifest, out, format)
    }
}

impl Pairs {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let front_end = toolkit.front_ends.named(&self.language)?;
        let (options, out) = (self.hunks.options(&self.common), &self.common.out);
        let manifest = repairkit_corpus::file_pairs(&self.dir, front_end, &options, out, meter())?;
        super::summarise(&manifest, out, format)
    }
}

impl Hunks {
    pub fn options(&self, common: &Common) -> LineOptions {
        let mut options = common.options();
        options.max_lines = self.max_lines;
        options.max_hunks = self.max_hunks.map(NonZeroUsize::get);
        options
    }
}

impl Common {
    fn options(&self) -> LineOptions {
        let mut options = LineOptions::default();
        (options.seed, options.only_in_functions) = (self.seed, self.in_functions);
        options
    }
}

pub fn meter() -> impl FnMut(Progress) {
    let mut meter = Meter::new("reading", 0);
    move |progress| meter.show(progress.done as u64, progress.total as u64, "")
}

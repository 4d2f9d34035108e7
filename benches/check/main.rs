//! What `repairkit check` costs, and what it finds.
//!
//! `REPAIRKIT_CORPUS=DIR cargo bench --bench check -- [speed|findings] [FLAGS]`, on a fetched or checked-out corpus.
//! `--help` lists the flags. Memory is read from `/proc`, so `speed` needs Linux.

mod findings;
#[path = "../support/process.rs"]
mod process;
mod real;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use clap::{Parser, ValueEnum};
use repairkit_corpus::{Split, listed_splits};
use repairkit_js::JavaScript;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
struct Options {
    /// Measure only this
    only: Option<Part>,
    /// The split whose packages are checked
    #[arg(long, default_value = "validation")]
    split: Split,
    /// A model's folder [default: the bundled model]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Also give the findings at this confidence; can be repeated
    #[arg(long)]
    threshold: Vec<f64>,
    /// Also score on the real bugs of the split, in this data set from `dataset sites`
    #[arg(long, requires = "clones")]
    real: Option<PathBuf>,
    /// The folder with the git repositories of those bugs
    #[arg(long)]
    clones: Option<PathBuf>,
    /// The bugs planted for each figure
    #[arg(long, default_value_t = 1000)]
    bugs: usize,
    /// Chooses the sites and their bugs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Speed,
    Findings,
}

fn main() -> Result<ExitCode> {
    if env::var_os(process::AS_COMMAND).is_some() {
        return process::be_the_command();
    }
    let Some(corpus) = env::var_os("REPAIRKIT_CORPUS") else {
        println!("skipped: set REPAIRKIT_CORPUS to a fetched corpus");
        return Ok(ExitCode::SUCCESS);
    };
    let (options, corpus) = (Options::parse(), fs::canonicalize(corpus)?);
    let splits =
        listed_splits(&corpus, &JavaScript)?.ok_or("the corpus has no list of its projects")?;
    let packages: Vec<_> = (splits.into_iter())
        .filter(|(_, split)| *split == options.split)
        .map(|(folder, _)| corpus.join(folder))
        .collect();
    println!("{} {} packages", packages.len(), options.split);
    if options.only != Some(Part::Findings) {
        speed::measure(&packages, &options)?;
    }
    if options.only != Some(Part::Speed) {
        findings::measure(&packages, &options)?;
    }
    Ok(ExitCode::SUCCESS)
}

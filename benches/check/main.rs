//! What `repairkit check` costs, and what it finds.
//!
//! `REPAIRKIT_CORPUS=DIR cargo bench --bench check -- [speed|findings] [FLAGS]`, on a fetched corpus.
//! `--help` lists the flags. Memory is read from `/proc`, so `speed` needs Linux.

mod findings;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use clap::{Parser, ValueEnum};
use repairkit_corpus::{PackageList, Split};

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
    if env::var_os(speed::AS_COMMAND).is_some() {
        return speed::be_the_command();
    }
    let Some(corpus) = env::var_os("REPAIRKIT_CORPUS") else {
        println!("skipped: set REPAIRKIT_CORPUS to a fetched corpus");
        return Ok(ExitCode::SUCCESS);
    };
    let (options, corpus) = (Options::parse(), fs::canonicalize(corpus)?);
    let list = PackageList::read(&corpus.join("repairkit-corpus.toml"))?;
    let packages: Vec<_> = (list.packages().iter())
        .filter(|package| package.split == options.split)
        .map(|package| corpus.join(package.folder()))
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

mod audit;
mod export;
mod imitate;
mod import;
mod lines;
mod sites;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use clap::Subcommand;
use repairkit_core::FrontEnd;
use repairkit_corpus::{Content, Dataset, Manifest};
use repairkit_score::front_end_of;

use crate::cli::output::{Format, row, table};
use crate::cli::{Result, Toolkit, terminal};
use crate::workflow::mutate::{Made, Reporter, make_dataset};
use crate::workflow::{MineOptions, MutateOptions};

pub const EXAMPLE: &str = "Example:\n  repairkit dataset mutate corpus --bug all --out data";

const MINING: &str = "Examples:
  repairkit dataset mine . --fixes --out data
  repairkit dataset mine --list builtin --language java --max-lines 5 --leave-out all --out data";

#[derive(Subcommand)]
pub enum Command {
    /// Plant bugs in a folder of source code
    #[command(after_help = EXAMPLE)]
    Mutate(MutateOptions),
    #[command(name = "codrep")]
    CodRep(lines::CodRep),
    Pairs(lines::Pairs),
    /// Collect real changes from the history of git repositories
    #[command(after_help = MINING)]
    Mine(MineOptions),
    Imitate(imitate::Imitate),
    Sites(sites::Sites),
    Import(import::Import),
    Export(export::Export),
    Audit(audit::Audit),
}

impl Command {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        match self {
            Self::Mutate(options) => {
                summarise(&toolkit.mutate(&options, &terminal::monitor())?, format)
            }
            Self::CodRep(command) => command.run(toolkit, format),
            Self::Pairs(command) => command.run(toolkit, format),
            Self::Mine(options) => {
                summarise(&toolkit.mine(&options, &terminal::monitor())?, format)
            }
            Self::Imitate(command) => command.run(toolkit, format),
            Self::Sites(command) => command.run(toolkit, format),
            Self::Import(command) => command.run(toolkit, format),
            Self::Export(command) => command.run(toolkit, format),
            Self::Audit(command) => command.run(toolkit, format),
        }
    }
}

/// A data set of source code, and the front end that reads it.
fn open<'a>(folder: &Path, toolkit: &'a Toolkit) -> Result<(Dataset, &'a dyn FrontEnd)> {
    let data = Dataset::open(folder)?;
    let front_end = front_end_of(&data, &toolkit.front_ends)?;
    Ok((data, front_end))
}

/// Runs what writes a data set to `out`, and says what that holds.
fn make(out: &Path, format: Format, make: impl FnOnce(Reporter) -> Made) -> Result {
    let manifest = make_dataset("reading", out, &terminal::monitor(), make)?;
    summarise(&manifest, format)
}

fn summarise(manifest: &Manifest, format: Format) -> Result {
    format.print(manifest, |out| write_summary(out, manifest))
}

fn write_summary(out: &mut dyn Write, manifest: &Manifest) -> io::Result<()> {
    let mut splits = vec![row!["split", "samples", "files", "lines"]];
    let mut bugs = vec![row!["bug", "split", "buggy", "correct", "left out"]];
    let mut left_out = BTreeMap::<String, u64>::new();
    for (split, counts) in &manifest.splits {
        splits.push(row![split, counts.samples, counts.files, counts.lines]);
        for bug in &counts.bugs {
            let name = match &bug.variant {
                Some(variant) => format!("{}, {variant}", bug.bug),
                None => bug.bug.clone(),
            };
            let dropped: u64 = bug.left_out.values().sum();
            // Beside its variants, a bug's empty row would read as their total.
            let mut others = counts.bugs.iter();
            let has_variants = others.any(|other| other.bug == bug.bug && other.variant.is_some());
            if bug.buggy + bug.correct + dropped > 0 || bug.variant.is_some() || !has_variants {
                bugs.push(row![name, split, bug.buggy, bug.correct, dropped]);
            }
            for (reason, count) in &bug.left_out {
                *left_out.entry(reason.clone()).or_default() += count;
            }
        }
    }
    if manifest.content == Content::Text {
        splits.iter_mut().for_each(|row| row.truncate(2));
    }
    table(out, 1, &splits)?;
    if bugs.len() > 1 {
        bugs[1..].sort_by(|a, b| a[0].cmp(&b[0]));
        writeln!(out)?;
        table(out, 2, &bugs)?;
    }
    for (heading, counts) in [
        ("left out", &left_out),
        ("files skipped", &manifest.skipped_counts),
    ] {
        if !counts.is_empty() {
            let line = |(reason, count): (_, &u64)| row![format!("  {reason}"), count];
            writeln!(out, "\n{heading}")?;
            table(out, 1, &Vec::from_iter(counts.iter().map(line)))?;
        }
    }
    Ok(())
}

//! Making a data set by planting bugs.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_core::Protocol;
use repairkit_corpus::{self as corpus, Manifest, Progress, Split};
use serde::Deserialize;

use super::{Monitor, Result, Toolkit, values};

/// Skipped files that are named. The manifest names them all.
const SKIPPED_SHOWN: usize = 5;

/// What [`Toolkit::mutate`] takes. Start from [`MutateOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct MutateOptions {
    /// A fetched corpus, or any folder with a folder for each project
    pub dir: PathBuf,
    /// swapped-arguments, wrong-operator, swapped-operands, one that this program adds, or all [default: all]
    #[arg(long, value_name = "NAME")]
    pub bug: Option<String>,
    /// strict or paper
    #[arg(long, default_value = "strict")]
    #[serde(deserialize_with = "values::read::parsed")]
    pub protocol: Protocol,
    /// The data set's folder
    #[arg(long, value_name = "DATA")]
    pub out: PathBuf,
    /// The language of the files to read [default: javascript]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// The most training sites with equal names and operator from one project [default: all]
    #[arg(long, value_name = "N")]
    pub max_repeats: Option<NonZeroUsize>,
    /// Seed of the split and of every draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl MutateOptions {
    /// A folder of projects, and the folder for the data set.
    pub fn new(dir: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            out: out.into(),
            ..Self::default()
        }
    }
}

impl Toolkit {
    /// Plants bugs in a folder of source code, and saves them as a data set.
    pub fn mutate(&self, options: &MutateOptions, monitor: &Monitor) -> Result<Manifest> {
        let language = options.language.as_deref().unwrap_or("javascript");
        let front_end = self.front_ends.named(language)?;
        let bug = options.bug.as_deref().unwrap_or("all");
        let mut planting = corpus::MutateOptions::new(self.operators.select(bug)?);
        (planting.protocol, planting.seed) = (options.protocol, options.seed);
        planting.max_repeats = options.max_repeats.map(usize::from);
        let MutateOptions { dir, out, .. } = options;
        make_dataset("mutating", out, monitor, |progress| {
            corpus::mutate(dir, front_end, &planting, out, progress)
        })
    }
}

/// What the making of a data set tells its progress to, and what it gives.
pub type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);
pub type Made = std::result::Result<Manifest, corpus::Error>;

/// Runs what writes a data set to `out`, and says which files it skipped.
pub fn make_dataset(
    what: &'static str,
    out: &Path,
    monitor: &Monitor,
    make: impl FnOnce(Reporter) -> Made,
) -> Result<Manifest> {
    let progress = |Progress { done, total, .. }| monitor.advance(what, done, total, "");
    let manifest = monitor.abandonable(|| Ok(make(&progress)?))?;
    for skipped in manifest.skipped.iter().take(SKIPPED_SHOWN) {
        monitor.note(format!("skipped {}: {}", skipped.path, skipped.reason));
    }
    if let Some(more @ 1..) = manifest.skipped.len().checked_sub(SKIPPED_SHOWN) {
        monitor.note(format!("skipped {more} more, which the manifest lists"));
    }
    let test = manifest.splits.get(&Split::Test);
    if test.is_none_or(|counts| counts.samples == 0) {
        monitor.note("the test split is empty, so no model can be tested on this data set");
    }
    monitor.note(format!("saved {}", out.display()));
    Ok(manifest)
}

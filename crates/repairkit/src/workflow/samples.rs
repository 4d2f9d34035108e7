//! Options about samples, which several workflows share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use repairkit_core::SiteKind;
use repairkit_corpus::{Dataset, Only, ReadOptions, Split};
use repairkit_seq2seq::{Model, Search};
use serde::Deserialize;

use super::values;

/// What a model reads and writes.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct Representations {
    /// The representation that the model reads [default: WT1, or LINE for lines]
    #[arg(long, value_name = "NAME")]
    pub repr: Option<String>,
    /// The one that it writes [default: the same]
    #[arg(long, value_name = "NAME")]
    pub target_repr: Option<String>,
}

/// Which samples of a split are used.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct Selection {
    /// Use at most this many samples, drawn by the seed
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Use only the samples of this bug
    #[arg(long, value_name = "NAME")]
    pub bug: Option<String>,
    /// Use only mined samples that are all of these: fixes, sole-changes, one-line
    #[arg(long, value_name = "KIND,…", value_delimiter = ',')]
    #[serde(deserialize_with = "values::read::all_parsed")]
    pub only: Vec<Only>,
    /// Give each mined sample its project, from the git repository DIR/PROJECT
    #[arg(long, value_name = "DIR")]
    pub clones: Option<PathBuf>,
    /// Give each planted sample its project, from the corpus that it was planted in; can be repeated
    #[arg(long, value_name = "DIR")]
    pub corpus: Vec<PathBuf>,
}

/// What is taken over from an earlier run.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct Reuse {
    /// Reuse what an earlier run kept of programs, servers and your own code, whose edits cannot be seen
    #[arg(long)]
    pub assume_unchanged: bool,
}

impl Representations {
    /// The source's name and the target's.
    pub(crate) fn names(&self, data: &Dataset) -> [&str; 2] {
        let has_lines = data.manifest().site_kinds == [SiteKind::Line];
        let default = if has_lines { "LINE" } else { "WT1" };
        let source = self.repr.as_deref().unwrap_or(default);
        [source, self.target_repr.as_deref().unwrap_or(source)]
    }

    pub(crate) fn are_named(&self) -> bool {
        self.repr.is_some() || self.target_repr.is_some()
    }
}

impl Selection {
    pub(crate) fn options(&self, seed: u64) -> ReadOptions {
        let mut options = ReadOptions::limited(self.limit.map(NonZeroUsize::get), seed);
        options.bug.clone_from(&self.bug);
        options.only.clone_from(&self.only);
        options.clones.clone_from(&self.clones);
        options.corpora.clone_from(&self.corpus);
        options
    }

    /// About how many samples of a split it chooses, for a progress bar.
    pub(crate) fn count(&self, data: &Dataset, split: Split) -> u64 {
        let of_bug = |bug: &String| {
            let counts = data.manifest().splits.get(&split);
            let all = counts.into_iter().flat_map(|counts| &counts.bugs);
            let chosen = all.filter(|counts| counts.bug.eq_ignore_ascii_case(bug));
            chosen.map(|counts| counts.buggy + counts.correct).sum()
        };
        let count = self.bug.as_ref().map_or(data.len(split), of_bug);
        count.min(self.limit.map_or(u64::MAX, |limit| limit.get() as u64))
    }
}

/// The model's own search, or one with the given beam.
pub fn search(model: &Model, beam: Option<usize>) -> Search {
    let mut search = model.settings().search;
    if let Some(beam) = beam {
        (search.beam, search.n_best) = (beam, beam);
    }
    search
}

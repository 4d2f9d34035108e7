//! Data sets of real one-line fixes: from CodRep, from pairs of files, and from git history.

mod build;
mod change;
mod codrep;
mod git;
mod imitate;
mod mine;
mod pairs;
mod replant;
mod template;

pub use codrep::{CodRepOptions, TestTasks, codrep};
pub use imitate::{ImitateOptions, imitate};
pub use mine::{MineOptions, mine};
pub use pairs::file_pairs;

/// What every data set of one-line fixes can be told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LineOptions {
    /// Fixes the split.
    pub seed: u64,
    /// Whether to leave out lines outside any function, such as imports, as SequenceR does.
    pub only_in_functions: bool,
}

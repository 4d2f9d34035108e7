//! Data sets of real fixes of lines and hunks: from CodRep, from pairs of files or methods, and from git history.

mod build;
mod change;
mod codrep;
mod excerpt;
mod hunks;
mod imitate;
mod methods;
mod mine;
mod one_line;
mod pairs;
mod replant;
mod template;
mod writer;

pub(crate) use change::texts;
pub use codrep::{CodRepOptions, TestTasks, codrep};
pub use imitate::{ImitateOptions, imitate};
pub use methods::import_methods;
pub(crate) use mine::REPOSITORIES_FILE;
pub use mine::{
    Date, MineOptions, Repository, RepositoryList, check_out, is_shallow, mine, mine_list,
};
pub use pairs::file_pairs;

/// What every data set of real fixes can be told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LineOptions {
    /// Fixes the split.
    pub seed: u64,
    /// Whether to leave out lines outside any function, such as imports, as SequenceR does.
    pub only_in_functions: bool,
    /// With a number, [`mine`] and [`file_pairs`] take every hunk that removes and adds at most
    /// that many lines, also from a file with several. Every sample is then a
    /// [hunk](repairkit_core::Site::hunk), with the bug `hunk` and the variant `replace-line`,
    /// `replace-lines`, `insert` or `delete`. Without, they take each file in which one line is replaced.
    pub max_lines: Option<u32>,
    /// With [`max_lines`](Self::max_lines), leaves out a file that changes in more places than this.
    /// The hunks of a sweeping change teach a model little about repair.
    pub max_hunks: Option<usize>,
    /// Whether each file is one method, which is rewritten whole. Its sample is then a hunk of all
    /// its lines, which does not tell where the bug is, with the bug `method`.
    pub whole: bool,
}

impl LineOptions {
    fn takes_hunks(&self) -> bool {
        self.whole || self.max_lines.is_some()
    }
}

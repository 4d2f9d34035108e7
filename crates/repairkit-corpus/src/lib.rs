//! From a folder of source files to a data set of planted bugs, and back to samples.
//!
//! This crate holds no parser: whatever reads source is handed a
//! [`FrontEnd`](repairkit_core::FrontEnd).
//!
//! ```
//! use repairkit_corpus::{Dataset, MutateOptions, Operators, ReadOptions, Split, mutate};
//! use repairkit_js::JavaScript;
//!
//! let folder = tempfile::tempdir()?;
//! let (corpus, data) = (folder.path().join("corpus"), folder.path().join("data"));
//! for project in ["clock", "editor", "maps"] {
//!     std::fs::create_dir_all(corpus.join(project))?;
//!     std::fs::write(corpus.join(project).join("index.js"), format!("poll({project}, 100);"))?;
//! }
//!
//! let options = MutateOptions::new(Operators::builtin().select("swapped-arguments")?);
//! mutate(&corpus, &JavaScript, &options, &data, |_| {})?;
//!
//! let inputs = Dataset::open(&data)?.map(Split::Train, &JavaScript, &ReadOptions::default(), |sample| {
//!     sample.buggy.operands()[0].name.clone()
//! })?;
//! assert_eq!(inputs.len(), 2); // the mutant, and the correct call beside it
//! assert_eq!(inputs[0], "100");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod corpus;
mod dataset;
mod error;
mod fetch;
mod lines;
mod mutate;
mod operators;
mod ordered;
mod output;
mod packages;
mod plant;
mod split;
mod text;
mod walk;

pub use dataset::{
    BugCounts, Content, Dataset, Manifest, Only, ReadOptions, SiteCounts, SplitCounts,
};
pub use error::Error;
pub use fetch::{FetchOptions, FetchProgress, fetch};
pub use lines::{CodRepOptions, LineOptions, MineOptions, TestTasks, codrep, file_pairs, mine};
pub use lines::{Date, Exclusion, Repository, RepositoryList, is_shallow, mine_list};
pub use lines::{ImitateOptions, imitate};
pub use mutate::{MutateOptions, Progress, mutate};
pub use operators::{Operators, SwappedArguments, SwappedOperands, WrongOperator};
pub use packages::{Package, PackageList};
pub use split::Split;
pub use text::{ExportCounts, ImportOptions, ParallelFiles, TextPair};
pub use text::{import, join_tokens, read_all_token_lines, read_token_lines, split_tokens};
pub use walk::{
    SkipReason, Skipped, Walk, WalkOptions, load, load_in, parse_checked, walk, walk_all,
};

#![doc = include_str!("../README.md")]

mod blobs;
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
mod real_sites;
mod split;
mod text;

pub use corpus::listed_splits;
pub use dataset::{
    BugCounts, Content, Dataset, Manifest, Only, ReadOptions, SiteCounts, SplitCounts, TextPair,
};
pub use error::Error;
pub use fetch::{FetchOptions, FetchProgress, fetch};
pub use lines::{CodRepOptions, LineOptions, MineOptions, TestTasks, codrep, file_pairs, mine};
pub use lines::{Date, Repository, RepositoryList, check_out, is_shallow, mine_list};
pub use lines::{ImitateOptions, imitate, import_methods};
pub use mutate::mutate;
pub use operators::{Operators, SwappedArguments, SwappedOperands, WrongOperator};
pub use ordered::Progress;
pub use packages::{Package, PackageList};
pub use plant::MutateOptions;
pub use real_sites::real_sites;
pub use repairkit_files::{Exclusion, SkipReason, Skipped, load, load_in};
pub use split::Split;
pub use text::{ExportCounts, ImportOptions, ParallelFiles};
pub use text::{import, join_tokens, read_all_token_lines, read_token_lines, split_tokens};

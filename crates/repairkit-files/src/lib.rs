#![doc = include_str!("../README.md")]

mod changes;
mod error;
mod exclusion;
mod fingerprint;
pub mod git;
mod load;
mod walk;

pub use changes::{Changes, repository_root};
pub use error::Error;
pub use exclusion::Exclusion;
pub use fingerprint::fingerprint_folder;
pub use load::{
    SkipReason, Skipped, count_lines, has_cr_line_ends, is_minified, load, load_in, parse_checked,
};
pub use walk::{Walk, WalkOptions, walk, walk_all};

#![doc = include_str!("../README.md")]

mod format;
mod lock;
mod staged;

pub use format::{Format, FormatError, NewerFormat};
pub use lock::Lock;
pub use staged::{Staged, discard_all, write};

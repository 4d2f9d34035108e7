#![doc = include_str!("../README.md")]

mod lock;
mod staged;

pub use lock::Lock;
pub use staged::{Staged, discard_all, write};

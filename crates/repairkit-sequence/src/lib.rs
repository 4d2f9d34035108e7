#![doc = include_str!("../README.md")]

pub mod beam;
mod error;
mod pairs;
mod search;
pub mod vocabulary;

pub use error::Error;
pub use pairs::{Pairs, Side};
pub use search::{Hypothesis, Search};

#![doc = include_str!("../README.md")]

mod disabling;
mod error;
mod frontier;
mod screen;
mod search;
mod trial;

pub use error::Error;
pub use frontier::Repair;
pub use search::{Ending, Event, Found, Search};

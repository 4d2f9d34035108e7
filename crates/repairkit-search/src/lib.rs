#![doc = include_str!("../README.md")]

mod error;
mod frontier;
mod given;
mod judge;
mod repair;
mod screen;
mod search;
mod trial;
mod verify;

pub use error::Error;
pub use frontier::Repair;
pub use given::{Judged, Verdict, judge};
pub use judge::Doubt;
pub use repair::Attempt;
pub use search::{Ending, Event, Found, Search};
pub use verify::{Verification, Verifier};

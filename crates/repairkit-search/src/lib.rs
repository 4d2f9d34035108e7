#![doc = include_str!("../README.md")]

mod appeals;
mod conversation;
mod error;
mod frontier;
mod given;
mod judge;
mod minimise;
mod repair;
mod screen;
mod search;
mod side_by_side;
mod trial;
mod verify;

pub use error::Error;
pub use frontier::Repair;
pub use given::{Judged, Verdict, judge};
pub use judge::Doubt;
pub use repair::Attempt;
pub use search::{Ending, Event, Found, Search};
pub use side_by_side::SideBySide;
pub use verify::{Verification, Verifier};

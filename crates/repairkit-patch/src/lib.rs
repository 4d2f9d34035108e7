#![doc = include_str!("../README.md")]

mod command;
mod confine;
mod denial;
mod diff;
mod error;
mod folder;
mod locations;
mod outcome;
mod patch;
mod places;
#[cfg(unix)]
mod process;
mod reach;
mod scratch;
mod unified;
mod validate;

pub use command::{Command, FailurePattern};
pub use confine::Confinement;
pub use denial::Denial;
pub use error::Error;
pub use locations::{Location, LocationList};
pub use outcome::{Exit, Outcome, Report, Run, Stage, Status, last_lines};
pub use patch::{Effect, Patch};
#[cfg(unix)]
pub use process::Process;
pub use scratch::Scratch;
pub use validate::{Event, Validation, validate};

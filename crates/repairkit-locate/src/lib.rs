#![doc = include_str!("../README.md")]

mod agents;
mod builtin;
mod error;
mod failure;
mod frames;
mod localiser;
mod probes;
mod recorder;
mod reports;
mod resolve;
mod run;
mod sources;
mod test_command;
mod tracing;

pub use agents::{Attempts, NodeAgent, Plan};
pub use builtin::{
    CodeShape, Declarations, LastRun, Listed, RecentChanges, Spectrum, StackTraces, TestNames,
};
pub use error::Error;
pub use failure::{Failure, Frame};
pub use frames::frames;
pub use localiser::{Clue, Localiser, Localisers, Suspect};
pub use recorder::Recorder;
pub use reports::Reports;
pub use run::{Launch, Lines, Method, Runner, Test, TestRun};
pub use sources::Sources;
pub use test_command::TestCommand;
pub use tracing::{TraceCache, Traced, Tracing};

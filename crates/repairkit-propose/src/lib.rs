#![doc = include_str!("../README.md")]

pub mod conformance;
mod error;
mod fault;
mod filter;
mod fingerprint;
mod functions;
mod mask;
mod options;
#[cfg(unix)]
mod program;
mod proposer;
pub mod rank;
mod ranker;
mod registry;
mod request;
mod retry;
mod rules;
#[cfg(feature = "server")]
mod server;
mod sources;
mod suggestion;
mod undeclared;
mod usage;
mod words;

pub use error::Error;
pub use fault::{Fault, abridged};
pub use filter::Filter;
pub use fingerprint::Fingerprint;
pub use functions::{FailingTest, Function, FunctionRequest, Rejected, Rewriter};
pub use mask::Mask;
pub use options::{OnNote, OnRetry, OpenOptions};
pub use proposer::Proposer;
pub use ranker::{Ranked, RankedFix, Ranker};
pub use registry::{Proposers, SharedProposer};
pub use request::{Candidate, Evidence, Request, search_width};
pub use rules::Rules;
pub use sources::Source;
pub use suggestion::{Change, Suggestion};
pub use undeclared::UndeclaredNames;
pub use usage::{Meter, Usage};

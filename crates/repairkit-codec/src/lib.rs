#![doc = include_str!("../README.md")]

mod arrangement;
mod audit;
mod builtin;
mod codec;
#[cfg(feature = "conformance")]
pub mod conformance;
mod decoded;
mod error;
mod layout;
mod leak;
mod lines;
mod pair;
mod registry;
mod representation;
pub mod token;
mod writer;

pub use arrangement::Arrangement;
pub use audit::{Audit, AuditReport, Share};
pub use builtin::line::{BuggyContext, ContextScope, LineEdit, ScopedEdit};
pub use codec::{Codec, Input};
pub use decoded::{Decoded, Patch};
pub use error::Error;
pub use pair::{CodecPair, Pair, PairFitter};
pub use registry::Registry;
pub use repairkit_core::Hint;
pub use representation::{Fitter, Info, Representation, Stateless};
/// Fitted state, as JSON.
pub use serde_json::Value as State;
pub use writer::Writer;

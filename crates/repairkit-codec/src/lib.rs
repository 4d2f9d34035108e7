//! Code representations: how a site becomes tokens for a model, and how its tokens become a patch.
//!
//! A [`Representation`] is fitted on training samples, which gives a [`Codec`]. Programs take a
//! source and a target representation from a [`Registry`] and work with the fitted [`CodecPair`].
//!
//! ```
//! use repairkit_codec::{Input, Registry};
//! use repairkit_core::{Operand, Operator, Protocol, Sample, Site};
//!
//! let [rows, limit] = ["rowCount", "limit"].map(Operand::identifier);
//! let buggy = Site::binary(rows.clone(), Operator::Greater, limit.clone());
//! let fixed = Site::binary(rows, Operator::Less, limit);
//!
//! let registry = Registry::builtin();
//! let training: [Sample; 0] = [];
//! let codecs = registry.pair("WT2", "tf1")?.fit(Protocol::Strict, training);
//! let input = Input::new(&buggy);
//! assert_eq!(codecs.encode_source(input)?, ["row", "<CAMEL>", "Count", ">", "limit"]);
//! assert_eq!(codecs.encode_target(input, &fixed)?, ["Var_1", "<", "Var_2"]);
//!
//! let restored = registry.restore(&codecs.save())?;
//! let prediction = ["Var_1", "<", "Var_2"].map(String::from);
//! assert!(restored.decode(input, &prediction)?.turns(&buggy, &fixed));
//! # Ok::<(), repairkit_codec::Error>(())
//! ```
//!
//! To add a representation, see [`Codec`]. The feature `conformance` adds a module of that name,
//! which checks a representation's claims, and an [`Audit`] measures it on real code.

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
mod pair;
mod registry;
mod representation;
pub mod scope;
pub mod token;
mod writer;

pub use arrangement::Arrangement;
pub use audit::{Audit, AuditReport, Share};
pub use builtin::line::{BuggyContext, ContextScope, LineEdit, ScopedEdit};
pub use codec::{Codec, Input};
pub use decoded::{Decoded, Hint, Patch};
pub use error::Error;
pub use pair::{CodecPair, Pair, PairFitter};
pub use registry::Registry;
pub use representation::{Fitter, Info, Representation, Stateless};
/// Fitted state, as JSON.
pub use serde_json::Value as State;
pub use writer::Writer;

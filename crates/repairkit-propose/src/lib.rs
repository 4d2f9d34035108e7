//! Patches from any source, through one filter. No Burn and no parser.
//!
//! A [`Proposer`] answers a [`Request`] for some lines with [`Candidate`]s, which are source text.
//! [`Proposer::suggest`] turns those into ranked patches that parse and differ from each other.
//! [`Proposers`] opens one by a name such as `exec:COMMAND` or, with the feature `server`, a URL.
//!
//! ```
//! use repairkit_core::{FrontEnd, SourceFile};
//! use repairkit_js::JavaScript;
//! use repairkit_propose::{Candidate, Error, Proposer, Request};
//!
//! /// Tries other comparisons in the place of `<`.
//! struct Comparisons;
//!
//! impl Proposer for Comparisons {
//!     fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
//!         let with = |other| Candidate::new(request.text().replace('<', other));
//!         Ok(["<", "<=", "=<"].map(with).into())
//!     }
//! }
//!
//! let file = JavaScript.parse(SourceFile::new("rows.js", "if (rows < 10) grow();\n")?)?;
//! let found = Comparisons.suggest(&Request::line(&file, 1, &JavaScript)?)?;
//!
//! // The first candidate changes nothing, and the last does not parse.
//! assert_eq!(found.len(), 1);
//! assert_eq!(found[0].patch().unwrap().new_line(), "if (rows <= 10) grow();");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod fault;
mod filter;
mod fingerprint;
mod options;
#[cfg(unix)]
mod program;
mod proposer;
pub mod rank;
mod registry;
mod request;
mod retry;
mod rules;
#[cfg(feature = "server")]
mod server;
mod suggestion;
mod undeclared;

pub use error::Error;
pub use fault::Fault;
pub use filter::Filter;
pub use fingerprint::Fingerprint;
pub use options::{OnRetry, OpenOptions};
pub use proposer::Proposer;
pub use registry::{Proposers, SharedProposer};
pub use request::{Candidate, Request};
pub use rules::Rules;
pub use suggestion::{Change, Suggestion};
pub use undeclared::UndeclaredNames;

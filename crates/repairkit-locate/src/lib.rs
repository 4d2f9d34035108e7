//! Fault localisation: from a failing test to the lines that may hold the bug. No Burn and no parser.
//!
//! [`Tracing`] runs a project's own test command in a scratch copy, and records which tests fail and
//! which lines each runs. [`Localisers`] turn that [`TestRun`] into ranked [`Suspect`]s.
//!
//! ```no_run
//! use repairkit_core::FrontEnd;
//! use repairkit_js::JavaScript;
//! use repairkit_locate::{Localisers, Sources, Tracing};
//! use repairkit_patch::Validation;
//!
//! let sources = Sources::new("shop", [&JavaScript as &dyn FrontEnd])?;
//! let tracing = Tracing::new(Validation::new("shop", None, Some("npm test")));
//! let traced = tracing.run(&sources, |_| {})?;
//! for suspect in Localisers::builtin().rank(&traced.run, &sources)?.iter().take(10) {
//!     println!("{}:{}  {}", suspect.file.display(), suspect.line, suspect.reasons.join("; "));
//! }
//! # Ok::<(), repairkit_locate::Error>(())
//! ```

mod agents;
mod builtin;
mod changes;
mod error;
mod frames;
mod localiser;
mod reports;
mod run;
mod sources;
mod tracing;

pub use agents::{NodeAgent, Plan};
pub use builtin::{Listed, RecentChanges, Spectrum, StackTraces, TestNames};
pub use changes::Changes;
pub use error::Error;
pub use localiser::{Clue, Localiser, Localisers, Suspect};
pub use reports::Reports;
pub use run::{Launch, Lines, Method, Runner, Test, TestRun};
pub use sources::Sources;
pub use tracing::{Traced, Tracing};

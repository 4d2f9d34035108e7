//! From suspicious lines to a patch that passes the tests. No Burn and no parser.
//!
//! A [`Search`] asks any proposer for candidates, and tries them in the order of their joint
//! likelihood: that of the line times that of the candidate.
//!
//! ```no_run
//! use repairkit_core::FrontEnd;
//! use repairkit_js::JavaScript;
//! use repairkit_locate::{Localisers, Sources, Tracing};
//! use repairkit_patch::Validation;
//! use repairkit_propose::Rules;
//! use repairkit_search::Search;
//!
//! let sources = Sources::new("shop", [&JavaScript as &dyn FrontEnd])?;
//! let validation = Validation::new("shop", None, Some("npm test"));
//! let traced = Tracing::new(validation.clone()).run(&sources, |_| {})?;
//! let suspects = Localisers::builtin().rank(&traced.run, &sources)?;
//! let found = Search::new(validation).run(&traced, &suspects, &sources, &Rules, |_| {})?;
//! for repair in &found.repairs {
//!     print!("{}", repair.patch.diff());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod disabling;
mod error;
mod frontier;
mod screen;
mod search;
mod trial;

pub use error::Error;
pub use frontier::Repair;
pub use search::{Ending, Event, Found, Search};

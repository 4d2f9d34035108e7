//! Edits as patches: unified diffs, applying them, and validating them with a build and tests.
//!
//! A [`Patch`] is an edit of one source file. [`validate`] tries patches in a scratch copy of their
//! project and gives each a [`Status`]. Only [`Patch::apply`] writes to the user's files.
//!
//! ```
//! use repairkit_core::{Edit, SourceFile, Span};
//! use repairkit_patch::Patch;
//!
//! let file = SourceFile::new("rows.js", "// Grow.\nif (rows < 10) grow();\n")?;
//! let patch = Patch::new(&file, Edit::new(Span::new(18, 19), "<="))?;
//!
//! assert_eq!(patch.line(), 2);
//! assert_eq!(patch.new_line(), "if (rows <= 10) grow();");
//! assert_eq!(
//!     patch.diff(),
//!     "--- a/rows.js\n+++ b/rows.js\n@@ -1,2 +1,2 @@\n // Grow.\n\
//!      -if (rows < 10) grow();\n+if (rows <= 10) grow();\n",
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod command;
mod diff;
mod error;
mod locations;
mod outcome;
mod patch;
#[cfg(unix)]
mod process;
mod scratch;
mod validate;

pub use command::{Command, FailurePattern};
pub use error::Error;
pub use locations::{Location, LocationList};
pub use outcome::{Exit, Outcome, Report, Run, Stage, Status};
pub use patch::Patch;
#[cfg(unix)]
pub use process::Process;
pub use scratch::Scratch;
pub use validate::{Event, Validation, validate};

//! Files and folders that appear whole or not at all, even if the process is killed.
//!
//! [`write()`] replaces a file in one call. [`Staged`] is for output that takes a while: it refuses a
//! second writer at the start, and replaces nothing until it is committed.
//!
//! ```
//! use repairkit_atomic::Staged;
//!
//! let parent = tempfile::tempdir()?;
//! let out = parent.path().join("model");
//! let staged = Staged::new(&out)?;
//! std::fs::create_dir(staged.path())?;
//! std::fs::write(staged.path().join("weights"), [1, 2, 3])?;
//! assert!(!out.exists() && Staged::new(&out).is_err());
//!
//! staged.commit()?;
//! assert_eq!(std::fs::read(out.join("weights"))?, [1, 2, 3]);
//! # Ok::<(), std::io::Error>(())
//! ```

mod lock;
mod staged;

pub use lock::Lock;
pub use staged::{Staged, discard_all, write};

//! Each workflow as one method of a [`Toolkit`]. The command line and Python call these.
//!
//! A workflow takes its options, whose fields are the flags of the command of the same name, and a
//! [`Monitor`]. It returns a result that serialises to that command's JSON. It never prints.
//!
//! ```no_run
//! use repairkit::workflow::{Monitor, RepairOptions, Toolkit};
//!
//! let options = RepairOptions::new("examples/cart", "npm test");
//! let repaired = Toolkit::builtin().repair(&options, &Monitor::default())?;
//! for patch in &repaired.patches {
//!     print!("{}", patch.offer.diff);
//! }
//! # Ok::<(), repairkit::workflow::Error>(())
//! ```

pub(crate) mod check;
mod commands;
pub(crate) mod device;
mod error;
mod fix;
mod localiser;
mod locate;
pub(crate) mod model;
mod monitor;
mod offer;
mod repair;
mod toolkit;
pub(crate) mod values;

pub use repairkit_repair::BundledModel;

pub use self::check::{CheckOptions, Checked, Region, Replacement, Warning};
pub use self::commands::{Allowances, Commands};
pub use self::device::DeviceOption;
pub use self::error::Error;
pub(crate) use self::error::at;
pub use self::fix::{FixOptions, Fixed, Hint, Lines, Unpatched};
pub use self::locate::{FailingProject, LocateOptions, Located, Place};
pub use self::model::{ModelOptions, RuleBonus};
pub use self::monitor::{Event, Monitor};
pub use self::offer::Offer;
pub use self::repair::{Passing, RepairOptions, Repaired};
pub use self::toolkit::Toolkit;

type Result<T> = std::result::Result<T, Error>;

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
//!
//! This plants bugs in a folder of projects, trains a model on them, and scores it.
//!
//! ```no_run
//! use repairkit::workflow::{EvalOptions, Monitor, MutateOptions, Toolkit, TrainOptions};
//!
//! let (toolkit, monitor) = (Toolkit::builtin(), Monitor::default());
//! toolkit.mutate(&MutateOptions::new("corpus", "data"), &monitor)?;
//! let mut training = TrainOptions::new("data", "model");
//! training.steps = Some(2000);
//! toolkit.train(&training, &monitor)?;
//! let evaluated = toolkit.eval(&EvalOptions::new("data", "model"), &monitor)?;
//! for group in evaluated.report.sites().map_or(&[][..], |scores| &scores.groups) {
//!     println!("{}: {}", group.group, group.system["top_1"].value);
//! }
//! # Ok::<(), repairkit::workflow::Error>(())
//! ```

pub(crate) mod check;
mod commands;
pub(crate) mod device;
mod error;
mod eval;
mod fix;
mod localiser;
mod locate;
pub(crate) mod mine;
pub(crate) mod model;
mod monitor;
pub(crate) mod mutate;
mod offer;
pub(crate) mod output;
mod repair;
pub(crate) mod samples;
mod study;
mod toolkit;
pub(crate) mod train;
pub(crate) mod values;
mod verify;

pub use repairkit_repair::BundledModel;

pub use self::check::{CheckOptions, Checked, Region, Replacement, Warning};
pub use self::commands::{Allowances, Commands};
pub use self::device::DeviceOption;
pub use self::error::Error;
pub(crate) use self::error::at;
use self::error::refuse_if;
pub use self::eval::{EvalOptions, EvalReport, Evaluated, LineEvalOptions};
pub use self::fix::{FixOptions, Fixed, Hint, Lines, Unpatched};
pub use self::locate::{FailingProject, LocateOptions, Located, Place};
pub use self::mine::{Hunks, LineData, MineOptions};
pub use self::model::{ModelOptions, RuleBonus};
pub use self::monitor::{Event, Monitor};
pub use self::mutate::MutateOptions;
pub use self::offer::{Offer, Replaced};
pub use self::repair::{Passing, RepairOptions, Repaired};
pub use self::samples::{Representations, Reuse, Selection};
pub use self::study::{ReportOptions, RowOutcome, RunFolder, RunOptions, Studied, StudyOptions};
pub use self::toolkit::Toolkit;
pub use self::train::{LeftOut, TrainOptions, Trained};
pub use self::verify::{Verified, VerifyOptions};

type Result<T> = std::result::Result<T, Error>;

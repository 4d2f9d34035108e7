//! Files, their sites, and samples of those. Each leads to the others, as in `repairkit::core`.

mod pickling;
mod sample;
mod site;
mod syntax;

use std::sync::LazyLock;

use repairkit::cli::Toolkit;

pub use self::pickling::{restore_file, restore_sample, restore_site};
pub use self::sample::Sample;
pub use self::site::{KINDS, Operand, Site};
pub use self::syntax::{File, Node, front_end_of, parse};

pub static BUILTIN: LazyLock<Toolkit> = LazyLock::new(Toolkit::builtin);

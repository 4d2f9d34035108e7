//! The command line, with everything that is built in.

use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};

fn main() -> ExitCode {
    cli::run(&Toolkit::builtin(), std::env::args_os())
}

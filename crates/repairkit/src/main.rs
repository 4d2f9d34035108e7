//! The command line, with everything that is built in.

use std::process::ExitCode;

use repairkit::cli::{self, Toolkit};

fn main() -> ExitCode {
    // Outside a desktop session, Mesa's layer that orders GPUs prints an error that does no harm.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    cli::run(&Toolkit::builtin(), std::env::args_os())
}

//! Time and peak memory of a process. Memory is read from `/proc`, so this needs Linux.

use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use repairkit::cli::{self, Toolkit};

use crate::Result;

/// With this set, the benchmark's program is the command line, which cargo does not hand it.
pub const AS_COMMAND: &str = "REPAIRKIT_BENCH_AS_COMMAND";
/// A process that times its own work prints this before the seconds, and its start does not count.
pub const SECONDS: &str = "Seconds:";
const PEAK: &str = "VmHWM:";

#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    pub peak_mb: f64,
}

pub fn command_line() -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.env(AS_COMMAND, "1");
    Ok(command)
}

pub fn be_the_command() -> Result<ExitCode> {
    let status = cli::run(&Toolkit::builtin(), env::args_os());
    print_memory()?;
    Ok(status)
}

pub fn print_memory() -> Result {
    eprint!("{}", fs::read_to_string("/proc/self/status")?);
    Ok(())
}

/// The process must end with [`print_memory`]. Only `check` may have status 1, which it gives for findings.
pub fn measure(command: &mut Command) -> Result<Run> {
    let highest = i32::from(command.get_args().next() == Some("check".as_ref()));
    let start = Instant::now();
    let output = command.output()?;
    let elapsed = start.elapsed().as_secs_f64();
    let notes = String::from_utf8(output.stderr)?;
    let printed = |key: &str| {
        let rest = notes.lines().find_map(|line| line.strip_prefix(key))?;
        rest.split_whitespace().next()?.parse::<f64>().ok()
    };
    match (output.status.code(), printed(PEAK)) {
        (Some(status), Some(kib)) if status <= highest => Ok(Run {
            seconds: printed(SECONDS).unwrap_or(elapsed),
            peak_mb: kib * 1024.0 / 1e6,
        }),
        _ => Err(format!("{command:?} failed: {notes}").into()),
    }
}

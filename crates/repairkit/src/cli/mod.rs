//! The command line as a function, so that a program can offer its own representations and bugs.
//!
//! ```no_run
//! use repairkit::cli::{self, Toolkit};
//!
//! fn main() -> std::process::ExitCode {
//!     let toolkit = Toolkit::builtin(); // register yours in its fields
//!     cli::run(&toolkit, std::env::args_os())
//! }
//! ```

mod caller;
mod commands;
mod interrupt;
mod output;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use repairkit_core::Encoding;

pub use self::caller::{Called, Caller};
use self::commands::Command;
use self::output::{Style, finish_json, note};
use crate::workflow;
pub use crate::workflow::{BundledModel, Toolkit};

type Error = Box<dyn std::error::Error>;
type Result<T = Status> = std::result::Result<T, Error>;

/// Learn to repair programs, and repair them.
#[derive(Parser)]
#[command(name = "repairkit", version, after_help = EXAMPLE)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How results are printed; sarif is for `check`
    #[arg(
        long,
        global = true,
        default_value = "text",
        ignore_case = true,
        display_order = 900
    )]
    format: Style,
    /// The encoding of source files, such as iso-8859-1 or utf-16 [default: utf-8]
    #[arg(long, global = true, value_name = "LABEL", display_order = 901)]
    encoding: Option<Encoding>,
}

impl Arguments {
    fn run(self, toolkit: &Toolkit) -> Result {
        let mut toolkit = toolkit.clone();
        if let Some(encoding) = self.encoding {
            toolkit.front_ends = toolkit.front_ends.with_encoding(encoding);
        }
        let ended = self.command.run(&toolkit, self.format);
        terminal::clear();
        match ended {
            Err(error) if matches!(error.downcast_ref(), Some(workflow::Error::Cancelled)) => {
                Ok(Status::Interrupted)
            }
            ended => ended,
        }
    }
}

const EXAMPLE: &str = "Examples:
  repairkit repair --test 'npm test'
  repairkit check src
  repairkit fix src/app.js --apply

  repairkit corpus fetch --out corpus
  repairkit dataset mutate corpus --bug all --out data
  repairkit train data --out model
  repairkit eval data --model model --limit 5000
  repairkit check src --model model";

/// How a command ended.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    /// It ran, and the answer is no.
    Negative = 1,
    Error = 2,
    Interrupted = 130,
}

impl Status {
    fn of(is_success: bool) -> Self {
        if is_success {
            Self::Success
        } else {
            Self::Negative
        }
    }
}

/// Runs one command. The first argument is the program's name, as in [`std::env::args_os`].
///
/// Results go to standard output, and progress and errors to standard error. Under `--format json`, an
/// error is also in the result. Commands that must tidy up after Ctrl-C install the process's handler for it.
pub fn run(toolkit: &Toolkit, arguments: impl IntoIterator<Item: Into<OsString>>) -> ExitCode {
    let words: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let report = |error: Error| {
        note(format!("error: {error}"));
        error.to_string()
    };
    let ended = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments.run(toolkit).map_err(report),
        Err(usage) => {
            let _ = usage.print();
            let message = usage.to_string();
            match usage.use_stderr() {
                true => Err(message.trim_start_matches("error: ").trim_end().into()),
                false => Ok(Status::Success),
            }
        }
    };
    let error = ended.as_ref().err().filter(|_| asks_for_json(&words));
    let printed = finish_json(error.map(String::as_str)).map_err(report);
    ExitCode::from(printed.and(ended).unwrap_or(Status::Error) as u8)
}

/// Clap stops at the first word that it refuses, which may come before `--format`.
fn asks_for_json(words: &[OsString]) -> bool {
    let flags = words.split(|word| word == "--").next().unwrap_or_default();
    let is_in_two =
        |pair: &[OsString]| pair[0] == "--format" && pair[1].eq_ignore_ascii_case("json");
    let is_in_one = |flag: &OsString| flag.eq_ignore_ascii_case("--format=json");
    flags.windows(2).any(is_in_two) || flags.iter().any(is_in_one)
}

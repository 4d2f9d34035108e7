use std::io::{self, Write};

use clap::Args;

use crate::cli::output::{Format, comment, visible};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{LocateOptions, Located, Place};

/// Failing tests that are named in text. JSON names them all.
const TESTS_SHOWN: usize = 10;

/// Rank the lines that may hold the bug behind a failing test
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit locate
  repairkit locate --test 'npx jest cart'
  repairkit locate --lcov coverage/lcov.info --junit report.xml

The output is a list for `fix --locations`.
The exit status is 0 with a line, 1 with none, and 2 for an error, such as tests that pass.")]
pub struct Locate {
    #[command(flatten)]
    options: LocateOptions,
}

impl Locate {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let located = toolkit.locate(&self.options, &terminal::cancellable_monitor())?;
        format.print(&located, |out| {
            write_tests(out, &located)?;
            write_lines(out, &located, "")
        })?;
        Ok(Status::of(!located.locations.is_empty()))
    }
}

pub fn write_tests(out: &mut dyn Write, located: &Located) -> io::Result<()> {
    for name in located.failing_tests.iter().take(TESTS_SHOWN) {
        comment(out, format!("fails: {name}"))?;
    }
    if let Some(more @ 1..) = located.failing_tests.len().checked_sub(TESTS_SHOWN) {
        comment(out, format!("and {more} more"))?;
    }
    comment(out, format!("lines are ranked by {}", located.method))
}

pub fn write_lines(out: &mut dyn Write, located: &Located, prefix: &str) -> io::Result<()> {
    for Place {
        path,
        line,
        score,
        reasons,
    } in &located.locations
    {
        let text = format!("{prefix}{path}:{line}  {score:.3}  {}", reasons.join("; "));
        writeln!(out, "{}", visible(text))?;
    }
    Ok(())
}

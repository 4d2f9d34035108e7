use std::io::{self, Read, Write};

use clap::Args;
use repairkit_patch::Status as Verdict;

use crate::cli::output::{Blocking, Format, visible};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{Verified, VerifyOptions};

/// How many lines of the first failure are shown in text. JSON has them all.
const LINES_SHOWN: usize = 20;

/// Try a diff of any origin in a copy of the project, and say what speaks against it
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit verify --patch fix.diff
  git diff HEAD their-branch | repairkit verify --patch - --test 'npm test'

The exit status is 0 if the patch passes without doubts, 1 if not, and 2 for an error, such as a diff that does not fit.")]
pub struct Verify {
    #[command(flatten)]
    options: VerifyOptions,
}

impl Verify {
    pub fn run(mut self, toolkit: &Toolkit, format: Format) -> Result {
        if let Some(name) = self.options.patch.take_if(|path| path.as_os_str() == "-") {
            let mut bytes = Vec::new();
            Blocking(io::stdin()).read_to_end(&mut bytes)?;
            self.options.diff = Some(toolkit.decode_diff(&name, &bytes)?);
        }
        let verified = toolkit.verify(&self.options, &terminal::cancellable_monitor())?;
        format.print(&verified, |out| write(out, &verified))?;
        Ok(Status::of(verified.is_recommended()))
    }
}

fn write(out: &mut dyn Write, verified: &Verified) -> io::Result<()> {
    let failing = verified.failures.iter().map(|failure| &failure.test);
    let unmended: Vec<_> = failing
        .filter(|name| !verified.broken.contains(name))
        .cloned()
        .collect();
    for (label, lines) in [
        ("mends", &verified.mended),
        ("breaks", &verified.broken),
        ("still fails", &unmended),
        ("doubt", &verified.doubts),
    ] {
        (lines.iter()).try_for_each(|line| writeln!(out, "{label}: {}", visible(line)))?;
    }
    let cause =
        (verified.failures.first().map(|failure| &failure.message)).or(verified.output.as_ref());
    for line in cause
        .into_iter()
        .flat_map(|text| text.lines())
        .take(LINES_SHOWN)
    {
        writeln!(out, "    {}", visible(line))?;
    }
    let verdict = match verified.status {
        _ if verified.is_recommended() => "passes without doubts. That does not prove it right",
        Verdict::Plausible => "passes, but is doubtful",
        Verdict::Uncompilable => "does not build",
        Verdict::TimedOut => "runs out of time",
        _ => "fails the tests",
    };
    writeln!(out, "The patch {verdict}.")
}

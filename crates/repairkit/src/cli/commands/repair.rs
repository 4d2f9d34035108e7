use std::io::{self, Write};

use clap::Args;
use repairkit_search::Ending;

use super::{fix, locate};
use crate::cli::output::{Format, comment};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{Offer, Passing, RepairOptions, Repaired};

/// Find a patch that makes failing tests pass, without being told the line
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit repair
  repairkit repair --test 'npx jest cart'
  repairkit repair --build 'javac -d out *.java' --test 'java -ea -cp out CartTest' --apply

All commands run in scratch copies, and can change nothing else. Ctrl-C prints what has been found.
The exit status is 0 with a recommended patch, 1 with none or only doubtful ones, and 2 for an error, such as tests that pass.")]
pub struct Repair {
    #[command(flatten)]
    options: RepairOptions,
    /// Write the best recommended patch to its file
    #[arg(long)]
    apply: bool,
}

impl Repair {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let monitor = terminal::cancellable_monitor();
        let mut repaired = toolkit.repair(&self.options, &monitor)?;
        // A patch that cannot be written is still shown.
        let applied = self.apply.then(|| repaired.apply(&monitor));
        format.print(&repaired, |out| write(out, &repaired))?;
        applied.transpose()?;
        Ok(match repaired.ending {
            Ending::Cancelled => Status::Interrupted,
            _ => Status::of(!repaired.patches.is_empty()),
        })
    }
}

/// `git apply` and `patch` pass over the lines that start with `#`.
fn write(out: &mut dyn Write, repaired: &Repaired) -> io::Result<()> {
    let Repaired {
        located,
        tried,
        patches,
        doubtful,
        ..
    } = repaired;
    locate::write_tests(out, located)?;
    let mended = match located.failing_tests.len() {
        1 => "the failing test".into(),
        count => format!("all {count} failing tests"),
    };
    for Passing { offer, reasons, .. } in patches {
        let Offer {
            rank, path, line, ..
        } = offer;
        comment(
            out,
            format!("{rank}. {path}:{line} mends {mended}, and the full commands passed twice"),
        )?;
        comment(out, format!("   suspected: {}", reasons.join("; ")))?;
        out.write_all(&offer.patch.diff_bytes())?;
    }
    (doubtful.iter()).try_for_each(|passing| fix::write_doubtful(out, &passing.offer))?;
    if !patches.is_empty() {
        return comment(
            out,
            format!(
                "{tried} tried. Passing tests do not prove a patch right: read it before you keep it."
            ),
        );
    }
    let verdict = if doubtful.is_empty() {
        "passed"
    } else {
        "passed without doubts"
    };
    let why = match repaired.ending {
        Ending::OutOfTime => " within the budget",
        Ending::Cancelled => " before the search was stopped",
        Ending::Flaky => ", and none can until the tests fail steadily",
        _ => "",
    };
    comment(
        out,
        format!("none of {tried} patches {verdict}{why}. The most suspicious lines:"),
    )?;
    locate::write_lines(out, located, "#   ")
}

use std::io::{self, Write};

use clap::Args;
use repairkit_patch::{Patch, Status as Verdict};

use crate::cli::output::{Format, comment};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{FixOptions, Fixed, Hint, Offer};

/// Print patches for a file, as unified diffs
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit fix app.js
  repairkit fix app.js --line 12 --test 'npm test' --apply

Without --model, the bundled model of the file's language is used.
The exit status is 0 with a patch, 1 with none or with none that is recommended, and 2 for an error.")]
#[command(mut_arg("fail_on", |flag| flag.requires("test")), mut_arg("timeout", |flag| flag.requires("commands")))]
pub struct Fix {
    #[command(flatten)]
    options: FixOptions,
    /// Write the best patch to the file; without a line or a command, write all that are shown
    #[arg(long)]
    apply: bool,
}

impl Fix {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let monitor = terminal::cancellable_monitor();
        let mut fixed = toolkit.fix(&self.options, &monitor)?;
        // A patch that cannot be written is still shown.
        let applied = self.apply.then(|| fixed.apply(&monitor));
        let as_one_diff = self.options.is_scan() && fixed.unpatched.is_none();
        format.print(&fixed, |out| write(out, &fixed, as_one_diff))?;
        applied.transpose()?;
        Ok(Status::of(fixed.chosen.is_some()))
    }
}

/// `git apply` and `patch` pass over the lines that start with `#`.
fn write(out: &mut dyn Write, fixed: &Fixed, as_one_diff: bool) -> io::Result<()> {
    let has_tests = fixed
        .unpatched
        .is_some_and(|unpatched| unpatched.test.is_some());
    let is_shown = |offer: &&Offer| fixed.leading.is_none_or(|rank| rank == offer.rank);
    for offer in fixed.patches.iter().filter(is_shown) {
        let Offer {
            rank, path, line, ..
        } = offer;
        let merit = match offer.confidence {
            Some(confidence) => format!("confidence {confidence:.2}"),
            None => format!("score {:.2}", offer.score),
        };
        let verdict = match offer.status {
            Some(Verdict::Compilable) if has_tests => "tests fail".into(),
            status => status.map_or("untested".into(), |status| status.to_string()),
        };
        comment(out, format!("{rank}. {path}:{line}, {merit}, {verdict}"))?;
        if !as_one_diff {
            out.write_all(&offer.patch.diff_bytes())?;
        }
    }
    (fixed.doubtful.iter()).try_for_each(|offer| write_doubtful(out, offer))?;
    for Hint {
        path,
        line,
        score,
        hint,
    } in &fixed.hints
    {
        comment(
            out,
            format!("{path}:{line}, score {score:.2}, hint, not a patch: {hint}"),
        )?;
    }
    let together = fixed.chosen.as_ref().filter(|_| as_one_diff);
    out.write_all(&together.map(Patch::diff_bytes).unwrap_or_default())
}

/// All in comments, so that `git apply` never takes it.
pub fn write_doubtful(out: &mut dyn Write, offer: &Offer) -> io::Result<()> {
    comment(
        out,
        format!(
            "doubtful: {}:{} passes the tests, but",
            offer.path, offer.line
        ),
    )?;
    let changes = (offer.diff.lines().skip(2)).filter(|line| line.starts_with(['-', '+']));
    let mut lines = offer.doubts.iter().map(String::as_str).chain(changes);
    lines.try_for_each(|line| comment(out, format!("   {line}")))
}

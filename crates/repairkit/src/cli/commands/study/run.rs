use std::io::{self, Write};

use clap::Args;
use repairkit_study::Results;

use crate::cli::output::{Format, percent, row, table, visible};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::{RunOptions, Studied};

const EXAMPLE: &str = "Example:
  repairkit study run quickstart --out runs/quickstart
  repairkit study run strict --corpus corpus --steps 1000 --out runs/strict";

/// Train and score a study's rows; a second run does what is missing or may have changed
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Run {
    #[command(flatten)]
    options: RunOptions,
}

impl Run {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let studied = toolkit.run_study(&self.options, &terminal::monitor())?;
        format.print(&studied, |out| write(out, &studied))?;
        studied.check()?;
        Ok(Status::Success)
    }
}

fn write(out: &mut dyn Write, studied: &Studied) -> io::Result<()> {
    let done = (studied.rows.iter()).filter_map(|row| Some((&row.id, row.status.results()?)));
    let has_lines = (done.clone()).any(|(_, results)| results.test.width.is_some());
    let mut lines = Vec::from_iter(done.map(|(id, results)| line(id, results, has_lines)));
    if !lines.is_empty() {
        let last = match has_lines {
            true => row!["plain beam", "width"],
            false => row!["AUC", "repair at 1%"],
        };
        let first = row!["row", "source", "target", "top 1", "in beam"];
        lines.insert(0, [first, last].concat());
    }
    table(out, 3, &lines)?;
    let (done, all) = (studied.run.finished().count(), studied.run.rows.len());
    let folder = visible(&studied.out);
    writeln!(out, "{done} of {all} rows are done in {folder}")
}

/// Test scores, as means over the bug's variants.
fn line(id: &str, results: &Results, has_lines: bool) -> Vec<String> {
    let test = &results.test;
    let share = |share: Option<f64>| share.map_or("-".into(), percent);
    let mut line = row![id, results.source, results.target];
    line.extend(["top_1", "in_beam"].map(|score| share(test.mean(score))));
    if has_lines {
        line.push(share(test.mean_unfiltered("in_beam")));
        line.push(test.width.map_or("-".into(), |width| width.to_string()));
    } else {
        line.push((test.mean("auc")).map_or("-".into(), |auc| format!("{auc:.3}")));
        line.push(share(test.mean("repair_at_1_percent")));
    }
    line
}

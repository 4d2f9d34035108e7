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
    writeln!(
        out,
        "{done} of {all} rows are done in {}",
        visible(&studied.out)
    )
}

/// Test scores, as means over the bug's variants.
fn line(id: &str, results: &Results, has_lines: bool) -> Vec<String> {
    let test = &results.test;
    let share = |share: Option<f64>| share.map_or("-".into(), percent);
    let last = match has_lines {
        true => row![
            share(test.mean_unfiltered("in_beam")),
            test.width.map_or("-".into(), |width| width.to_string())
        ],
        false => row![
            test.mean("auc")
                .map_or("-".into(), |auc| format!("{auc:.3}")),
            share(test.mean("repair_at_1_percent"))
        ],
    };
    let first = row![
        id,
        results.source,
        results.target,
        share(test.mean("top_1")),
        share(test.mean("in_beam"))
    ];
    [first, last].concat()
}

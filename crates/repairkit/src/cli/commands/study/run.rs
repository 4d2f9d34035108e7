use std::path::PathBuf;

use clap::Args;
use repairkit_seq2seq::{Device, DeviceChoice};
use repairkit_study::{Error, Event, Results, RunRow, Status as RowStatus};
use serde_json::{Value, json};

use super::options::StudyOptions;
use crate::cli::meter::Meter;
use crate::cli::output::{Format, note, percent, row, table, visible};
use crate::cli::{Result, Status, Toolkit};
use crate::workflow::device::{DeviceParser, on_device};

const EXAMPLE: &str = "Example:
  repairkit study run quickstart --out runs/quickstart
  repairkit study run strict --corpus corpus --steps 1000 --out runs/strict";

/// Train and score a study's rows; a second run does what is missing or may have changed
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Run {
    #[command(flatten)]
    study: StudyOptions,
    /// The run folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only this row
    #[arg(long, value_name = "[BUG/]NAME[/SEED]")]
    row: Vec<String>,
    /// Only make the data sets
    #[arg(long, conflicts_with = "row")]
    prepare: bool,
    /// Where models run
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
}

impl Run {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(
            self.device,
            &crate::cli::meter::Terminal::new().monitor(),
            |device| self.run_on(device, toolkit, format),
        )
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let study = self.study.study(toolkit)?;
        let mut runner = super::runner(toolkit, device.clone());
        runner.assumes_unchanged = self.study.reuse.assume_unchanged;
        note(format!("device: {}", runner.device));
        let (mut meter, mut reused) = (None, 0);
        let report = |event: Event| {
            reused += usize::from(matches!(event, Event::Reused(_)));
            show(event, &mut meter);
        };
        let is_whole = self.row.is_empty() && !self.prepare;
        let run = match is_whole {
            true => runner.run(&study, &self.out, report)?,
            false => runner.run_rows(&study, &self.out, &self.row, report)?,
        };
        let is_asked = |it: &&RunRow| is_whole || self.row.iter().any(|name| it.row.is_named(name));
        let rows: Vec<_> = run.rows.iter().filter(is_asked).collect();
        let failed = rows.iter().filter(|it| it.status.results().is_none());
        let (failed, out) = (failed.count(), self.out.display());
        let json = json!({
            "out": out.to_string(),
            "reused": reused,
            "failed": failed,
            "rows": rows.iter().map(|row| summary(row)).collect::<Vec<_>>(),
        });
        format.print(&json, |text| {
            let done = rows
                .iter()
                .filter_map(|it| Some((it, it.status.results()?)));
            let has_lines = done
                .clone()
                .any(|(_, results)| results.test.width.is_some());
            let lines = done.map(|(row, results)| line(row, results, has_lines));
            let mut lines: Vec<_> = lines.collect();
            if !lines.is_empty() {
                let last = match has_lines {
                    true => row!["plain beam", "width"],
                    false => row!["AUC", "repair at 1%"],
                };
                let first = row!["row", "source", "target", "top 1", "in beam"];
                lines.insert(0, [first, last].concat());
            }
            table(text, 3, &lines)?;
            let (done, all) = (run.finished().count(), run.rows.len());
            writeln!(text, "{done} of {all} rows are done in {}", visible(&out))
        })?;
        let cause = rows.iter().find_map(|it| match &it.status {
            RowStatus::Failed { error, .. } => Some(format!(", such as {}: {error}", it.row.id)),
            _ => None,
        });
        match failed {
            0 => Ok(Status::Success),
            _ => Err(Error::Study(format!(
                "{failed} of {} rows failed{}",
                rows.len(),
                cause.unwrap_or_default()
            ))
            .into()),
        }
    }
}

fn show(event: Event, meter: &mut Option<Meter>) {
    match event {
        Event::Fetching { package, .. } => note(format!("fetching {package}")),
        Event::Mutating { bug, protocol, .. } => note(format!("planting {bug} under {protocol}")),
        Event::Step(row, progress) => {
            let (step, steps) = (progress.step as u64, progress.steps as u64);
            let meter = meter.get_or_insert_with(|| Meter::new("training", steps));
            meter.show(step, steps, format!("{}  ", visible(&row.id)));
        }
        Event::Ended(RunRow { row, status, .. }) => {
            *meter = None;
            let id = visible(&row.id);
            match status {
                RowStatus::Done(it) => note(format!("{id} is done in {:.0} s", it.seconds)),
                RowStatus::Failed { error, .. } => note(format!("{id} failed: {error}")),
                _ => {}
            }
        }
        _ => {}
    }
}

/// Test scores, as means over the bug's variants.
fn line(row: &RunRow, results: &Results, has_lines: bool) -> Vec<String> {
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
        row.row.id,
        results.source,
        results.target,
        share(test.mean("top_1")),
        share(test.mean("in_beam"))
    ];
    [first, last].concat()
}

fn summary(row: &RunRow) -> Value {
    let mut summary = json!(row.status);
    summary["id"] = json!(row.row.id);
    summary["folder"] = json!(row.folder.to_string_lossy());
    summary
}

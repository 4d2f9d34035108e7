use std::iter::zip;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::FormattedDuration;
use repairkit_seq2seq::{Device, DeviceChoice};
use serde_json::json;

use crate::cli::output::{Format, row, table};
use crate::cli::{Result, Status, Toolkit, terminal};
use crate::workflow::StudyOptions;
use crate::workflow::device::{DeviceParser, on_device};

/// List a study's rows, with an estimate of their time on this machine
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit study plan strict --preset reptory")]
pub struct Plan {
    #[command(flatten)]
    study: StudyOptions,
    /// Accepted so that a `study run` line can be planned as it is; nothing is written
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Where models would run
    #[arg(long, default_value = "auto", value_parser = DeviceParser)]
    device: DeviceChoice,
}

impl Plan {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(Some(self.device), &terminal::monitor(), |device| {
            self.run_on(device, toolkit, format)
        })
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let study = self.study.open(toolkit)?;
        let runner = toolkit.runner(device.clone());
        let (rows, seconds) = (runner.plan(&study)?, runner.estimate(&study)?);
        let (total, device) = (seconds.iter().sum::<f64>(), runner.device.to_string());
        let listed = zip(&rows, &seconds).map(|(row, seconds)| {
            let mut listed = json!(row);
            listed["seconds"] = json!(seconds);
            listed
        });
        let listed: Vec<_> = listed.collect();
        let json =
            json!({ "study": study.name, "device": device, "seconds": total, "rows": listed });
        let time =
            |seconds| FormattedDuration(Duration::try_from_secs_f64(seconds).unwrap_or_default());
        format.print(&json, |out| {
            let heads = [
                "row",
                "protocol",
                "source",
                "target",
                "embedding",
                "stage",
                "steps",
                "time",
            ];
            let mut lines = vec![heads.map(String::from).to_vec()];
            lines.extend(zip(&rows, &seconds).map(|(planned, &seconds)| {
                let embedding = planned.embedding.map_or("none", |method| method.name());
                let (steps, time) = (planned.settings.training.steps, time(seconds));
                row![
                    planned.id,
                    planned.protocol,
                    planned.source,
                    planned.target,
                    embedding,
                    planned.stage,
                    steps,
                    time
                ]
            }));
            table(out, 5, &lines)?;
            let (count, time) = (rows.len(), time(total));
            writeln!(out, "{count} rows, roughly {time} on {device}")
        })?;
        Ok(Status::Success)
    }
}

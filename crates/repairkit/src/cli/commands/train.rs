use std::sync::{Arc, Once};

use clap::Args;
use repairkit_seq2seq::Ending;

use crate::cli::output::{Format, row, table};
use crate::cli::{Result, Status, Toolkit, interrupt, terminal};
use crate::workflow::train::TRAINING;
use crate::workflow::{Event, Monitor, TrainOptions, Trained};

/// Train a model; Ctrl-C saves a checkpoint, and the same command goes on from it
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit train data --repr TF1 --steps 2000 --set batch_size=32 --out model"
)]
pub struct Train {
    #[command(flatten)]
    options: TrainOptions,
}

impl Train {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let trained = toolkit.train(&self.options, &monitor())?;
        format.print(&trained, |out| table(out, 2, &rows(&trained)))?;
        Ok(match trained.ending {
            Ending::Interrupted => Status::Interrupted,
            _ => Status::Success,
        })
    }
}

/// Before the first step there is nothing to save, so until then Ctrl-C ends the process.
fn monitor() -> Monitor {
    let (terminal, first_step, flag) = (terminal::monitor(), Once::new(), Arc::default());
    let watched = Arc::clone(&flag);
    let monitor = Monitor::new(move |event| {
        if let Event::Progress { what: TRAINING, .. } = event {
            first_step.call_once(|| interrupt::watch(&watched));
        }
        terminal.tell(event);
    });
    monitor.cancelled_by(flag)
}

fn rows(trained: &Trained) -> Vec<Vec<String>> {
    let left_out = trained.left_out.too_long + trained.left_out.inexpressible;
    let seconds = format!("{:.4}", trained.seconds_per_step);
    let mut rows = vec![
        row!["training pairs", trained.pairs],
        row!["pairs left out", left_out],
        row!["steps", trained.steps],
        row!["seconds per step", seconds],
        row!["loss", format!("{:.4}", trained.loss)],
    ];
    let mut validations = trained.validations.iter();
    if let Some(best) =
        validations.find(|validation| Some(validation.loss) == trained.validation_loss)
    {
        let loss = format!("{:.4} at step {}", best.loss, best.step);
        rows.push(row!["validation loss", loss]);
    }
    if let Some(fit) = &trained.calibration {
        rows.push(row!["threshold", format!("{:.3}", fit.threshold)]);
        let warnings = format!("{} of {} unchanged sites", fit.warnings, fit.sites);
        rows.push(row!["warnings", warnings]);
        for (bug, share) in &fit.repaired {
            rows.push(row![bug, format!("{:.1}% found and fixed", 100.0 * share)]);
        }
    }
    rows
}

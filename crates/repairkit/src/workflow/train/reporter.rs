//! Tells a monitor how training goes, and turns a cancellation into a checkpoint.

use std::ops::ControlFlow;

use repairkit_repair::Event;

use crate::workflow::Monitor;

/// The part of the work from whose first report on there is something to save.
pub const TRAINING: &str = "training";

pub fn reporter(samples: u64, monitor: &Monitor) -> impl FnMut(Event) -> ControlFlow<()> {
    let mut count_sample = monitor.counter("reading", samples);
    move |event| {
        match event {
            Event::Read => count_sample(),
            Event::Vectors => monitor.note("filling the embedding tables"),
            Event::Started {
                pairs,
                parameters,
                progress,
                ..
            } => {
                if let step @ 1.. = progress.step {
                    monitor.note(format!("going on from the checkpoint at step {step}"));
                }
                monitor.note(format!("training {parameters} weights on {pairs} pairs"));
                if let count @ 1.. = progress.cut_sources {
                    monitor.note(format!(
                        "{count} sources are cut short; --set max_source_tokens=N lets the model read more"
                    ));
                }
            }
            Event::Step(progress) => {
                let (step, loss) = (progress.step, format!("loss {:.4}  ", progress.loss));
                monitor.progress(TRAINING, step as u64, progress.steps as u64, &loss);
                if let Some(last) = progress.validations.last().filter(|last| last.step == step) {
                    let validation = format!("validation loss {:.4}", last.loss);
                    monitor.note(format!("step {step}  {loss}{validation}"));
                }
            }
            Event::Calibrating => monitor.note("fitting the threshold on the validation split"),
            _ => {}
        }
        match monitor.is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

//! Shows how training goes, and turns Ctrl-C into a checkpoint.

use std::ops::ControlFlow;

use repairkit_repair::Event;

use crate::cli::interrupt::Watch;
use crate::cli::meter::Meter;

pub struct Reporter {
    meter: Meter,
    /// Before the first step there is nothing to save, so Ctrl-C is left to end the process.
    watch: Option<Watch>,
}

impl Reporter {
    pub fn new(samples: u64) -> Self {
        Self {
            meter: Meter::new("reading", samples),
            watch: None,
        }
    }

    pub fn report(&mut self, event: Event) -> ControlFlow<()> {
        match event {
            Event::Read => self.meter.tick(),
            Event::Vectors => self.meter.note("filling the embedding tables"),
            Event::Started {
                pairs,
                parameters,
                progress,
                ..
            } => {
                self.watch = Some(Watch::start());
                self.meter = Meter::new("training", progress.steps as u64);
                if progress.step > 0 {
                    self.meter.note(format!(
                        "going on from the checkpoint at step {}",
                        progress.step
                    ));
                }
                self.meter
                    .note(format!("training {parameters} weights on {pairs} pairs"));
                if progress.cut_sources > 0 {
                    self.meter.note(format!(
                        "{} sources are cut short; --set max_source_tokens=N lets the model read more",
                        progress.cut_sources
                    ));
                }
            }
            Event::Step(progress) => {
                let (step, loss) = (progress.step, format!("loss {:.4}  ", progress.loss));
                if let Some(last) = progress.validations.last().filter(|last| last.step == step) {
                    self.meter.note(format!(
                        "step {step}  {loss}validation loss {:.4}",
                        last.loss
                    ));
                }
                self.meter.show(step as u64, progress.steps as u64, loss);
            }
            Event::Calibrating => self
                .meter
                .note("fitting the threshold on the validation split"),
            _ => {}
        }
        match &self.watch {
            Some(watch) if watch.is_interrupted() => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}

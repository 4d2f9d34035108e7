//! A system that is not one of our models: a file of predictions, or an outside proposer.

use std::cell::Cell;
use std::path::Path;

use rayon::prelude::*;
use repairkit_core::{FrontEnd, Sample};
use repairkit_corpus::{Dataset, ReadOptions, Split};
use repairkit_propose::SharedProposer;
use repairkit_repair::{Named, Repairer};
use repairkit_score::{Error, Prediction, Predictions, Samples, Task};
use repairkit_seq2seq::Device;
use serde::Serialize;

use super::Eval;
use crate::cli::meter::Meter;
use crate::cli::output::note;
use crate::cli::{Result, Toolkit, at};

pub enum System<'a> {
    Model(Box<Repairer>),
    Other(Other<'a>),
}

pub enum Other<'a> {
    File(Recorded<'a>),
    Outside(Asked),
}

/// After this many failures in a row, a proposer is asked no more.
const FAILURES: usize = 5;

/// A proposer whose answers are slow to get, so that a failure must not cost those before it.
pub struct Asked {
    proposer: SharedProposer,
    has_answered: Cell<bool>,
    failures_in_a_row: Cell<usize>,
    missing: Cell<usize>,
}

/// A file of predictions, with counts of the samples that it had and lacked.
pub struct Recorded<'a> {
    path: &'a Path,
    predictions: Predictions,
    found: Cell<usize>,
    missing: Cell<usize>,
    undecodable: Cell<usize>,
}

/// What of another system's answers could not be scored.
#[derive(Default, Serialize)]
pub struct Unscored {
    /// Samples that have no prediction.
    pub missing: usize,
    /// Candidates that are not tokens of their representation.
    pub undecodable: usize,
}

impl Eval {
    pub(super) fn system(&self, toolkit: &Toolkit, device: &Device) -> Result<System<'_>> {
        if self.model.model.is_none() {
            return Ok(System::Other(Other::File(self.recorded()?)));
        }
        let mut options = self.model.clone();
        options.seed = self.seed;
        Ok(
            match options.open(
                toolkit,
                "",
                device,
                &crate::cli::meter::Terminal::new().monitor(),
            )? {
                Named::Repairer(repairer) => {
                    note(format!("device: {device}"));
                    System::Model(repairer)
                }
                Named::Outside(proposer) => System::Other(Other::Outside(Asked {
                    proposer,
                    has_answered: Cell::new(false),
                    failures_in_a_row: Cell::new(0),
                    missing: Cell::new(0),
                })),
            },
        )
    }

    pub(super) fn recorded(&self) -> Result<Recorded<'_>> {
        let path = self
            .predictions
            .as_ref()
            .ok_or("name --model or --predictions")?;
        let mut predictions = Predictions::read(path)?;
        self.repr
            .iter()
            .try_for_each(|name| predictions.declare(name))?;
        Ok(Recorded {
            path,
            predictions,
            found: Cell::new(0),
            undecodable: Cell::new(0),
            missing: Cell::new(0),
        })
    }
}

impl Other<'_> {
    /// Its task, and whether that names the representation of its candidates. Tokens are taken to be
    /// of `assumed` unless theirs is known.
    pub fn task(
        &self,
        toolkit: &Toolkit,
        data: &Dataset,
        bug: Option<&str>,
        assumed: Option<&str>,
    ) -> Result<(Task, bool)> {
        let pair = match self {
            Self::File(file) if !file.predictions.are_text() => {
                let unnamed = || {
                    at(file.path)(
                        "names no representation; give that of its candidates with --repr",
                    )
                };
                let name = file
                    .predictions
                    .representation()
                    .or(assumed)
                    .ok_or_else(unnamed)?;
                Some(toolkit.pair([name; 2], data, bug)?)
            }
            _ => None,
        };
        let training = Samples::new(
            data,
            Split::Train,
            &ReadOptions::default(),
            &toolkit.front_ends,
        )?;
        let task = Task::for_other_system(pair.as_ref(), &data.manifest().site_kinds, &training)?;
        Ok((task, pair.is_some()))
    }

    /// A proposer is asked for `top` candidates.
    pub fn predict(
        &self,
        batch: &[Sample],
        task: &Task,
        front_end: &dyn FrontEnd,
        top: usize,
    ) -> std::result::Result<Vec<Prediction>, Error> {
        let proposer = match self {
            Self::File(file) => return Ok(file.answers(batch, task, front_end)),
            Self::Outside(proposer) => proposer,
        };
        let total = batch.len() as u64;
        let mut meter = Meter::new("asking", total);
        let ask = |(done, sample)| {
            meter.show(done, total, "");
            proposer.answer(sample, front_end, top)
        };
        (0..).zip(batch).map(ask).collect()
    }

    pub fn unscored(&self, split: Split) -> Result<Unscored> {
        match self {
            Self::File(file) => file.unscored(split),
            Self::Outside(proposer) => Ok(Unscored {
                missing: proposer.missing.get(),
                undecodable: 0,
            }),
        }
    }
}

impl Asked {
    /// A failure counts as a miss, unless nothing has been answered yet.
    fn answer(
        &self,
        sample: &Sample,
        front_end: &dyn FrontEnd,
        top: usize,
    ) -> std::result::Result<Prediction, Error> {
        let failures = self.failures_in_a_row.get();
        if failures < FAILURES {
            match Prediction::from_proposer(&self.proposer, sample, front_end, top) {
                Ok(answer) => {
                    self.has_answered.set(true);
                    self.failures_in_a_row.set(0);
                    return Ok(answer);
                }
                Err(error) if self.has_answered.get() => note(error),
                Err(error) => return Err(error),
            }
            self.failures_in_a_row.set(failures + 1);
            if failures + 1 == FAILURES {
                note(format!(
                    "{FAILURES} samples failed in a row, so the rest are not asked for"
                ));
            }
        }
        self.missing.update(|count| count + 1);
        Ok(Prediction::new(&sample.id, Vec::new()))
    }
}

impl Recorded<'_> {
    /// A sample without a prediction gets no candidates, and so counts as a miss.
    pub fn answer(&self, id: &str) -> Prediction {
        let answer = self.predictions.get(id).cloned();
        let count = if answer.is_some() {
            &self.found
        } else {
            &self.missing
        };
        count.update(|count| count + 1);
        answer.unwrap_or_else(|| Prediction::new(id, Vec::new()))
    }

    fn answers(&self, batch: &[Sample], task: &Task, front_end: &dyn FrontEnd) -> Vec<Prediction> {
        let answers: Vec<_> = batch.iter().map(|it| self.answer(&it.id)).collect();
        let read = |(sample, answer): (&Sample, Prediction)| {
            let lexed = answer.lexed(&sample.buggy, task.codecs(), front_end);
            (lexed.undecodable(sample, task.codecs()), lexed)
        };
        let (counts, answers): (Vec<_>, _) = (batch, answers).into_par_iter().map(read).unzip();
        self.undecodable
            .update(|count| count + counts.iter().sum::<usize>());
        answers
    }

    pub fn unscored(&self, split: Split) -> Result<Unscored> {
        if let count @ 1.. = self.undecodable.get() {
            note(undecodable(
                count,
                self.predictions.representation().unwrap_or("LINE"),
            ));
        }
        match self.found.get() {
            0 => Err(at(self.path)(format!(
                "none of its ids is that of a sample of the {split} split"
            ))),
            _ => Ok(Unscored {
                missing: self.missing.get(),
                undecodable: self.undecodable.get(),
            }),
        }
    }
}

pub fn undecodable(count: usize, representation: &str) -> String {
    format!(
        "{count} candidates do not decode as {representation}; give source text as {{\"text\": \"the whole line\"}}"
    )
}

//! Opening the system that is scored: one of our models, an outside proposer, or a file of predictions.

use std::cell::Cell;
use std::path::Path;

use repairkit_codec::Pair;
use repairkit_core::Sample;
use repairkit_propose::{self as propose, Candidate, Proposer, Request};
use repairkit_repair::Named;
use repairkit_score::{Prediction, Predictions, Task, Verdict};
use repairkit_study::{System, Unscored};

use super::Evaluator;
use super::log::{Log, Source};
use crate::workflow::{Error, Monitor, Result};

/// After this many failures in a row, a proposer is asked no more.
const FAILURES: usize = 5;

/// A proposer whose answers are slow to get, so that a failure must not cost those before it.
struct TolerantProposer<'a> {
    proposer: &'a dyn Proposer,
    monitor: &'a Monitor,
    samples: usize,
    answered: Cell<usize>,
    missing: Cell<usize>,
    failures_in_a_row: Cell<usize>,
}

pub struct PredictionFile<'a> {
    path: &'a Path,
    predictions: Predictions,
}

impl Evaluator<'_> {
    /// Opens the system for `evaluate`, which shows each judged sample to its second argument.
    pub(super) fn judge<T>(
        &self,
        has_lines: bool,
        log: &mut Log,
        evaluate: impl FnOnce(
            System,
            &mut dyn FnMut(&Sample, &Prediction, &Verdict),
        ) -> Result<(T, Unscored)>,
    ) -> Result<(T, Unscored)> {
        let mut judged = 0;
        let run = |system: System, has_tokens: bool| {
            evaluate(system, &mut |sample, prediction, verdict| {
                judged += 1;
                let task = system.task();
                let source = Source {
                    sample,
                    task,
                    has_tokens,
                };
                log.add(prediction, verdict, Some(source));
            })
        };
        if self.options.model.model.is_none() {
            let file = self.recorded()?;
            let pair = self.pair_of(&file, has_lines)?;
            // Candidates for lines are cut after the filter.
            let lookup = |id: &str| file.get(id, self.options.beam.filter(|_| !has_lines));
            let task = self.task(pair.as_ref())?;
            let (evaluation, unscored) = run(System::Recorded(&task, &lookup), pair.is_some())?;
            self.check_recorded(&file, unscored, judged)?;
            return Ok((evaluation, unscored));
        }
        let mut options = self.options.model.clone();
        options.seed = self.options.seed;
        match options.open(self.toolkit, "", self.device, self.monitor)? {
            Named::Repairer(repairer) => {
                self.monitor.note(format!("device: {}", self.device));
                run(System::Model(&repairer), true)
            }
            Named::Outside(proposer) => {
                let tolerant = TolerantProposer {
                    proposer: &proposer,
                    monitor: self.monitor,
                    samples: self.count() as usize,
                    answered: Cell::new(0),
                    missing: Cell::new(0),
                    failures_in_a_row: Cell::new(0),
                };
                let (evaluation, mut unscored) =
                    run(System::Outside(&self.task(None)?, &tolerant), false)?;
                unscored.missing = tolerant.missing.get();
                Ok((evaluation, unscored))
            }
        }
    }

    pub(super) fn recorded(&self) -> Result<PredictionFile<'_>> {
        let path = self.options.predictions.as_ref();
        let path = path.ok_or_else(|| Error::usage("name --model or --predictions"))?;
        let mut predictions = Predictions::read(path)?;
        (self.options.repr.iter()).try_for_each(|name| predictions.declare(name))?;
        Ok(PredictionFile { path, predictions })
    }

    pub(super) fn check_recorded(
        &self,
        file: &PredictionFile,
        unscored: Unscored,
        judged: usize,
    ) -> Result<()> {
        if let count @ 1.. = unscored.undecodable {
            let name = file.predictions.representation().unwrap_or("LINE");
            self.monitor.note(undecodable(count, name));
        }
        if unscored.missing == judged {
            let split = self.split;
            let refusal = format!("none of its ids is that of a sample of the {split} split");
            return Err(Error::refusal(file.path, refusal));
        }
        Ok(())
    }

    /// The representation of a file's candidates, unless they are source text.
    fn pair_of(&self, file: &PredictionFile, has_lines: bool) -> Result<Option<Pair>> {
        if file.predictions.are_text() {
            return Ok(None);
        }
        let refusal = "names no representation; give that of its candidates with --repr";
        let default = has_lines.then_some("LINE");
        let name = file.predictions.representation().or(default);
        let name = name.ok_or_else(|| Error::refusal(file.path, refusal))?;
        let mut selection = self.options.selection.clone();
        selection.bug.take_if(|_| has_lines);
        Ok(Some(self.toolkit.pair([name; 2], &self.data, &selection)?))
    }

    fn task(&self, pair: Option<&Pair>) -> Result<Task> {
        let kinds = &self.data.manifest().site_kinds;
        Ok(Task::for_other_system(pair, kinds, &self.training()?)?)
    }
}

impl Proposer for TolerantProposer<'_> {
    /// A failure counts as a miss, unless nothing has been answered yet.
    fn propose(&self, request: &Request) -> std::result::Result<Vec<Candidate>, propose::Error> {
        let (monitor, failures, id) = (self.monitor, &self.failures_in_a_row, &request.id);
        let asked = self.answered.get() + self.missing.get();
        monitor.advance("asking", asked, self.samples.max(asked), "");
        if failures.get() < FAILURES {
            let answer = self.proposer.propose(request);
            monitor.abandon_if_cancelled();
            match answer {
                Ok(candidates) => {
                    self.answered.update(|count| count + 1);
                    failures.set(0);
                    return Ok(candidates);
                }
                Err(error) if self.answered.get() == 0 => return Err(error),
                Err(error) => monitor.note(format!("the sample `{id}` got no answer: {error}")),
            }
            failures.update(|count| count + 1);
            if failures.get() == FAILURES {
                monitor.note(format!(
                    "{FAILURES} samples failed in a row, so the rest are not asked for"
                ));
            }
        }
        self.missing.update(|count| count + 1);
        Ok(Vec::new())
    }
}

impl PredictionFile<'_> {
    /// A sample's prediction, with at most `beam` candidates.
    pub fn get(&self, id: &str, beam: Option<usize>) -> Option<Prediction> {
        let mut prediction = self.predictions.get(id)?.clone();
        beam.into_iter().for_each(|beam| prediction.truncate(beam));
        Some(prediction)
    }
}

pub fn undecodable(count: usize, representation: &str) -> String {
    format!(
        "{count} candidates do not decode as {representation}; give source text as {{\"text\": \"the whole line\"}}"
    )
}

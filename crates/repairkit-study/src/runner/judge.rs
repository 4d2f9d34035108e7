//! Scoring a system on a study's samples, beside the baselines.

use std::collections::HashMap;
use std::iter::zip;

use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, Split};
use repairkit_repair::{Evaluation, NamesOnly, Prediction, ReportSettings, Samples, Task};

use super::Runner;
use super::data::{Draw, Set};
use crate::{Error, Run, SampleVerdict, Scored};

/// What answers a batch of samples.
pub(super) type System<'a> =
    &'a mut dyn FnMut(&[Sample]) -> Result<Vec<Prediction>, repairkit_repair::Error>;

impl Runner {
    /// Scores another system on the test samples that a run's rows of this bug and protocol had.
    /// Its candidates are in `representation`, and a sample without a prediction is a miss.
    pub(crate) fn judge(
        &self,
        run: &Run,
        bug: &str,
        protocol: Protocol,
        representation: &str,
        predictions: Vec<Prediction>,
    ) -> Result<(Scored, Vec<SampleVerdict>), Error> {
        let mut finished = run.finished().map(|(it, results)| (&it.row, results));
        let found =
            finished.find(|it| it.0.bug.eq_ignore_ascii_case(bug) && it.0.protocol == protocol);
        let (row, results) = found.ok_or_else(|| {
            let cause = format!("has no finished row of {bug} under `{protocol}`");
            Error::invalid(&run.folder, cause)
        })?;
        let folder = run.folder.join(&results.data.folder);
        let data = Dataset::open(&folder)?;
        let set = Set::new(data.clone(), row, None, &run.folder);
        if set.record.fingerprints != results.data.fingerprints {
            return Err(Error::invalid(&folder, "has changed since the rows ran"));
        }
        let draw = Draw::new(&set, run.study.samples, &self.front_ends)?;
        let pair = self.representations.pair(representation, representation)?;
        // The system learnt from an export, whose codecs are fitted on the whole split.
        let training = Samples::new(&data, Split::Train, &Default::default(), &self.front_ends)?;
        let task = Task::fit(&pair, &training)?;
        let by_id: HashMap<_, _> = predictions.iter().map(|it| (&it.id, it)).collect();
        let answer = |sample: &Sample| match by_id.get(&sample.id) {
            Some(&prediction) => prediction.clone(),
            None => Prediction::new(&sample.id, Vec::new()),
        };
        let system: System = &mut |batch| Ok(batch.iter().map(answer).collect());
        let (test, settings) = (draw.samples(Split::Test)?, ReportSettings::default());
        score(&task, &test, system, draw.names_only()?, &settings)
    }
}

pub(super) fn score(
    task: &Task,
    samples: &Samples,
    system: System,
    names_only: Option<&NamesOnly>,
    settings: &ReportSettings,
) -> Result<(Scored, Vec<SampleVerdict>), Error> {
    let (mut kinds, mut judged) = (Vec::new(), Vec::new());
    let system = |batch: &[Sample]| {
        kinds.extend(batch.iter().map(|it| (it.variant.clone(), it.is_correct)));
        system(batch)
    };
    let mut evaluation = Evaluation::of_sites(task, samples, system, |prediction, verdict| {
        judged.push((verdict.clone(), prediction.suspicion));
    })?;
    if let Some(baseline) = names_only {
        evaluation.add_names_only(baseline, samples)?;
    }
    let verdicts =
        zip(kinds, judged).map(|((variant, is_correct), (it, suspicion))| SampleVerdict {
            id: it.id,
            variant: variant.as_deref().map(Into::into),
            rank: it.rank,
            change_rank: it.change_rank,
            is_correct,
            suspicion,
        });
    Ok((evaluation.report(settings)?.into(), verdicts.collect()))
}

//! Scoring repairs of calls and binary expressions, and parallel text.

mod judge;
mod report;
mod scores;

use std::collections::BTreeMap;
use std::iter::zip;

use rayon::prelude::*;
use repairkit_core::{Protocol, Sample};
use repairkit_corpus::TextPair;
use repairkit_metrics::{MeanEditDistance, Metric, mcnemar};

use self::judge::{Judge, Judged, Outcome};
pub use self::report::{Comparison, Group, GroupReport, Report, ReportSettings};
pub use self::scores::Scores;
pub(crate) use self::scores::Scoring;
use crate::prediction::require_paired;
use crate::samples::BATCH_SAMPLES;
use crate::task::unfitted;
use crate::{Error, NamesOnly, Prediction, SOURCE_TEXT, SampleRanks, Samples, Task, Verdict};

/// A system's answers, judged. It keeps a few numbers for each sample.
#[derive(Debug, Default)]
pub struct Evaluation {
    judged: Vec<Judged>,
    /// The most candidates that any sample had.
    beam: usize,
    is_source_text: bool,
    /// Absent for parallel text.
    task: Option<Task>,
}

impl Evaluation {
    /// Judges a system by the task's protocol.
    ///
    /// `system` is given thousands of samples at a time, and returns a prediction for each, in the
    /// task's target representation or as source text. `each` is shown every sample with its prediction and verdict, in order.
    pub fn of_sites(
        task: &Task,
        samples: &Samples,
        mut system: impl FnMut(&[Sample]) -> Result<Vec<Prediction>, Error>,
        mut each: impl FnMut(&Sample, &Prediction, &Verdict),
    ) -> Result<Self, Error> {
        task.check(samples)?;
        let is_tree = task.codecs.target().is_tree;
        let plain_codecs = unfitted(if is_tree { "AST1" } else { "WT1" }, task.protocol())?;
        let mut evaluation = Self {
            task: Some(task.clone()),
            ..Self::default()
        };
        samples.batches(|batch| {
            let predictions = system(&batch)?;
            require_paired(batch.iter().map(|it| &it.id), &predictions)?;
            let judge = |(sample, prediction)| {
                Judge::new(task, sample)?.judge(prediction, samples.front_end, &plain_codecs)
            };
            let judged: Result<Vec<_>, _> = batch.par_iter().zip(&predictions).map(judge).collect();
            for (judged, (sample, prediction)) in zip(judged?, zip(&batch, &predictions)) {
                each(sample, prediction, &evaluation.keep(judged, prediction));
            }
            Ok(())
        })?;
        Ok(evaluation)
    }

    /// As [`of_sites`](Self::of_sites) for parallel text, which is compared token for token.
    pub fn of_text(
        pairs: &[TextPair],
        mut system: impl FnMut(&[TextPair]) -> Result<Vec<Prediction>, Error>,
        mut each: impl FnMut(&Prediction, &Verdict),
    ) -> Result<Self, Error> {
        let mut evaluation = Self::default();
        for batch in pairs.chunks(BATCH_SAMPLES) {
            let predictions = system(batch)?;
            require_paired(batch.iter().map(|it| &it.id), &predictions)?;
            for (pair, prediction) in zip(batch, &predictions) {
                let judged = Judged::of_text(&pair.source, &pair.target, prediction);
                each(prediction, &evaluation.keep(judged, prediction));
            }
        }
        Ok(evaluation)
    }

    /// Judges the names-only baseline too. `samples` are those that this evaluation was made on.
    pub fn add_names_only(&mut self, baseline: &NamesOnly, samples: &Samples) -> Result<(), Error> {
        let mut judged = self.judged.iter_mut();
        let judge = |sample: &Sample| (sample.id.clone(), Outcome::of_names(baseline, sample));
        samples.stream(judge, |(id, outcome)| {
            let judged = judged.next().filter(|sample| sample.id == id);
            judged.ok_or(Error::Unpaired)?.names_only = outcome;
            Ok(())
        })?;
        judged.next().map_or(Ok(()), |_| Err(Error::Unpaired))
    }

    /// The scores of each bug and variant, beside those of the baselines on the same samples.
    pub fn report(&self, settings: &ReportSettings) -> Result<Report, Error> {
        let protocol = self.task.as_ref().map(Task::protocol);
        let target = self.task.as_ref().map(|task| task.codecs.target());
        let is_source = self.is_source_text
            || protocol == Some(Protocol::Strict) && target.is_some_and(|it| it.is_lossless);
        let mut report = Report {
            protocol,
            representation: target.map(|codec| match self.is_source_text {
                true => SOURCE_TEXT.into(),
                false => codec.name.clone(),
            }),
            compared_as: if is_source { "source" } else { "tokens" },
            samples: self.judged.len(),
            beam: self.beam.max(1),
            width: None,
            groups: Vec::new(),
        };
        let groups = self.groups(settings.paper_sites).into_par_iter();
        let groups = groups.map(|(group, judged)| score(group, &judged, &report, settings));
        report.groups = groups.collect::<Result<_, _>>()?;
        // These measure a representation's tokens.
        for group in report.groups.iter_mut().filter(|_| self.is_source_text) {
            (group.ceiling, group.edit_distance) = (None, None);
            group.system.remove("bleu");
            group.unchanged.remove("bleu");
            group.fixed_rule.remove("bleu");
        }
        Ok(report)
    }

    /// How the system and the baselines did on each sample.
    pub fn ranks(&self) -> Vec<SampleRanks> {
        let ranks = |sample: &Judged| sample.ranks(self.beam.max(1));
        self.judged.iter().map(ranks).collect()
    }

    /// Exact McNemar tests against another run, on the samples that both have.
    pub fn compare(&self, other: &[Verdict]) -> Result<Vec<Comparison>, Error> {
        let other = Verdict::ranks_by_id(other);
        let mut comparisons = Vec::new();
        for (group, judged) in self.groups(false) {
            for (measure, is_correct, k) in [
                ("top_1", false, 1),
                ("in_beam", false, usize::MAX),
                ("left_alone", true, 1),
            ] {
                let is_hit = |rank: Option<usize>| rank.is_some_and(|rank| rank <= k);
                let (ours, theirs): (Vec<_>, Vec<_>) = (judged.iter())
                    .filter(|sample| sample.is_correct == is_correct)
                    .filter_map(|sample| {
                        Some((is_hit(sample.system.rank), is_hit(*other.get(&sample.id)?)))
                    })
                    .unzip();
                if !ours.is_empty() {
                    comparisons.push(Comparison {
                        group: group.clone(),
                        measure,
                        samples: ours.len(),
                        test: mcnemar(&ours, &theirs)?,
                    });
                }
            }
        }
        if comparisons.is_empty() {
            return Err(Error::NoSharedSamples);
        }
        Ok(comparisons)
    }

    fn keep(&mut self, judged: Judged, prediction: &Prediction) -> Verdict {
        let verdict = judged.verdict();
        let candidates = prediction.candidates.len() + prediction.texts.len();
        self.beam = self.beam.max(candidates);
        self.is_source_text |= !prediction.texts.is_empty();
        self.judged.push(judged);
        verdict
    }

    /// The samples of each bug and variant, and under `strict` its subsets again.
    fn groups(&self, paper_sites: bool) -> BTreeMap<Group, Vec<&Judged>> {
        let is_strict = self.task.as_ref().map(Task::protocol) == Some(Protocol::Strict);
        let mut groups = BTreeMap::<Group, Vec<&Judged>>::new();
        for judged in &self.judged {
            groups.entry(judged.group.clone()).or_default().push(judged);
            let subsets = [
                ("two-argument calls", judged.is_two_argument_call),
                ("the paper's sites", paper_sites && judged.is_paper_site),
            ];
            for (name, _) in subsets.into_iter().filter(|subset| is_strict && subset.1) {
                let subset = Group {
                    subset: Some(name),
                    ..judged.group.clone()
                };
                groups.entry(subset).or_default().push(judged);
            }
        }
        groups
    }
}

fn score(
    group: Group,
    judged: &[&Judged],
    report: &Report,
    settings: &ReportSettings,
) -> Result<GroupReport, Error> {
    let scores = |outcome: fn(&Judged) -> Option<&Outcome>, is_baseline| {
        let scoring = Scoring::new(report.beam, settings, is_baseline);
        let outcomes = judged
            .iter()
            .filter_map(|sample| Some((outcome(sample)?, sample.is_correct)));
        let scores = scoring.scores(&Vec::from_iter(outcomes))?;
        Ok::<_, Error>(report.sign_all(scores, &[]))
    };
    let buggy = || judged.iter().filter(|it| !it.is_correct);
    let distances: Vec<_> = buggy().filter_map(|it| it.edit_distance).collect();
    let count = buggy().count();
    let reachable = buggy().filter(|it| it.is_reachable).count();
    let mut names_only = scores(|judged| judged.names_only.as_ref(), true)?;
    // It writes no tokens.
    names_only.remove("bleu");
    Ok(GroupReport {
        group,
        buggy: count,
        correct: judged.len() - count,
        ceiling: (count > 0).then(|| reachable as f64 / count as f64),
        edit_distance: MeanEditDistance.value(&distances).ok(),
        system: scores(|sample| Some(&sample.system), false)?,
        unchanged: scores(|sample| Some(&sample.unchanged), true)?,
        fixed_rule: scores(|judged| judged.rule.as_ref(), true)?,
        names_only,
        ..GroupReport::default()
    })
}

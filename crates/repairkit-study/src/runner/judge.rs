//! Scoring a system on a run's samples.

use std::collections::HashMap;

use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, Split, TextPair};
use repairkit_score::{LineSettings, Prediction, ReportSettings, Samples, Task};
use repairkit_seq2seq::Search;

use super::Runner;
use super::data::{BugData, Draw};
use super::text;
use crate::{Error, Run, SampleVerdict, Scored, System, Unscored};

impl Runner {
    /// Scores another system on the test samples that a run's rows of this bug and protocol had.
    /// Its candidates are in `representation` or else source text, and a sample without a prediction is a miss.
    /// The number is that of the candidates that do not decode.
    pub(crate) fn judge(
        &self,
        run: &Run,
        bug: &str,
        protocol: Protocol,
        representation: Option<&str>,
        predictions: Vec<Prediction>,
    ) -> Result<(Scored, Vec<SampleVerdict>, usize), Error> {
        let mut finished = run.finished().map(|(done, results)| (&done.row, results));
        let found =
            finished.find(|(row, _)| row.bug.eq_ignore_ascii_case(bug) && row.protocol == protocol);
        let (row, results) = found.ok_or_else(|| {
            let cause = format!("has no finished row of {bug} under `{protocol}`");
            Error::invalid(&run.folder, cause)
        })?;
        let folder = run.folder.join(&results.data.folder);
        let data = Dataset::open(&folder)?;
        let set = BugData::new(data.clone(), row, None, &run.folder);
        if set.record.fingerprints != results.data.fingerprints {
            return Err(Error::invalid(&folder, "has changed since the rows ran"));
        }
        let by_id: HashMap<_, _> = predictions
            .iter()
            .map(|answer| (&*answer.id, answer))
            .collect();
        let lookup = |id: &str| by_id.get(id).copied().cloned();
        if set.is_text() {
            let answer = |pair: &TextPair| Unscored::default().answer(&pair.id, lookup(&pair.id));
            let answers = |pairs: &[TextPair]| Ok(pairs.iter().map(answer).collect());
            let answered = text::score(&data, Split::Test, run.study.samples, answers)?;
            return Ok((answered.scored, answered.verdicts, 0));
        }
        let draw = Draw::new(&set, run.study.samples, &self.front_ends)?;
        let on_both_sides = |name| self.representations.pair(name, name);
        let pair = representation.map(on_both_sides).transpose()?;
        // The system learnt from an export, whose codecs are fitted on the whole split.
        let training = Samples::training(&data, &self.front_ends)?;
        let task = Task::for_other_system(pair.as_ref(), set.site_kinds(), &training)?;
        let (test, settings) = (draw.samples(Split::Test)?, ReportSettings::default());
        let system = System::Recorded(&task, &lookup);
        let (scored, verdicts, unscored) =
            draw.score(system, &test, row.settings.search, &settings, |_, _| {})?;
        Ok((scored, verdicts, unscored.undecodable))
    }
}

impl Draw<'_> {
    /// A system's scores beside the draw's baselines. `each` is shown every sample with its prediction.
    pub(super) fn score(
        &self,
        system: System,
        samples: &Samples,
        search: Search,
        settings: &ReportSettings,
        mut each: impl FnMut(&Sample, &Prediction),
    ) -> Result<(Scored, Vec<SampleVerdict>, Unscored), Error> {
        let each = |sample: &Sample, prediction: &Prediction, _: &_| each(sample, prediction);
        let (report, ranks, unscored) = if self.set.has_lines() {
            let mut lines = LineSettings::new(search.n_best);
            lines.training = Some(self.training_edits()?.clone());
            let (evaluation, unscored) = system.evaluate_lines(samples, &lines, each)?;
            (evaluation.scores(settings)?, evaluation.ranks(), unscored)
        } else {
            let (mut evaluation, unscored) = system.evaluate(samples, search, each)?;
            if let Some(baseline) = self.names_only()? {
                evaluation.add_names_only(baseline, samples)?;
            }
            (evaluation.report(settings)?, evaluation.ranks(), unscored)
        };
        let verdicts = ranks.into_iter().map(Into::into).collect();
        Ok((report.into(), verdicts, unscored))
    }
}

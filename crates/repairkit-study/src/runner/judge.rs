//! Scoring another system's predictions on a finished run's samples.

use std::collections::HashMap;

use repairkit_core::{Protocol, Sample};
use repairkit_corpus::{Dataset, Split, TextPair};
use repairkit_repair::{ReportSettings, Samples, Task};
use repairkit_score::Prediction;

use super::Runner;
use super::data::{Draw, Set};
use super::system::{System, recorded};
use super::text;
use crate::{Error, Run, SampleVerdict, Scored};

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
        let by_id: HashMap<_, _> = predictions.iter().map(|it| (&it.id, it)).collect();
        if set.is_text() {
            let answers = |pairs: &[TextPair]| {
                Ok(Vec::from_iter(
                    pairs.iter().map(|it| recorded(&by_id, &it.id)),
                ))
            };
            let answered = text::score(&data, Split::Test, run.study.samples, answers)?;
            return Ok((answered.scored, answered.verdicts, 0));
        }
        let draw = Draw::new(&set, run.study.samples, &self.front_ends)?;
        let pair = representation
            .map(|name| self.representations.pair(name, name))
            .transpose()?;
        // The system learnt from an export, whose codecs are fitted on the whole split.
        let training = Samples::new(&data, Split::Train, &Default::default(), &self.front_ends)?;
        let task = Task::for_other_system(pair.as_ref(), set.site_kinds(), &training)?;
        let (test, settings) = (draw.samples(Split::Test)?, ReportSettings::default());
        let mut undecodable = 0;
        let count =
            |sample: &Sample, it: &Prediction| undecodable += it.undecodable(sample, task.codecs());
        let (scored, verdicts) = System::Recorded(&task, &by_id).score(
            &draw,
            &test,
            row.settings.search,
            &settings,
            count,
        )?;
        Ok((scored, verdicts, undecodable))
    }
}

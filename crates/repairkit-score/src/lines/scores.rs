//! An evaluation of lines in the form that other sites' have, for tables that hold any data set.

use std::collections::BTreeMap;

use super::{Judged, LineEvaluation};
use crate::sites::Scoring;
use crate::{Error, Group, GroupReport, Ranks, Report, ReportSettings, SampleRanks, Scores};

impl LineEvaluation {
    /// The scores of the filtered candidates, for each bug and kind of change. `in_beam` is the
    /// headline of [`report`](Self::report).
    pub fn scores(&self, settings: &ReportSettings) -> Result<Report, Error> {
        let mut report = Report {
            protocol: Some(self.protocol),
            representation: Some(self.representation.clone()),
            compared_as: "source",
            samples: self.judged.len(),
            beam: self.beam,
            width: Some(self.width),
            groups: Vec::new(),
        };
        let mut groups = BTreeMap::<&Group, Vec<&Judged>>::new();
        for judged in &self.judged {
            groups.entry(&judged.group).or_default().push(judged);
        }
        for (group, judged) in groups {
            let signed = |rank: fn(&Judged) -> Option<usize>, is_baseline, candidates| {
                let ranks: Vec<_> = judged.iter().map(|sample| rank(sample)).collect();
                let mut scores = Scoring::new(self.beam, settings, is_baseline).of_ranks(&ranks)?;
                for score in scores.values_mut() {
                    score.signature = report
                        .sign(score.signature.clone())
                        .with("candidates", candidates);
                }
                Ok::<_, Error>(scores)
            };
            let scores = |rank, is_baseline| signed(rank, is_baseline, "filtered");
            let mut system = scores(|it| it.filtered, false)?;
            for score in system.values_mut() {
                score.signature = score.signature.clone().with("width", self.width);
            }
            let unfiltered =
                (self.has_unfiltered).then(|| signed(|it| it.unfiltered, false, "unfiltered"));
            let frequent_edits = self
                .has_training
                .then(|| scores(|it| it.frequent_edits, true));
            let reachable = judged.iter().filter(|it| it.is_reachable).count();
            let scored = GroupReport {
                group: group.clone(),
                buggy: judged.len(),
                correct: 0,
                ceiling: (self.representation != crate::SOURCE_TEXT)
                    .then(|| reachable as f64 / judged.len() as f64),
                edit_distance: None,
                system,
                unfiltered: unfiltered.transpose()?.unwrap_or_default(),
                unchanged: scores(|sample| (sample.pair.0 == sample.pair.1).then_some(1), true)?,
                fixed_rule: Scores::new(),
                names_only: Scores::new(),
                frequent_edits: frequent_edits.transpose()?.unwrap_or_default(),
            };
            report.groups.push(scored);
        }
        Ok(report)
    }

    /// How the system and the baseline did on each sample.
    pub fn ranks(&self) -> Vec<SampleRanks> {
        let ranks = |rank| Ranks {
            rank,
            change_rank: rank,
            suspicion: None,
        };
        let of_sample = |sample: &Judged| SampleRanks {
            id: sample.id.clone(),
            bug: sample.group.bug.clone(),
            variant: sample.group.variant.clone(),
            is_correct: false,
            system: ranks(sample.filtered),
            baselines: self
                .has_training
                .then(|| ("frequent_edits", ranks(sample.frequent_edits)))
                .into_iter()
                .collect(),
        };
        self.judged.iter().map(of_sample).collect()
    }
}

//! An evaluation of lines in the form that other sites' have, for tables that hold any data set.

use std::collections::BTreeMap;

use super::{Judged, LineCodeBleu, LineEvaluation};
use crate::sites::Scoring;
use crate::{Error, Group, GroupReport, Ranks, Report, ReportSettings, SampleRanks};

impl LineEvaluation {
    /// The scores of the filtered candidates, for each bug and kind of change. `in_beam` is the
    /// headline of [`report`](Self::report).
    pub fn scores(&self, settings: &ReportSettings) -> Result<Report, Error> {
        let (beam, width) = (self.settings.beam, self.settings.width());
        let mut report = Report {
            protocol: Some(self.protocol),
            representation: Some(self.representation.clone()),
            compared_as: "source",
            samples: self.judged.len(),
            beam,
            width: Some(width),
            groups: Vec::new(),
        };
        let mut groups = BTreeMap::<&Group, Vec<&Judged>>::new();
        for judged in &self.judged {
            groups.entry(&judged.group).or_default().push(judged);
        }
        for (group, judged) in groups {
            let scores =
                |rank: fn(&Judged) -> Option<usize>, is_baseline, more: &[(&str, &str)]| {
                    let ranks: Vec<_> = judged.iter().map(|task| rank(task)).collect();
                    let scores = Scoring::new(beam, settings, is_baseline).of_ranks(&ranks)?;
                    Ok::<_, Error>(report.sign_all(scores, more))
                };
            let (filtered, width) = (("candidates", "filtered"), width.to_string());
            let reachable = judged.iter().filter(|it| it.is_reachable).count();
            let mut scored = GroupReport {
                group: group.clone(),
                buggy: judged.len(),
                ceiling: (self.representation != crate::SOURCE_TEXT)
                    .then(|| reachable as f64 / judged.len() as f64),
                system: scores(|it| it.filtered, false, &[filtered, ("width", &width)])?,
                unchanged: scores(Judged::unchanged, true, &[filtered])?,
                ..GroupReport::default()
            };
            // A lossy target gives no patches, and would only score as the input does.
            let codebleu = LineCodeBleu::of(&judged, settings)?.filter(|it| it.patched > 0);
            if let Some(codebleu) = codebleu {
                let signed = |total| report.sign_all([("codebleu", total)].into(), &[filtered]);
                scored.system.extend(signed(codebleu.system.total));
                scored.unchanged.extend(signed(codebleu.unchanged.total));
            }
            if self.settings.unfiltered {
                scored.unfiltered =
                    scores(|it| it.unfiltered, false, &[("candidates", "unfiltered")])?;
            }
            if self.settings.training.is_some() {
                scored.frequent_edits = scores(|it| it.frequent_edits, true, &[filtered])?;
            }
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
            baselines: (self.settings.training.iter())
                .map(|_| ("frequent_edits", ranks(sample.frequent_edits)))
                .collect(),
        };
        self.judged.iter().map(of_sample).collect()
    }
}

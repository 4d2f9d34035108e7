//! The metrics of one system on one group of samples.

use std::collections::BTreeMap;

use repairkit_metrics::{
    Auc, Bleu, Bootstrap, Detection, Error, ExactMatch, FalseAlarmRate, MeanPosition, Metric,
    RecallAtFalseAlarms, Score, Signature,
};

use super::ReportSettings;
use super::judge::Outcome;

/// The false-alarm rate at which recall and repair are reported.
const RARE: f64 = 0.01;

/// Scores by name. One that is undefined on the samples is absent.
///
/// | Name | Meaning |
/// |---|---|
/// | `top_1`, `top_5`, `top_10`, `in_beam` | Buggy samples whose fix is among so many candidates |
/// | `position` | The mean rank of those fixes |
/// | `bleu` | Smoothed BLEU-4 of the first candidate |
/// | `codebleu` | For lines, CodeBLEU of the function with the first patch |
/// | `first_change` | Buggy samples whose fix is the first candidate that changes the site |
/// | `false_alarms` | Correct samples whose suspicion is above the threshold |
/// | `repair_at_threshold` | Buggy samples above it whose first change is the fix |
/// | `auc` | How well suspicion tells buggy from correct samples |
/// | `recall_at_1_percent` | Buggy samples above the threshold that gives 1% false alarms |
/// | `repair_at_1_percent` | Those whose first change is also the fix |
pub type Scores = BTreeMap<&'static str, Score>;

#[derive(Clone, Copy)]
pub(crate) struct Scoring {
    beam: usize,
    threshold: f64,
    bootstrap: Option<Bootstrap>,
    is_baseline: bool,
}

impl Scoring {
    /// Resampling is slow, so a baseline gets intervals only for the scores that are plotted.
    pub fn new(beam: usize, settings: &ReportSettings, is_baseline: bool) -> Self {
        let bootstrap = Bootstrap::default()
            .resamples(settings.resamples)
            .seed(settings.seed);
        Self {
            beam,
            threshold: settings.threshold,
            bootstrap: (settings.resamples > 0).then_some(bootstrap),
            is_baseline,
        }
    }

    fn headline(mut self) -> Self {
        self.is_baseline = false;
        self
    }

    /// The scores that need only the rank of each fix.
    pub fn of_ranks(&self, ranks: &[Option<usize>]) -> Result<Scores, Error> {
        let mut scores = Scores::new();
        for (name, k) in [("top_1", 1), ("top_5", 5), ("top_10", 10)] {
            if k == 1 || k <= self.beam {
                add(&mut scores, name, self.score(&ExactMatch::at(k), ranks))?;
            }
        }
        let in_beam = self.headline().score(&ExactMatch::at(self.beam), ranks);
        add(&mut scores, "in_beam", in_beam)?;
        add(&mut scores, "position", self.score(&MeanPosition, ranks))?;
        Ok(scores)
    }

    /// Each outcome comes with whether its sample is correct code.
    pub(super) fn scores(&self, outcomes: &[(&Outcome, bool)]) -> Result<Scores, Error> {
        let buggy = || outcomes.iter().filter(|it| !it.1).map(|it| it.0);
        let ranks: Vec<_> = buggy()
            .map(|ranks| ranks.rank.filter(|&rank| rank <= self.beam))
            .collect();
        let change_ranks: Vec<_> = buggy().map(|it| it.change_rank).collect();
        let bleu: Vec<_> = buggy().map(|it| it.bleu).collect();
        let mut scores = self.of_ranks(&ranks)?;
        let mut add = |name, score| add(&mut scores, name, score);
        add("bleu", self.score(&Bleu::Smoothed, &bleu))?;
        let mut first_change = self.score(&ExactMatch::at(1), &change_ranks);
        if let Ok(score) = &mut first_change {
            score.signature = score.signature.clone().with("among", "changes");
        }
        add("first_change", first_change)?;

        // A system without suspicions raises an alarm by putting a change first.
        let has_suspicions = outcomes.iter().any(|pair| pair.0.suspicion.is_some());
        let detect = |&(outcome, is_correct): &(&Outcome, bool)| {
            let otherwise = match !has_suspicions && outcome.first_is_change {
                true => f64::INFINITY,
                false => f64::NEG_INFINITY,
            };
            let detection = Detection {
                suspicion: outcome.suspicion.unwrap_or(otherwise),
                buggy: !is_correct,
            };
            (detection, outcome.change_rank == Some(1))
        };
        let repairs: Vec<_> = outcomes.iter().map(detect).collect();
        let detections: Vec<_> = repairs.iter().map(|it| it.0).collect();
        let false_alarms = FalseAlarmRate::above(self.threshold);
        add("false_alarms", self.score(&false_alarms, &detections))?;
        if has_suspicions && outcomes.iter().any(|it| it.1) {
            let recall = RecallAtFalseAlarms::new(RARE);
            let (rare, above) = (Repair::AtFalseAlarms(RARE), Repair::Above(self.threshold));
            add("auc", self.score(&Auc, &detections))?;
            add("recall_at_1_percent", self.score(&recall, &detections))?;
            add(
                "repair_at_1_percent",
                self.headline().score(&rare, &repairs),
            )?;
            add("repair_at_threshold", self.score(&above, &repairs))?;
        }
        Ok(scores)
    }

    pub fn score<M: Metric>(&self, metric: &M, samples: &[M::Sample]) -> Result<Score, Error> {
        match self.bootstrap.filter(|_| !self.is_baseline) {
            Some(bootstrap) => bootstrap.score(metric, samples),
            None => metric.score(samples),
        }
    }
}

fn add(scores: &mut Scores, name: &'static str, score: Result<Score, Error>) -> Result<(), Error> {
    match score {
        Ok(score) => _ = scores.insert(name, score),
        Err(Error::Undefined { .. }) => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// The share of buggy samples that are both flagged and rightly fixed.
enum Repair {
    Above(f64),
    AtFalseAlarms(f64),
}

impl Metric for Repair {
    type Sample = (Detection, bool);

    fn value(&self, samples: &[Self::Sample]) -> Result<f64, Error> {
        let threshold = match *self {
            Self::Above(threshold) => threshold,
            Self::AtFalseAlarms(rate) => {
                let detections: Vec<_> = samples.iter().map(|it| it.0).collect();
                RecallAtFalseAlarms::new(rate).threshold(&detections)?
            }
        };
        let buggy = samples.iter().filter(|(detection, _)| detection.buggy);
        let hits = (buggy.clone())
            .filter(|&&(detection, is_fix)| is_fix && detection.suspicion > threshold);
        match buggy.count() {
            0 => Err(Error::undefined("repair", "buggy samples")),
            bugs => Ok(hits.count() as f64 / bugs as f64),
        }
    }

    fn signature(&self) -> Signature {
        match self {
            Self::Above(threshold) => Signature::new("repair").with("threshold", threshold),
            Self::AtFalseAlarms(rate) => Signature::new("repair").with("false-alarms", rate),
        }
    }
}

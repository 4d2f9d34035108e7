//! One sample and one system's answer, reduced to what the metrics need.

use repairkit_codec::{Arrangement, CodecPair, Decoded, Input, token};
use repairkit_core::{FrontEnd, Protocol, Sample, SiteKind};
use repairkit_metrics::{BleuStats, edit_distance, first_match};

use super::Group;
use crate::text::{TextJudge, request_for};
use crate::{Error, NamesOnly, Prediction, Ranks, SampleRanks, Task, Verdict};

/// A sample, judged for the system and for the baselines.
#[derive(Clone, Debug, Default)]
pub(super) struct Judged {
    pub id: String,
    pub group: Group,
    pub is_two_argument_call: bool,
    /// Whether the correct code is a site that the `paper` protocol keeps.
    pub is_paper_site: bool,
    pub is_correct: bool,
    /// Whether the fix's own tokens count as a repair.
    pub is_reachable: bool,
    pub edit_distance: Option<usize>,
    pub system: Outcome,
    pub unchanged: Outcome,
    pub rule: Option<Outcome>,
    pub names_only: Option<Outcome>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub rank: Option<usize>,
    /// The rank among the candidates that change the site.
    pub change_rank: Option<usize>,
    pub first_is_change: bool,
    pub suspicion: Option<f64>,
    pub bleu: BleuStats,
}

/// A sample with its targets.
pub(super) struct Judge<'a> {
    task: &'a Task,
    sample: &'a Sample,
    input: Input<'a>,
    as_written: Vec<String>,
    /// Absent if the representation cannot express the fix, which is then a miss.
    reference: Option<Vec<String>>,
}

impl<'a> Judge<'a> {
    pub fn new(task: &'a Task, sample: &'a Sample) -> Result<Self, Error> {
        let input = Input::of(sample, task.protocol());
        Ok(Self {
            as_written: task.codecs.encode_target(input, &sample.buggy)?,
            reference: task.target(sample)?,
            task,
            sample,
            input,
        })
    }

    pub fn judge(
        &self,
        prediction: &Prediction,
        front_end: &dyn FrontEnd,
        plain_codecs: &CodecPair,
    ) -> Result<Judged, Error> {
        let sample = self.sample;
        let outcome = match &prediction.texts[..] {
            [] => self.outcome(&prediction.candidates),
            texts => {
                let request = request_for(sample, front_end)?;
                Outcome::of_text(&TextJudge::new(sample, texts, &request))
            }
        };
        let distance = |reference: &Vec<String>| {
            let plain = plain_codecs.encode_target(self.input, &sample.fixed).ok()?;
            let [from, to] = [reference, &plain].map(|tokens| token::readable(tokens));
            Some(edit_distance(&from, &to))
        };
        let reference = self.reference.as_ref();
        Ok(Judged {
            id: sample.id.clone(),
            group: Group::of(sample),
            is_two_argument_call: sample.buggy.kind() == SiteKind::Call
                && sample.buggy.operands().len() == 2,
            is_paper_site: sample.fixed.is_paper_site(),
            is_correct: sample.is_correct,
            is_reachable: reference.is_some_and(|reference| self.is_hit(reference)),
            edit_distance: reference.filter(|_| !sample.is_correct).and_then(distance),
            system: Outcome {
                suspicion: prediction.suspicion,
                ..outcome
            },
            unchanged: self.outcome(std::slice::from_ref(&self.as_written)),
            rule: self.rule(front_end),
            names_only: None,
        })
    }

    fn is_hit(&self, tokens: &[String]) -> bool {
        match self.task.protocol() {
            Protocol::Paper => self.reference.as_deref() == Some(tokens),
            _ => self.task.codecs.repairs(self.sample, tokens),
        }
    }

    fn is_change(&self, tokens: &[String]) -> bool {
        self.task
            .change(self.input, &self.as_written, tokens)
            .is_some()
    }

    fn outcome(&self, candidates: &[Vec<String>]) -> Outcome {
        let rank = first_match(true, candidates.iter().map(|tokens| self.is_hit(tokens)));
        let changes_before = |rank: usize| {
            let before = candidates[..rank - 1].iter();
            before.filter(|tokens| self.is_change(tokens)).count()
        };
        let first = candidates.first();
        Outcome {
            rank,
            // Under `paper`, the site as written is a hit where it encodes as its fix does.
            change_rank: (rank.filter(|rank| candidates[rank - 1] != self.as_written))
                .map(|rank| changes_before(rank) + 1),
            first_is_change: first.is_some_and(|tokens| self.is_change(tokens)),
            suspicion: None,
            bleu: self.bleu(first.map_or(&[], Vec::as_slice)),
        }
    }

    /// The rule rearranges the code itself, so no representation holds it back.
    fn rule(&self, front_end: &dyn FrontEnd) -> Option<Outcome> {
        let Sample { buggy, fixed, .. } = self.sample;
        let guesses = self.task.facts.rule.guesses(self.sample);
        if self.sample.is_correct {
            return (!guesses.is_empty()).then(|| Outcome {
                first_is_change: true,
                ..Outcome::default()
            });
        }
        let first = guesses.first()?.apply(buggy).ok();
        let hits = guesses.iter().map(|guess| {
            guess
                .apply(buggy)
                .is_ok_and(|change| change.turns(buggy, fixed))
        });
        let rank = first_match(true, hits);
        let first = match first {
            _ if rank == Some(1) => Some(fixed.clone()),
            Some(Decoded::Patch(patch)) => front_end.edited(buggy, &patch.edit).ok(),
            Some(Decoded::Names(site)) => Some(site),
            _ => None,
        };
        let tokens = first.and_then(|site| self.task.codecs.encode_target(self.input, &site).ok());
        Some(Outcome {
            rank,
            change_rank: rank,
            first_is_change: true,
            suspicion: None,
            bleu: self.bleu(&tokens.unwrap_or_default()),
        })
    }

    fn bleu(&self, candidate: &[String]) -> BleuStats {
        match &self.reference {
            Some(reference) if !self.sample.is_correct => BleuStats::new(reference, candidate),
            _ => BleuStats::default(),
        }
    }
}

impl Outcome {
    fn of_text(judge: &TextJudge) -> Self {
        let rank = judge.rank();
        Self {
            rank,
            change_rank: rank.map(|rank| judge.changes(rank)),
            first_is_change: judge.changes(1) == 1,
            ..Self::default()
        }
    }

    /// Like the rule, this baseline rearranges the code itself.
    pub fn of_names(baseline: &NamesOnly, sample: &Sample) -> Option<Self> {
        let Sample { buggy, fixed, .. } = sample;
        let (ranked, as_written) = (baseline.rank(sample), Arrangement::of(buggy));
        let is_hit = |(guess, _): &(Arrangement, f32)| {
            (guess.apply(buggy)).is_ok_and(|change| change.turns(buggy, fixed))
        };
        let changes = || ranked.iter().filter(|(guess, _)| *guess != as_written);
        Some(Self {
            first_is_change: ranked.first()?.0 != as_written,
            rank: first_match(true, ranked.iter().map(is_hit)),
            change_rank: first_match(true, changes().map(is_hit)),
            suspicion: changes().next().map(|&(_, odds)| odds.into()),
            bleu: BleuStats::default(),
        })
    }
}

impl Judged {
    /// A pair of parallel text, which is compared token for token.
    pub fn of_text(source: &[String], target: &[String], prediction: &Prediction) -> Self {
        let outcome = |candidates: &[Vec<String>]| {
            let changes = candidates.iter().filter(|tokens| *tokens != source);
            Outcome {
                rank: first_match(target, candidates.iter().map(Vec::as_slice)),
                change_rank: first_match(target, changes.map(Vec::as_slice)),
                bleu: BleuStats::new(target, candidates.first().map_or(&[][..], Vec::as_slice)),
                ..Outcome::default()
            }
        };
        Self {
            id: prediction.id.clone(),
            is_reachable: true,
            system: outcome(&prediction.candidates),
            unchanged: outcome(&[source.to_vec()]),
            ..Self::default()
        }
    }

    /// The baselines get `beam` candidates.
    pub fn ranks(&self, beam: usize) -> SampleRanks {
        let ranks = |outcome: &Outcome| Ranks {
            rank: outcome.rank.filter(|&rank| rank <= beam),
            change_rank: outcome.change_rank.filter(|_| !self.is_correct),
            suspicion: outcome.suspicion,
        };
        let baselines = [("fixed_rule", &self.rule), ("names_only", &self.names_only)];
        SampleRanks {
            id: self.id.clone(),
            bug: self.group.bug.clone(),
            variant: self.group.variant.clone(),
            is_correct: self.is_correct,
            system: ranks(&self.system),
            baselines: baselines
                .into_iter()
                .filter_map(|(name, outcome)| Some((name, ranks(outcome.as_ref()?))))
                .collect(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict {
            id: self.id.clone(),
            rank: self.system.rank,
            change_rank: self.system.change_rank.filter(|_| !self.is_correct),
        }
    }
}

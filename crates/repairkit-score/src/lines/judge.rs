//! One line and the answers for it, reduced to ranks.

use std::sync::Arc;

use repairkit_codec::{Decoded, Input};
use repairkit_core::{FrontEnd, Sample, Site, TokenKind};
use repairkit_metrics::first_match;
use repairkit_propose::{Filter, Suggestion};
use rustc_hash::FxHashSet;

use super::edits::{LinePair, pair_of};
use super::origin::{self, Origin};
use super::{LineSettings, TrainingEdits};
use crate::text::TextJudge;
use crate::{Error, Group, Prediction, Task};

/// A method is short if it has fewer tokens than this, as in SequenceR's CodRep4Medium.
const SHORT_METHOD: usize = 100;
/// The baseline's candidates are cheap and often do not parse, so it tries this many for a place.
const TRIES_PER_PLACE: usize = 10;

/// Each rank is that of the fix, if it lies within the beam.
#[derive(Debug)]
pub(super) struct Judged {
    pub id: String,
    pub group: Group,
    pub project: Option<Arc<str>>,
    pub pair: LinePair,
    pub is_in_short_method: bool,
    pub is_in_training: bool,
    /// Whether it is all that a bug fix changed.
    pub is_whole_fix: bool,
    pub changes_only_strings: bool,
    /// Whether the fix's own tokens count as a repair.
    pub is_reachable: bool,
    pub filtered: Option<usize>,
    pub unfiltered: Option<usize>,
    pub frequent_edits: Option<usize>,
    /// Of each token of the fixed line, if a model found it.
    pub origins: Vec<Origin>,
}

pub(super) struct Judge<'a> {
    pub task: &'a Task,
    pub front_end: &'a dyn FrontEnd,
    pub settings: &'a LineSettings,
    /// What the model can write without copying.
    pub vocabulary: Option<FxHashSet<&'a str>>,
}

impl Judge<'_> {
    pub fn judge(
        &self,
        sample: &Sample,
        wide: &Prediction,
        plain: &Prediction,
    ) -> Result<Judged, Error> {
        let site = &sample.buggy;
        let file = site.file().ok_or(repairkit_codec::Error::NeedsSource)?;
        let filter = Filter::new(file, self.front_end);
        let [filtered, unfiltered] = match &wide.texts[..] {
            [] => self.ranks_of_tokens(sample, &filter, wide, plain)?,
            texts => {
                let (judge, beam) = (
                    TextJudge::new(sample, texts, self.front_end)?,
                    self.settings.beam,
                );
                let rank = judge.rank();
                [
                    rank.and_then(|rank| judge.filtered_rank(rank, beam)),
                    rank.filter(|&rank| rank <= beam),
                ]
            }
        };
        let pair = pair_of(sample);
        let training = self.settings.training.as_ref();
        let baseline = |edits: &TrainingEdits| {
            let lines = edits.apply(&pair.0, TRIES_PER_PLACE * self.settings.beam);
            let decode = |line: &Vec<String>| edits.decode(site, line);
            self.rank(site, &filter, &lines, |line| *line == pair.1, decode)
        };
        let vocabulary = self.vocabulary.as_ref().filter(|_| filtered.is_some());
        let method = origin::method_of(site);
        Ok(Judged {
            id: sample.id.clone(),
            group: Group::of(sample),
            project: sample.project.clone(),
            is_in_short_method: method.is_some_and(|it| it.tokens().len() < SHORT_METHOD),
            is_in_training: training.is_some_and(|edits| edits.holds(&pair)),
            is_whole_fix: sample
                .commit
                .as_ref()
                .is_some_and(|it| it.is_fix && it.is_sole_change),
            changes_only_strings: outside_strings(site).eq(outside_strings(&sample.fixed)),
            is_reachable: self
                .task
                .target(sample)?
                .is_some_and(|it| self.task.codecs.repairs(sample, &it)),
            filtered,
            unfiltered,
            frequent_edits: training.and_then(baseline),
            origins: vocabulary.map_or_else(Vec::new, |known| origin::of_fix(sample, known)),
            pair,
        })
    }

    /// The fix's rank after the filter, and in the plain beam.
    fn ranks_of_tokens(
        &self,
        sample: &Sample,
        filter: &Filter,
        wide: &Prediction,
        plain: &Prediction,
    ) -> Result<[Option<usize>; 2], Error> {
        let (codecs, input) = (&self.task.codecs, Input::of(sample, self.task.protocol()));
        let as_written = codecs.encode_target(input, &sample.buggy)?;
        let is_fix = |tokens: &Vec<String>| codecs.repairs(sample, tokens);
        let decode = |tokens: &Vec<String>| self.task.change(input, &as_written, tokens);
        let plain = plain.candidates.iter().take(self.settings.beam);
        Ok([
            self.rank(&sample.buggy, filter, &wide.candidates, is_fix, decode),
            first_match(true, plain.map(is_fix)),
        ])
    }

    /// The rank of the fix among the candidates that would be offered. Those behind it cannot
    /// change that, so they are not parsed, and without the fix none is.
    fn rank(
        &self,
        site: &Site,
        filter: &Filter,
        candidates: &[Vec<String>],
        is_fix: impl Fn(&Vec<String>) -> bool,
        decode: impl Fn(&Vec<String>) -> Option<Decoded>,
    ) -> Option<usize> {
        let fix = candidates.iter().position(is_fix)?;
        let suggest = |tokens| Suggestion::new(site, decode(tokens)?, 0.0);
        let mut ranked: Vec<_> = candidates[..fix].iter().filter_map(suggest).collect();
        ranked.push(suggest(&candidates[fix])?);
        let admitted = filter.admit(&ranked, self.settings.beam);
        (admitted.last() == Some(&(ranked.len() - 1))).then_some(admitted.len())
    }
}

/// The site's tokens, with all strings alike.
fn outside_strings(site: &Site) -> impl Iterator<Item = Option<&str>> {
    let tokens = site.tokens().into_iter().flatten();
    tokens.map(|it| (!matches!(it.kind, TokenKind::String | TokenKind::Text)).then_some(it.text))
}

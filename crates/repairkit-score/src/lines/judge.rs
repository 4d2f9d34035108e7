//! One line and the answers for it, reduced to ranks.

use std::sync::Arc;

use repairkit_codec::{Decoded, Input};
use repairkit_core::{FrontEnd, Sample, Site, TokenKind};
use repairkit_metrics::first_match;
use repairkit_propose::{Candidate, Request};
use rustc_hash::FxHashSet;

use super::edits::{LinePair, pair_of};
use super::origin::{self, Origin};
use super::similarity::Similarity;
use super::{LineSettings, TrainingEdits};
use crate::text::{TextJudge, request_for};
use crate::{Error, Group, Prediction, Task};

/// A method is short if it has fewer tokens than this.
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
    pub similarity: Option<Similarity>,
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

impl Judged {
    /// The rank of the fix for a system that gives the line back.
    pub fn unchanged(&self) -> Option<usize> {
        (self.pair.0 == self.pair.1).then_some(1)
    }
}

impl Judge<'_> {
    pub fn judge(
        &self,
        sample: &Sample,
        wide: &Prediction,
        plain: &Prediction,
    ) -> Result<Judged, Error> {
        let site = &sample.buggy;
        let request = request_for(sample, self.front_end)?;
        let (beam, width) = (self.settings.beam, self.settings.width());
        let (texts, [filtered, unfiltered]) = match &wide.texts[..] {
            [] => self.judge_tokens(sample, &request, wide, plain)?,
            texts => {
                let texts = Candidate::best(texts, width);
                let judge = TextJudge::new(sample, &texts, &request);
                let rank = judge.rank();
                let filtered = rank.and_then(|rank| judge.filtered_rank(rank, beam));
                (texts, [filtered, rank.filter(|&rank| rank <= beam)])
            }
        };
        let pair = pair_of(sample);
        let training = self.settings.training.as_ref();
        let baseline = |edits: &TrainingEdits| {
            let lines = edits.apply(&pair.0, TRIES_PER_PLACE * beam);
            let fix = lines.iter().position(|line| *line == pair.1)?;
            let changes = lines[..=fix]
                .iter()
                .filter_map(|line| edits.decode(site, line));
            self.filtered_rank(sample, &request, &as_text(&request, changes))
        };
        let vocabulary = self.vocabulary.as_ref().filter(|_| filtered.is_some());
        let method = origin::method_of(site);
        let (commit, target) = (sample.commit.as_ref(), self.task.target(sample)?);
        Ok(Judged {
            id: sample.id.clone(),
            group: Group::of(sample),
            project: sample.project.clone(),
            is_in_short_method: method.is_some_and(|method| method.tokens().len() < SHORT_METHOD),
            is_in_training: training.is_some_and(|edits| edits.holds(&pair)),
            is_whole_fix: commit.is_some_and(|commit| commit.is_fix && commit.is_sole_change),
            changes_only_strings: outside_strings(site).eq(outside_strings(&sample.fixed)),
            is_reachable: target.is_some_and(|target| self.is_fix(sample, &request, &target)),
            filtered,
            unfiltered,
            frequent_edits: training.and_then(baseline),
            similarity: Similarity::new(sample, &request, &texts),
            origins: vocabulary.map_or_else(Vec::new, |known| {
                Origin::of_fix(sample, |token| known.contains(token))
            }),
            pair,
        })
    }

    /// The changes as source text, and the fix's rank after the filter and in the plain beam.
    fn judge_tokens(
        &self,
        sample: &Sample,
        request: &Request,
        wide: &Prediction,
        plain: &Prediction,
    ) -> Result<(Vec<Candidate>, [Option<usize>; 2]), Error> {
        let (codecs, input) = (&self.task.codecs, Input::of(sample, self.task.protocol()));
        let as_written = codecs.encode_target(input, &sample.buggy)?;
        let is_fix = |tokens: &Vec<String>| self.is_fix(sample, request, tokens);
        let decode = |tokens: &Vec<String>| self.task.change(input, &as_written, tokens);
        let wide = wide.candidates.iter().take(self.settings.width());
        let texts = as_text(request, wide.clone().filter_map(decode));
        let filtered = if codecs.target().is_lossless {
            self.filtered_rank(sample, request, &texts)
        } else {
            let mut seen = FxHashSet::default();
            let hints = wide.filter(|&tokens| decode(tokens).is_some() && seen.insert(tokens));
            first_match(true, hints.take(self.settings.beam).map(is_fix))
        };
        let plain = plain.candidates.iter().take(self.settings.beam);
        Ok((texts, [filtered, first_match(true, plain.map(is_fix))]))
    }

    /// The right tokens are not enough where the spacing that decoding guesses lies inside a string.
    fn is_fix(&self, sample: &Sample, request: &Request, tokens: &[String]) -> bool {
        let (codecs, input) = (&self.task.codecs, Input::of(sample, self.task.protocol()));
        let as_text = || {
            let change = codecs.decode(input, tokens).ok()?;
            let text = Candidate::new(request.text_after(change.edit()?)?);
            TextJudge::new(sample, &[text], request).rank()
        };
        codecs.repairs(sample, tokens) && (!codecs.target().is_lossless || as_text().is_some())
    }

    /// The rank of the fix among the changes that would be offered. They are judged as source text,
    /// so that a model scores the same whether it answers with that or with tokens.
    fn filtered_rank(
        &self,
        sample: &Sample,
        request: &Request,
        texts: &[Candidate],
    ) -> Option<usize> {
        let judge = TextJudge::new(sample, texts, request);
        judge.filtered_rank(judge.rank()?, self.settings.beam)
    }
}

fn as_text(request: &Request, changes: impl Iterator<Item = Decoded>) -> Vec<Candidate> {
    let texts = changes.filter_map(|change| request.text_after(change.edit()?));
    texts.map(Candidate::new).collect()
}

/// The site's tokens, with all strings alike.
fn outside_strings(site: &Site) -> impl Iterator<Item = Option<&str>> {
    let tokens = site.tokens().into_iter().flatten();
    tokens.map(|token| {
        (!matches!(token.kind, TokenKind::String | TokenKind::Text)).then_some(token.text)
    })
}

//! What an evaluation of lines gives.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use repairkit_metrics::{ExactMatch, McNemar, Score, mcnemar};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Judged, LineCodeBleu, LineEvaluation, Origin, OriginCounts};
use crate::sites::Scoring;
use crate::{Error, ReportSettings, Verdict};

/// The numbers of candidates that are reported below the whole beam.
const CUTS: [usize; 4] = [1, 5, 10, 50];

/// A system's exact fixes of lines.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineReport {
    /// How many candidates a task got.
    pub beam: usize,
    /// How many of the system's candidates they were filtered from.
    pub width: usize,
    /// The share of all tasks that were fixed after filtering, with its interval and settings.
    pub headline: Score,
    /// All tasks.
    pub all: LineGroup,
    /// Those in methods of under 100 tokens, the first of each distinct pair of lines, and if the
    /// training edits were given, those whose pair of lines is not among them. Of mined changes,
    /// also those that are a whole bug fix.
    pub subsets: Vec<LineGroup>,
    /// The tasks of each kind of change, in a data set of hunks.
    pub kinds: Vec<LineGroup>,
    /// The tasks of each project, the largest first.
    pub projects: Vec<LineGroup>,
    /// How near the first patches come to the fixes, for Java and JavaScript.
    pub codebleu: Option<LineCodeBleu>,
    /// How well a model predicts the references token by token.
    pub tokens: Option<TokenScores>,
    /// Where the tokens of the fixes that a model found come from.
    pub origins: BTreeMap<Origin, OriginCounts>,
}

/// Tasks that are reported together. Each map leads from a number of candidates to the hits among
/// that many.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineGroup {
    /// Which tasks.
    pub name: String,
    /// How many were judged.
    pub tasks: usize,
    /// What their shares are shares of.
    pub out_of: usize,
    /// The candidates that would be offered as patches.
    pub filtered: BTreeMap<usize, Hits>,
    /// The plain beam, as SequenceR's is counted.
    pub unfiltered: Option<BTreeMap<usize, Hits>>,
    /// The most frequent [training edits](crate::TrainingEdits) that fit, filtered alike.
    pub frequent_edits: Option<BTreeMap<usize, Hits>>,
    /// The line as it is.
    pub unchanged: BTreeMap<usize, Hits>,
}

/// Tasks whose fix is among the candidates, token for token.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// How many.
    pub count: usize,
    /// Their share, or 0 of no tasks.
    pub share: f64,
}

/// Scores of the target's tokens, each predicted from the right ones before it. They cannot be
/// compared across target representations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TokenScores {
    /// The share that the model ranks first.
    pub accuracy: f64,
    /// The exponential of their mean negative log-likelihood.
    pub perplexity: f64,
}

/// A paired test against another system. The first system is this evaluation's.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineComparison {
    /// `top_1` or `in_beam` against a run, and `solved` or `solved_unfiltered` against a list.
    pub measure: &'static str,
    /// How many tasks both systems had.
    pub tasks: usize,
    /// How many of them the first fixed.
    pub first: usize,
    /// How many the second fixed.
    pub second: usize,
    /// The test.
    #[serde(flatten)]
    pub test: McNemar,
}

impl LineEvaluation {
    /// The counts and shares. With `out_of`, tasks up to that number count as misses of all systems.
    pub fn report(
        &self,
        settings: &ReportSettings,
        out_of: Option<usize>,
    ) -> Result<LineReport, Error> {
        let tasks = self.judged.len();
        let out_of = out_of.unwrap_or(tasks);
        if out_of < tasks {
            return Err(Error::OutOf { out_of, tasks });
        }
        let all: Vec<_> = self.judged.iter().collect();
        let project: fn(&Judged) -> Option<&str> = |task| {
            let name = task.project.as_deref().filter(|name| !name.is_empty());
            name.or(Some("unknown"))
        };
        Ok(LineReport {
            beam: self.settings.beam,
            width: self.settings.width(),
            headline: self.headline(settings, out_of)?,
            all: self.group("all", &all, out_of),
            subsets: self.subsets(&all),
            kinds: self.grouped(|task| task.group.variant.as_deref()),
            projects: self.grouped(project),
            codebleu: LineCodeBleu::of(&all, settings)?,
            tokens: self.tokens,
            origins: self.origins(),
        })
    }

    /// Exact McNemar tests against another run, on the tasks that both have.
    pub fn compare(&self, other: &[Verdict]) -> Result<Vec<LineComparison>, Error> {
        let other = Verdict::ranks_by_id(other);
        let compare = |(name, k)| {
            let is_hit = |rank: Option<usize>| rank.is_some_and(|rank| rank <= k);
            let both =
                |sample: &Judged| Some((is_hit(sample.filtered), is_hit(*other.get(&sample.id)?)));
            comparison(name, self.judged.iter().filter_map(both))
        };
        let measures = [("top_1", 1), ("in_beam", usize::MAX)];
        measures.into_iter().map(compare).collect()
    }

    /// Exact McNemar tests against a system that was given all these tasks, and fixed those with
    /// the given ids.
    pub fn compare_solved(&self, ids: &[impl AsRef<str>]) -> Result<Vec<LineComparison>, Error> {
        let solved: FxHashSet<&str> = ids.iter().map(AsRef::as_ref).collect();
        let is_solved = |sample: &Judged| solved.contains(sample.id.as_str());
        if !self.judged.iter().any(is_solved) {
            return Err(Error::NoSharedSamples);
        }
        let compare = |name, rank: fn(&Judged) -> Option<usize>| {
            let both = |task| (rank(task).is_some(), is_solved(task));
            comparison(name, self.judged.iter().map(both))
        };
        let mut comparisons = vec![compare("solved", |it| it.filtered)?];
        if self.settings.unfiltered {
            comparisons.push(compare("solved_unfiltered", |it| it.unfiltered)?);
        }
        Ok(comparisons)
    }

    fn headline(&self, settings: &ReportSettings, out_of: usize) -> Result<Score, Error> {
        let mut ranks: Vec<_> = self.judged.iter().map(|it| it.filtered).collect();
        ranks.resize(out_of, None);
        let (beam, width) = (self.settings.beam, self.settings.width());
        let mut score = Scoring::new(beam, settings, false).score(&ExactMatch::at(beam), &ranks)?;
        let signature = score.signature.with("target", &self.representation);
        score.signature = signature
            .with("candidates", "filtered")
            .with("width", width);
        Ok(score)
    }

    fn subsets<'a>(&self, all: &[&'a Judged]) -> Vec<LineGroup> {
        let mut groups = Vec::new();
        let mut add = |name, tasks: &[&'a Judged], has: &mut dyn FnMut(&'a Judged) -> bool| {
            let chosen = Vec::from_iter(tasks.iter().copied().filter(|task| has(task)));
            groups.push(self.group(name, &chosen, chosen.len()));
        };
        let mut seen = FxHashSet::default();
        add("short methods", all, &mut |it| it.is_in_short_method);
        add("distinct pairs of lines", all, &mut |task| {
            seen.insert(&task.pair)
        });
        if self.settings.training.is_some() {
            add("pairs not in training", all, &mut |it| !it.is_in_training);
        }
        let fixes = all.iter().filter(|it| it.is_whole_fix);
        let (one_line, hunks): (Vec<&Judged>, Vec<_>) = fixes
            .partition(|task| matches!(task.group.variant.as_deref(), None | Some("replace-line")));
        if one_line.len() + hunks.len() > 0 {
            seen.clear();
            let is_new_code =
                &mut |task: &'a Judged| !task.changes_only_strings && seen.insert(&task.pair);
            add("bug fixes of one line", &one_line, &mut |_| true);
            add(
                "of those, distinct and not of strings alone",
                &one_line,
                is_new_code,
            );
            add("bug fixes of another hunk", &hunks, &mut |_| true);
        }
        groups
    }

    /// The tasks of each name, the largest group first.
    fn grouped(&self, name: fn(&Judged) -> Option<&str>) -> Vec<LineGroup> {
        let mut named = BTreeMap::<&str, Vec<&Judged>>::new();
        for judged in &self.judged {
            if let Some(name) = name(judged) {
                named.entry(name).or_default().push(judged);
            }
        }
        let mut groups: Vec<_> = (named.iter())
            .map(|(name, judged)| self.group(name, judged, judged.len()))
            .collect();
        groups.sort_by_key(|group| Reverse(group.tasks));
        groups
    }

    fn group(&self, name: &str, judged: &[&Judged], out_of: usize) -> LineGroup {
        let (beam, has_training) = (self.settings.beam, self.settings.training.is_some());
        let hits = |rank: fn(&Judged) -> Option<usize>| {
            let ranks: Vec<_> = judged.iter().map(|sample| rank(sample)).collect();
            let at = |k| {
                let count = ExactMatch::at(k).count(&ranks);
                let share = count as f64 / out_of.max(1) as f64;
                (k, Hits { count, share })
            };
            let cuts = CUTS.into_iter().filter(|&k| k < beam);
            cuts.chain([beam]).map(at).collect::<BTreeMap<_, _>>()
        };
        LineGroup {
            name: name.into(),
            tasks: judged.len(),
            out_of,
            filtered: hits(|it| it.filtered),
            unfiltered: self.settings.unfiltered.then(|| hits(|it| it.unfiltered)),
            frequent_edits: has_training.then(|| hits(|it| it.frequent_edits)),
            unchanged: hits(Judged::unchanged),
        }
    }

    fn origins(&self) -> BTreeMap<Origin, OriginCounts> {
        let mut counts = BTreeMap::<Origin, OriginCounts>::new();
        for Judged { origins, .. } in &self.judged {
            for &origin in origins {
                counts.entry(origin).or_default().tokens += 1;
            }
            if let Some(&farthest) = origins.iter().max() {
                counts.entry(farthest).or_default().fixes += 1;
            }
        }
        counts
    }
}

fn comparison(
    measure: &'static str,
    hits: impl Iterator<Item = (bool, bool)>,
) -> Result<LineComparison, Error> {
    let (first, second): (Vec<_>, Vec<_>) = hits.unzip();
    if first.is_empty() {
        return Err(Error::NoSharedSamples);
    }
    let count = |hits: &[bool]| hits.iter().filter(|&&hit| hit).count();
    Ok(LineComparison {
        measure,
        tasks: first.len(),
        first: count(&first),
        second: count(&second),
        test: mcnemar(&first, &second)?,
    })
}

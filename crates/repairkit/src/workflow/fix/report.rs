//! What `fix` found.

use repairkit_patch::{Exit, Outcome, Patch, Stage};
use repairkit_propose::{Change, Usage};
use serde::Serialize;

use super::{FixOptions, Tried};
use crate::workflow::commands::note_end_of_output;
use crate::workflow::{Monitor, Offer, Result, offer};

/// What [`Toolkit::fix`](crate::workflow::Toolkit::fix) found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Fixed {
    /// Best first, each with its status if it was tried.
    pub patches: Vec<Offer>,
    /// Those that pass with doubts. They are not among `patches`.
    pub doubtful: Vec<Offer>,
    /// What a model with a lossy target suggests.
    pub hints: Vec<Hint>,
    /// The diff of `chosen`.
    pub diff: Option<String>,
    /// The change that [`apply`](Self::apply) makes: the first patch that is recommended, or the
    /// first of all if none was tried. Untried findings of `check` make one patch together.
    #[serde(skip)]
    pub chosen: Option<Patch>,
    /// Whether it has been written.
    pub applied: bool,
    /// How the commands did before any patch, if there are any.
    pub unpatched: Option<Unpatched>,
    /// What a server was asked.
    #[serde(flatten)]
    pub usage: Usage,
    /// The rank of the chosen patch, if later ones were left untried for it.
    #[serde(skip)]
    pub(crate) leading: Option<usize>,
}

/// How each command ended before any patch: `passed`, `failed` or `timed_out`.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Unpatched {
    pub build: Option<&'static str>,
    pub test: Option<&'static str>,
}

/// A change in words, for a person to make.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Hint {
    pub path: String,
    pub line: u32,
    pub score: f64,
    pub hint: String,
}

impl Fixed {
    pub(super) fn new(tried: Tried, options: &FixOptions, monitor: &Monitor) -> Result<Self> {
        let judged = tried.judged.as_ref();
        let best = judged.and_then(|judged| judged.best());
        // Findings are separate bugs, so they make one patch. Candidates for a line are rivals.
        let chosen = match judged {
            Some(_) => best.map(|best| tried.patches[best].clone()),
            None if options.is_scan() => Patch::combine(&tried.patches)?,
            None => tried.patches.first().cloned(),
        };
        let mut fixed = Self {
            diff: chosen.as_ref().map(Patch::diff),
            unpatched: judged.map(|judged| Unpatched::of(&judged.baseline)),
            leading: best
                .filter(|_| tried.stopped_at_first)
                .map(|index| index + 1),
            chosen,
            ..Self::default()
        };
        (0..tried.suggestions.len()).for_each(|index| fixed.add(&tried, index));
        if fixed.chosen.is_none() {
            monitor.note(fixed.why_none(options));
            let runs = judged.iter().flat_map(|judged| &judged.baseline.runs);
            let mut failed =
                runs.filter(|run| run.exit != Exit::Passed && fixed.doubtful.is_empty());
            failed
                .next()
                .inspect(|run| note_end_of_output(&run.output, monitor));
        }
        Ok(fixed)
    }

    /// Writes the chosen patch to its file, if there is one and the monitor has not cancelled.
    pub fn apply(&mut self, monitor: &Monitor) -> Result<()> {
        let is_tested = self
            .unpatched
            .is_some_and(|unpatched| unpatched.test.is_some());
        let caveat = if is_tested {
            ""
        } else {
            "; the patch is untested"
        };
        self.applied = offer::apply(self.chosen.as_ref(), caveat, monitor)?;
        Ok(())
    }

    fn add(&mut self, tried: &Tried, index: usize) {
        let (suggestion, earlier) = (
            &tried.suggestions[index],
            self.patches.len() + self.doubtful.len(),
        );
        let (site, score) = (&suggestion.site, suggestion.score);
        match &suggestion.change {
            Change::Patch(patch) => {
                let verdict = tried
                    .judged
                    .as_ref()
                    .and_then(|judged| judged.verdicts.get(earlier));
                let doubts = verdict.map_or(&[][..], |verdict| &verdict.doubts);
                let mut offer = Offer::new(
                    earlier + 1,
                    patch,
                    score,
                    verdict.map(|verdict| verdict.outcome.status),
                    doubts,
                );
                offer.confidence = tried.confidences.get(index).copied();
                let list = if doubts.is_empty() {
                    &mut self.patches
                } else {
                    &mut self.doubtful
                };
                list.push(offer);
            }
            Change::Hint(hint) => self.hints.push(Hint {
                path: site
                    .file()
                    .map(|file| file.path().display().to_string())
                    .unwrap_or_default(),
                line: site.position().map_or(0, |position| position.line),
                score,
                hint: hint.text.clone(),
            }),
            _ => {}
        }
    }

    fn why_none(&self, options: &FixOptions) -> &'static str {
        if !self.doubtful.is_empty() {
            "no patch passed without doubts"
        } else if !self.patches.is_empty() {
            "no patch passed"
        } else if !self.hints.is_empty() {
            "the model's representation is lossy, so it gives hints and no patches"
        } else if options.is_scan() {
            "no site is suspicious enough; name a --line, or lower --threshold"
        } else {
            "the model has no patch to offer there"
        }
    }
}

impl Unpatched {
    fn of(baseline: &Outcome) -> Self {
        let ending = |stage| {
            Some(
                match baseline.runs.iter().find(|run| run.stage == stage)?.exit {
                    Exit::Passed => "passed",
                    Exit::TimedOut => "timed_out",
                    _ => "failed",
                },
            )
        };
        Self {
            build: ending(Stage::Build),
            test: ending(Stage::Test),
        }
    }
}

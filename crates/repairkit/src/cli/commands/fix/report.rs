//! What `fix` prints.

use std::io::{self, Write};

use repairkit_patch::{Exit, Outcome, Patch, Stage, Status};
use repairkit_repair::{Change, Suggestion};
use repairkit_search::{Doubt, Judged};
use serde::Serialize;

use crate::cli::output::comment;

#[derive(Default, Serialize)]
pub struct Report {
    patches: Vec<Offer>,
    /// Those that pass with doubts. They are not among `patches`.
    doubtful: Vec<Offer>,
    hints: Vec<Hint>,
    /// The change that `--apply` makes.
    diff: Option<String>,
    #[serde(skip)]
    chosen: Option<Patch>,
    pub applied: bool,
    unpatched: Option<Unpatched>,
    /// The rank of the first patch that is recommended, if later ones were left untried for it.
    #[serde(skip)]
    leading: Option<usize>,
}

/// How each command ended before any patch: `passed`, `failed` or `timed_out`.
#[derive(Serialize)]
struct Unpatched {
    build: Option<&'static str>,
    test: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Offer {
    pub rank: usize,
    pub path: String,
    pub line: u32,
    end_line: u32,
    new_line: String,
    score: f64,
    confidence: Option<f64>,
    diff: String,
    status: String,
    doubts: Vec<String>,
    #[serde(skip)]
    verdict: String,
    #[serde(skip)]
    pub patch: Patch,
}

#[derive(Serialize)]
struct Hint {
    path: String,
    line: u32,
    score: f64,
    hint: String,
}

impl Offer {
    pub fn new(
        rank: usize,
        patch: &Patch,
        score: f64,
        status: Option<Status>,
        doubts: &[Doubt],
    ) -> Self {
        Self {
            rank,
            path: patch.path().display().to_string(),
            line: patch.line(),
            end_line: patch.end_line(),
            new_line: patch.new_line(),
            score,
            confidence: None,
            diff: patch.diff(),
            status: status.map_or("untested".into(), |it| it.to_string().replace(' ', "_")),
            doubts: doubts.iter().map(Doubt::to_string).collect(),
            verdict: "untested".into(),
            patch: patch.clone(),
        }
    }

    /// All in comments, so that `git apply` never takes it.
    pub fn write_doubtful(&self, out: &mut dyn Write) -> io::Result<()> {
        comment(
            out,
            format!(
                "doubtful: {}:{} passes the tests, but",
                self.path, self.line
            ),
        )?;
        self.doubts
            .iter()
            .try_for_each(|doubt| comment(out, format!("   {doubt}")))?;
        let changes = self
            .diff
            .lines()
            .skip(2)
            .filter(|line| line.starts_with(['-', '+']));
        changes
            .into_iter()
            .try_for_each(|line| comment(out, format!("   {line}")))
    }
}

impl Unpatched {
    fn of(report: &Judged) -> Self {
        let ending = |stage| {
            let run = report.baseline.runs.iter().find(|it| it.stage == stage)?;
            Some(match run.exit {
                Exit::Passed => "passed",
                Exit::TimedOut => "timed_out",
                _ => "failed",
            })
        };
        Self {
            build: ending(Stage::Build),
            test: ending(Stage::Test),
        }
    }
}

impl Report {
    /// Only findings have `confidences`.
    pub fn new(
        suggestions: &[Suggestion],
        confidences: &[f64],
        validated: Option<&Judged>,
        stopped_at_first: bool,
    ) -> Self {
        let mut report = Self {
            unpatched: validated.map(Unpatched::of),
            leading: validated
                .and_then(|judged| Some(judged.best()? + 1))
                .filter(|_| stopped_at_first),
            ..Self::default()
        };
        for (index, suggestion) in suggestions.iter().enumerate() {
            let (site, score) = (&suggestion.site, suggestion.score);
            let path = site
                .file()
                .map(|file| file.path().display().to_string())
                .unwrap_or_default();
            let tried = report.patches.len() + report.doubtful.len();
            let judged = validated.and_then(|judged| judged.verdicts.get(tried));
            let outcome = judged.map(|judged| &judged.outcome);
            match &suggestion.change {
                Change::Patch(patch) => {
                    let doubts = judged.map_or(&[][..], |judged| &judged.doubts);
                    let offer =
                        Offer::new(tried + 1, patch, score, outcome.map(|it| it.status), doubts);
                    let list = if doubts.is_empty() {
                        &mut report.patches
                    } else {
                        &mut report.doubtful
                    };
                    list.push(Offer {
                        confidence: confidences.get(index).copied(),
                        verdict: outcome.map_or(offer.verdict.clone(), verdict),
                        ..offer
                    });
                }
                Change::Hint(hint) => report.hints.push(Hint {
                    path,
                    line: site.position().map_or(0, |position| position.line),
                    score,
                    hint: hint.text.clone(),
                }),
                _ => {}
            }
        }
        report
    }

    pub fn has_doubtful(&self) -> bool {
        !self.doubtful.is_empty()
    }

    pub fn choose(&mut self, patch: Option<&Patch>) {
        (self.diff, self.chosen) = (patch.map(Patch::diff), patch.cloned());
    }

    /// `git apply` and `patch` pass over the lines that start with `#`.
    pub fn write(&self, out: &mut dyn Write, as_one_diff: bool) -> io::Result<()> {
        let shown = (self.patches.iter())
            .filter(|offer| self.leading.is_none_or(|rank| rank == offer.rank));
        for Offer {
            rank,
            path,
            line,
            score,
            confidence,
            patch,
            verdict,
            ..
        } in shown
        {
            let merit = match confidence {
                Some(confidence) => format!("confidence {confidence:.2}"),
                None => format!("score {score:.2}"),
            };
            comment(out, format!("{rank}. {path}:{line}, {merit}, {verdict}"))?;
            if !as_one_diff {
                out.write_all(&patch.diff_bytes())?;
            }
        }
        self.doubtful
            .iter()
            .try_for_each(|offer| offer.write_doubtful(out))?;
        for Hint {
            path,
            line,
            score,
            hint,
        } in &self.hints
        {
            comment(
                out,
                format!("{path}:{line}, score {score:.2}, hint, not a patch: {hint}"),
            )?;
        }
        let together = self.chosen.as_ref().filter(|_| as_one_diff);
        out.write_all(&together.map(Patch::diff_bytes).unwrap_or_default())
    }
}

/// An outcome in words. JSON has its status.
pub fn verdict(outcome: &Outcome) -> String {
    match outcome.status {
        Status::Compilable if !outcome.passed() => "tests fail".into(),
        status => status.to_string(),
    }
}

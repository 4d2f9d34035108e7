//! What `fix` prints.

use std::io::{self, Write};

use repairkit_patch::{Exit, Outcome, Patch, Stage, Status};
use repairkit_repair::{Change, Suggestion};
use serde::Serialize;

use crate::cli::output::comment;

#[derive(Default, Serialize)]
pub struct Report {
    patches: Vec<Offer>,
    hints: Vec<Hint>,
    /// The change that `--apply` makes.
    diff: Option<String>,
    #[serde(skip)]
    chosen: Option<Patch>,
    pub applied: bool,
    unpatched: Option<Unpatched>,
    /// The index of the first patch that passes, if later ones were left untried for it.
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
    pub fn new(rank: usize, patch: &Patch, score: f64, status: Option<Status>) -> Self {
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
            verdict: "untested".into(),
            patch: patch.clone(),
        }
    }
}

impl Unpatched {
    fn of(report: &repairkit_patch::Report) -> Self {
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
        validated: Option<&repairkit_patch::Report>,
        stopped_at_first: bool,
    ) -> Self {
        let mut report = Self {
            unpatched: validated.map(Unpatched::of),
            leading: validated
                .and_then(|it| it.best())
                .filter(|_| stopped_at_first),
            ..Self::default()
        };
        for (index, suggestion) in suggestions.iter().enumerate() {
            let (site, score) = (&suggestion.site, suggestion.score);
            let path = site
                .file()
                .map(|file| file.path().display().to_string())
                .unwrap_or_default();
            let outcome = validated.and_then(|it| it.outcomes.get(report.patches.len()));
            match &suggestion.change {
                Change::Patch(patch) => {
                    let (rank, status) = (report.patches.len() + 1, outcome.map(|it| it.status));
                    let offer = Offer::new(rank, patch, score, status);
                    report.patches.push(Offer {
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

    pub fn choose(&mut self, patch: Option<&Patch>) {
        (self.diff, self.chosen) = (patch.map(Patch::diff), patch.cloned());
    }

    /// `git apply` and `patch` pass over the lines that start with `#`.
    pub fn write(&self, out: &mut dyn Write, as_one_diff: bool) -> io::Result<()> {
        let caveat = match self.unpatched.as_ref().and_then(|it| it.test) {
            Some("passed") => " (the tests also pass without a patch)",
            _ => "",
        };
        let shown = self
            .leading
            .map_or(&self.patches[..], |it| &self.patches[it..=it]);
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
            comment(
                out,
                format!("{rank}. {path}:{line}, {merit}, {verdict}{caveat}"),
            )?;
            if !as_one_diff {
                out.write_all(&patch.diff_bytes())?;
            }
        }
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

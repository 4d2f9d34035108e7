//! What `fix` prints.

use std::io::{self, Write};

use repairkit_repair::{Change, Suggestion};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report {
    patches: Vec<Offer>,
    hints: Vec<Hint>,
    /// The change that `--apply` makes.
    pub diff: Option<String>,
    pub applied: bool,
}

#[derive(Serialize)]
struct Offer {
    rank: usize,
    path: String,
    line: u32,
    end_line: u32,
    new_line: String,
    score: f64,
    confidence: Option<f64>,
    diff: String,
    status: String,
}

#[derive(Serialize)]
struct Hint {
    path: String,
    line: u32,
    score: f64,
    hint: String,
}

impl Report {
    /// Only findings have `confidences`.
    pub fn new(
        suggestions: &[Suggestion],
        confidences: &[f64],
        validated: Option<&repairkit_patch::Report>,
    ) -> Self {
        let mut report = Self::default();
        for (index, suggestion) in suggestions.iter().enumerate() {
            let (site, score) = (&suggestion.site, suggestion.score);
            let path = site
                .file()
                .map(|file| file.path().display().to_string())
                .unwrap_or_default();
            let outcome = validated.and_then(|it| it.outcomes.get(report.patches.len()));
            match &suggestion.change {
                Change::Patch(patch) => report.patches.push(Offer {
                    rank: report.patches.len() + 1,
                    path,
                    line: patch.line(),
                    end_line: patch.end_line(),
                    new_line: patch.new_line(),
                    score,
                    confidence: confidences.get(index).copied(),
                    diff: patch.diff(),
                    status: outcome.map_or("untested".into(), |it| {
                        it.status.to_string().replace(' ', "_")
                    }),
                }),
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

    /// `git apply` and `patch` pass over the lines that start with `#`.
    pub fn write(&self, out: &mut dyn Write, as_one_diff: bool) -> io::Result<()> {
        for Offer {
            rank,
            path,
            line,
            score,
            confidence,
            diff,
            status,
            ..
        } in &self.patches
        {
            let merit = match confidence {
                Some(confidence) => format!("confidence {confidence:.2}"),
                None => format!("score {score:.2}"),
            };
            writeln!(out, "# {rank}. {path}:{line}, {merit}, {status}")?;
            if !as_one_diff {
                write!(out, "{diff}")?;
            }
        }
        for Hint {
            path,
            line,
            score,
            hint,
        } in &self.hints
        {
            writeln!(
                out,
                "# {path}:{line}, score {score:.2}, hint, not a patch: {hint}"
            )?;
        }
        let together = self.diff.as_deref().filter(|_| as_one_diff);
        write!(out, "{}", together.unwrap_or_default())
    }
}

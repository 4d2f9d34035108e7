//! How near the first patch comes to the fix, by CodeBLEU of the function that holds it.

use repairkit_core::{ParsedFile, Role, Sample, Site, Span};
use repairkit_metrics::CodeBleuStats;
use repairkit_propose::{Candidate, Request};
use serde::Serialize;

use super::{Judged, origin};
use crate::code::{code_in, file_name};
use crate::sites::Scoring;
use crate::{CodeBleuScore, Error, ReportSettings, Tokeniser};

/// CodeBLEU of each task's function against the fixed one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineCodeBleu {
    /// With the first patch that passes the filter. A task without one keeps its function.
    pub system: CodeBleuScore,
    /// With no patch.
    pub unchanged: CodeBleuScore,
    /// How many tasks had a patch.
    pub patched: usize,
}

/// One task's counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Similarity {
    patched: Option<CodeBleuStats>,
    unchanged: CodeBleuStats,
}

impl Similarity {
    /// `None` for a language without CodeBLEU.
    pub fn new(sample: &Sample, request: &Request, candidates: &[Candidate]) -> Option<Self> {
        let (buggy, front_end) = (request.file(), request.front_end());
        file_name(front_end.language())?;
        let span = compared(request.site())?;
        // An edit inside the span leaves as many bytes after it.
        let after = buggy.span().end - span.end;
        let code = |file: &ParsedFile| {
            let end = file.span().end.saturating_sub(after);
            code_in(file, Span::new(span.start.min(end), end))
        };
        let fixed = code(sample.fixed.file()?);
        let mut first = request.clone();
        first.top = 1;
        let patched = first.admit(candidates).pop();
        let patched = patched.and_then(|best| front_end.reparse(buggy, best.patch()?.edit()).ok());
        Some(Self {
            patched: patched.map(|file| CodeBleuStats::new(&fixed, &code(&file))),
            unchanged: CodeBleuStats::new(&fixed, &code(buggy)),
        })
    }
}

impl LineCodeBleu {
    pub(super) fn of(tasks: &[&Judged], settings: &ReportSettings) -> Result<Option<Self>, Error> {
        let all = Vec::from_iter(tasks.iter().filter_map(|task| task.similarity));
        if all.is_empty() {
            return Ok(None);
        }
        let score = |stats: fn(&Similarity) -> CodeBleuStats, is_baseline| {
            let stats = Vec::from_iter(all.iter().map(stats));
            let scoring = Scoring::new(1, settings, is_baseline);
            let mut score = CodeBleuScore::new(&stats, scoring, Tokeniser::Lexer)?;
            score.total.signature = score.total.signature.with("of", "functions");
            Ok::<_, Error>(score)
        };
        Ok(Some(Self {
            system: score(|task| task.patched.unwrap_or(task.unchanged), false)?,
            unchanged: score(|task| task.unchanged, true)?,
            patched: all.iter().filter(|task| task.patched.is_some()).count(),
        }))
    }
}

/// A file that is one function, or else the site's lines and the method around them, if any.
fn compared(site: &Site) -> Option<Span> {
    let file = site.file()?;
    let outermost = file.nodes_with(Role::FUNCTION).next();
    if outermost.is_some_and(|function| function.tokens().len() == file.root().tokens().len()) {
        return Some(file.span());
    }
    let lines = file.source().lines_span(site.lines()?).ok()?;
    let method = origin::method_of(site).map_or(lines, |method| method.span());
    Some(Span::new(
        lines.start.min(method.start),
        lines.end.max(method.end),
    ))
}

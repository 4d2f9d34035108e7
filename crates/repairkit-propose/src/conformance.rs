//! Checks that a proposer keeps its side of the seam, on a file that it should have patches for.

use repairkit_core::{FrontEnd, ParsedFile, SourceFile};

use crate::{Candidate, Proposer, Request};

/// The most lines that it is asked about. They are spread over the file.
const MOST_LINES: usize = 20;

/// What a proposer must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// It answers for any line of code, if only with no candidates.
    Answers,
    /// Either all of an answer's candidates have a score or none has, and a score is a number.
    Scores,
    /// Asked again, it gives the same, unless it has an [identity](Proposer::identity).
    Determinism,
    /// It offers the same patches for the file with other line endings, with the same exception.
    LineEndings,
    /// For some line, one of its candidates is a patch: whole lines that parse and change the code.
    Patches,
}

/// A law that a proposer breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the proposer breaks the law {law:?}: {detail}")]
#[non_exhaustive]
pub struct Violation {
    /// The law.
    pub law: Law,
    /// What happened, and on which line.
    pub detail: String,
}

/// Tries each [`Law`] on a file that `front_end` has parsed, and stops at the first violation.
pub fn check(
    proposer: &dyn Proposer,
    file: &ParsedFile,
    front_end: &dyn FrontEnd,
) -> Result<(), Violation> {
    let (source, is_steady) = (file.source(), proposer.identity().is_none());
    let requests =
        (1..=source.line_count()).filter_map(|line| Request::line(file, line, front_end).ok());
    let requests: Vec<_> = requests.collect();
    let other = with_other_line_endings(source).and_then(|source| front_end.parse(source).ok());
    let mut has_patch = false;
    for request in requests
        .iter()
        .step_by(requests.len().div_ceil(MOST_LINES).max(1))
    {
        let line = request.lines().start;
        let violation = |law, what: &str| Violation {
            law,
            detail: format!("for line {line}, {what}"),
        };
        let ask = |request| {
            proposer
                .propose(request)
                .map_err(|error| violation(Law::Answers, &error.to_string()))
        };
        let candidates = ask(request)?;
        let scores = candidates.iter().filter_map(|it| it.score);
        if scores.clone().any(f64::is_nan) || ![0, candidates.len()].contains(&scores.count()) {
            return Err(violation(Law::Scores, "a score is missing or is NaN"));
        }
        if is_steady && ask(request)? != candidates {
            return Err(violation(
                Law::Determinism,
                "a second answer differs from the first",
            ));
        }
        let patches = new_lines(request, &candidates);
        let again = other
            .as_ref()
            .and_then(|file| Request::line(file, line, front_end).ok());
        if let Some(again) = again.filter(|_| is_steady)
            && new_lines(&again, &proposer.propose(&again).unwrap_or_default()) != patches
        {
            return Err(violation(
                Law::LineEndings,
                "LF and CRLF give different patches",
            ));
        }
        has_patch |= !patches.is_empty();
    }
    has_patch.then_some(()).ok_or_else(|| Violation {
        law: Law::Patches,
        detail: format!(
            "no candidate for {} is whole lines that parse and change the code",
            file.path().display()
        ),
    })
}

fn with_other_line_endings(source: &SourceFile) -> Option<SourceFile> {
    let text = match source.text().contains("\r\n") {
        true => source.text().replace("\r\n", "\n"),
        false => source.text().replace('\n', "\r\n"),
    };
    SourceFile::new(source.path(), text).ok()
}

fn new_lines(request: &Request, candidates: &[Candidate]) -> Vec<String> {
    let admitted = request.admit(candidates);
    admitted
        .iter()
        .filter_map(|suggestion| Some(suggestion.patch()?.new_line()))
        .collect()
}

//! What a proposer is asked, and what it answers.

use std::hash::Hash;
use std::ops::Range;

use rayon::prelude::*;
use repairkit_core::{Edit, FrontEnd, LineError, ParsedFile, Site};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{Error, Filter, Fingerprint, Mask, Meter, Suggestion};

/// Some lines of a file that are to be replaced.
#[derive(Clone)]
pub struct Request<'a> {
    /// What a file of predictions knows it by, such as a sample's id. It starts as `PATH:LINE`.
    pub id: String,
    /// How many candidates are wanted. It starts as 50.
    pub top: usize,
    /// How many candidates [`suggest`](crate::Proposer::suggest) is to filter those from, in one
    /// search. It starts as `None`, which leaves that to the proposer.
    pub width: Option<usize>,
    /// The output of a test that fails, if there is one.
    pub failure: Option<String>,
    /// What else is known of that test. It starts empty.
    pub evidence: Evidence,
    /// Counts what a server spends on it. It starts as one of its own.
    pub meter: Meter,
    front_end: &'a dyn FrontEnd,
    file: ParsedFile,
    site: Site,
    lines: Range<u32>,
}

/// What a failing test shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// Its code.
    pub test: Option<String>,
    /// The value that it wanted.
    pub expected: Option<String>,
    /// The value that it got.
    pub actual: Option<String>,
}

/// A replacement for a request's lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a candidate such as {\"text\": \"return a;\"}")]
#[non_exhaustive]
pub struct Candidate {
    /// Whole lines with their indentation: one, several, or none to delete.
    pub text: String,
    /// Higher is better. Unless all of a request's candidates have one, their order ranks them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

impl<'a> Request<'a> {
    /// For the lines that a site touches. `front_end` parsed its file.
    pub fn new(site: &Site, front_end: &'a dyn FrontEnd) -> Result<Self, Error> {
        let (file, lines) = site.file().zip(site.lines()).ok_or(Error::NoSource)?;
        Ok(Self {
            id: format!("{}:{}", file.path().display(), lines.start),
            top: 50,
            width: None,
            failure: None,
            evidence: Evidence::default(),
            meter: Meter::default(),
            front_end,
            file: file.clone(),
            site: site.clone(),
            lines,
        })
    }

    /// For one line, counted from 1, which must hold code.
    pub fn line(file: &ParsedFile, line: u32, front_end: &'a dyn FrontEnd) -> Result<Self, Error> {
        Self::new(
            &Site::line_of_code(file, line).map_err(at(file))?,
            front_end,
        )
    }

    /// For a [hunk](Site::hunk). An empty range asks for lines to insert before its start.
    pub fn hunk(
        file: &ParsedFile,
        lines: Range<u32>,
        front_end: &'a dyn FrontEnd,
    ) -> Result<Self, Error> {
        let is_text = |line| matches!(Site::line_of_code(file, line), Err(LineError::InString(_)));
        if !lines.is_empty() && lines.clone().all(is_text) {
            return Err(at(file)(LineError::InString(lines.start)));
        }
        Self::new(&Site::hunk(file, lines).map_err(at(file))?, front_end)
    }

    /// The [`failure`](Self::failure) without values from the environment, for a proposer that passes it on.
    pub fn masked_failure(&self) -> Option<String> {
        let failure = self.failure.as_ref()?;
        Some(Mask::near(self.file.path()).hide(failure))
    }

    /// The site that it was made for.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The file.
    pub fn file(&self) -> &ParsedFile {
        &self.file
    }

    /// The file's front end, which names its language.
    pub fn front_end(&self) -> &'a dyn FrontEnd {
        self.front_end
    }

    /// The numbers of the lines to replace.
    pub fn lines(&self) -> Range<u32> {
        self.lines.clone()
    }

    /// Those lines as they are, with their indentation and line endings.
    pub fn text(&self) -> &str {
        let source = self.file.source();
        &source.text()[source.lines_span(self.lines()).unwrap_or_default().range()]
    }

    /// The edit that puts a candidate in their place.
    pub fn edit(&self, candidate: &Candidate) -> Option<Edit> {
        self.file
            .source()
            .replace_lines(self.lines(), &candidate.text)
            .ok()
    }

    /// The lines' text after an edit, unless that reaches past them.
    pub fn text_after(&self, edit: &Edit) -> Option<String> {
        let start = self
            .file
            .source()
            .lines_span(self.lines())
            .unwrap_or_default()
            .start;
        edit.apply_at(self.text(), start).ok()
    }

    /// Those of some suggestions that stay within the lines, with their scores.
    pub fn candidates(&self, suggestions: &[Suggestion]) -> Vec<Candidate> {
        let as_text = |suggestion: &Suggestion| {
            let text = self.text_after(suggestion.patch()?.edit())?;
            Some(Candidate::scored(text, suggestion.score))
        };
        suggestions.iter().filter_map(as_text).collect()
    }

    /// The best [`top`](Self::top) candidates that change the code, differ from each other in more
    /// than spacing and comments, and add no syntax error. One without a score gets minus its index.
    ///
    /// One that adds a control character is dropped too, since a terminal would obey it in a diff.
    pub fn admit(&self, candidates: &[Candidate]) -> Vec<Suggestion> {
        let code = |edit: &Edit| Fingerprint::after(&self.file, edit, self.front_end);
        self.admit_by(candidates, Some(Fingerprint::of(&self.file)), code)
    }

    /// The same for candidates that are known to differ from the code and from each other. It spares
    /// a second parse of each.
    pub fn admit_distinct(&self, candidates: &[Candidate]) -> Vec<Suggestion> {
        self.admit_by(candidates, None, |edit| Some(edit.clone()))
    }

    fn admit_by<K: Eq + Hash + Send>(
        &self,
        candidates: &[Candidate],
        unchanged: Option<K>,
        key: impl Fn(&Edit) -> Option<K> + Sync,
    ) -> Vec<Suggestion> {
        let Ok(hunk) = Site::hunk(&self.file, self.lines()) else {
            return Vec::new();
        };
        let filter = Filter::new(&self.file, self.front_end);
        let read = |&(candidate, score): &(&Candidate, f64)| {
            let edit =
                (self.edit(candidate)).filter(|_| !adds_control(&self.file, &candidate.text))?;
            let edit = Some(edit).filter(|edit| filter.allows(edit))?;
            let code = key(&edit)?;
            let suggestion = Suggestion::of_edit(&hunk, edit, true, score)?;
            Some((code, suggestion))
        };
        let mut seen = FxHashSet::from_iter(unchanged);
        // In batches, so that a long list is parsed only as far as is needed.
        (Candidate::ranked(candidates).chunks(self.top.max(1)))
            .flat_map(|batch| batch.par_iter().filter_map(read).collect::<Vec<_>>())
            .filter_map(|(code, suggestion)| seen.insert(code).then_some(suggestion))
            .take(self.top)
            .collect()
    }
}

impl Candidate {
    /// One without a score.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            score: None,
        }
    }

    /// One with a score, such as its log-likelihood.
    pub fn scored(text: impl Into<String>, score: f64) -> Self {
        Self {
            text: text.into(),
            score: Some(score),
        }
    }

    /// The `count` best candidates, best first.
    pub fn best(candidates: &[Self], count: usize) -> Vec<Self> {
        let best = Self::ranked(candidates).into_iter().take(count);
        best.map(|(candidate, _)| candidate.clone()).collect()
    }

    /// The candidates best first, each with its score or else minus its index.
    pub fn ranked(candidates: &[Self]) -> Vec<(&Self, f64)> {
        let score = |candidate: &Self| candidate.score.filter(|score| !score.is_nan());
        let scores: Option<Vec<f64>> = candidates.iter().map(score).collect();
        let by_order = || {
            (0..candidates.len())
                .map(|index| 0.0 - index as f64)
                .collect()
        };
        let mut ranked: Vec<_> = candidates
            .iter()
            .zip(scores.unwrap_or_else(by_order))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

/// How wide a search is for `top` patches of a line, since the filter drops many of its candidates.
pub fn search_width(top: usize) -> usize {
    const WIDEST: usize = 10_000;
    top.saturating_mul(6).min(WIDEST)
}

fn at(file: &ParsedFile) -> impl Fn(LineError) -> Error {
    |cause| Error::Line {
        path: file.path().into(),
        cause,
    }
}

pub(crate) fn adds_control(file: &ParsedFile, text: &str) -> bool {
    controls(text).any(|control| controls(file.source().text()).all(|old| old != control))
}

/// The control characters that are neither spacing nor a line ending.
fn controls(text: &str) -> impl Iterator<Item = char> {
    let characters = text.lines().flat_map(str::chars);
    characters.filter(|c| c.is_control() && !matches!(c, '\t' | '\u{c}'))
}

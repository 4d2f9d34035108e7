//! A line or a hunk as its words: its tokens, and for a hunk its layout.

use std::ops::Range;

use repairkit_core::{ParsedFile, Shape, Site, Span, TokenRef};

use super::offside::Levels;
use crate::Error;

/// The word between two lines of code. Like every word of layout it starts with a line break,
/// which no token of a line holds.
pub(crate) const BREAK: &str = "\n";

/// A line or a hunk that has source.
pub(crate) struct Line<'a> {
    pub file: &'a ParsedFile,
    /// From its first token to its last. For a hunk without code, the hunk's start.
    pub span: Span,
    pub tokens: Vec<TokenRef<'a>>,
    pub words: Vec<&'a str>,
    /// Its line numbers, if it is a hunk.
    pub hunk: Option<Range<u32>>,
}

/// One line of a file, without its ending.
pub(crate) struct Row<'a> {
    pub number: u32,
    pub text: &'a str,
    pub indent: &'a str,
    /// What lies between the indentation and the code.
    pub lead: &'a str,
    /// A token of several lines is cut to this one.
    pub tokens: Vec<TokenRef<'a>>,
    /// What follows the code, or the indentation if there is no code.
    pub trail: &'a str,
    /// Whether it starts inside a token, whose text its indentation then is.
    pub is_in_token: bool,
}

impl<'a> Line<'a> {
    pub fn of(site: &'a Site) -> Result<Self, Error> {
        let (file, span) = site.file().zip(site.span()).ok_or(Error::NeedsSource)?;
        let Shape::Hunk(lines) = site.shape() else {
            let tokens: Vec<_> = file.tokens(span).collect();
            let words = tokens.iter().map(|token| token.text).collect();
            return Ok(Self {
                file,
                span,
                tokens,
                words,
                hunk: None,
            });
        };
        let (mut tokens, mut words) = (Vec::new(), Vec::new());
        let mut levels = Levels::before(file, lines.start);
        for row in code_rows(file, lines.clone()) {
            words.extend((!words.is_empty()).then_some(BREAK));
            words.extend(
                levels
                    .iter_mut()
                    .flat_map(|levels| levels.enter(row.indent)),
            );
            words.extend(row.texts());
            tokens.extend(row.tokens);
        }
        let span = match tokens.first().zip(tokens.last()) {
            Some((first, last)) => Span::new(first.span.start, last.span.end),
            None => Span::new(span.start, span.start),
        };
        Ok(Self {
            file,
            span,
            tokens,
            words,
            hunk: Some(lines.clone()),
        })
    }
}

impl<'a> Row<'a> {
    pub fn texts(&self) -> Vec<&'a str> {
        self.tokens.iter().map(|token| token.text).collect()
    }
}

/// Those of these lines that the file has.
pub(crate) fn rows(file: &ParsedFile, lines: Range<u32>) -> impl Iterator<Item = Row<'_>> {
    lines.filter_map(|number| {
        let (whole, all) = (file.source().line_span(number)?, file.source().text());
        let text = &all[whole.range()];
        let trimmed = file.source().trimmed_line_span(number)?;
        let (start, tokens) = (trimmed.start, Vec::from_iter(file.tokens(trimmed)));
        let code_start = tokens.first().map_or(start, |token| token.span.start);
        let code_end = tokens.last().map_or(start, |token| token.span.end);
        let ending_before = Span::new(whole.start.saturating_sub(1), whole.start);
        Some(Row {
            number,
            text,
            indent: &all[Span::new(whole.start, start).range()],
            lead: &all[Span::new(start, code_start).range()],
            trail: &all[Span::new(code_end, whole.end).range()],
            is_in_token: file.tokens(ending_before).len() > 0,
            tokens,
        })
    })
}

/// Those of these lines that hold code.
pub(crate) fn code_rows(file: &ParsedFile, lines: Range<u32>) -> impl Iterator<Item = Row<'_>> {
    rows(file, lines).filter(|row| !row.tokens.is_empty())
}

pub(crate) fn is_layout(word: &str) -> bool {
    word.starts_with(BREAK)
}

//! Lines as sites.

use crate::{ParsedFile, Shape, Site, Span, Surroundings};

/// Why a line is not a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    /// The number is 0.
    #[error("there is no line 0: lines count from 1")]
    Zero,
    /// The file is shorter.
    #[error("line {line} is past the end of the file, whose last line is {last}")]
    #[non_exhaustive]
    PastTheEnd {
        /// The line asked for.
        line: u32,
        /// The file's last line.
        last: u32,
    },
    /// The line holds only white space.
    #[error("line {0} is blank")]
    Blank(u32),
    /// The line holds only a comment.
    #[error("line {0} is a comment")]
    Comment(u32),
}

impl Site {
    /// The code on a line, counted from 1, without its indentation or a trailing comment.
    pub fn line(file: &ParsedFile, line: u32) -> Result<Site, LineError> {
        let source = file.source();
        let whole = source.line_span(line).ok_or_else(|| match line {
            0 => LineError::Zero,
            _ => LineError::PastTheEnd {
                line,
                last: source.line_count(),
            },
        })?;
        let text = &source.text()[whole.range()];
        let indentation = (text.len() - text.trim_start().len()) as u32;
        let trimmed = Span::new(
            whole.start + indentation,
            whole.start + text.trim_end().len() as u32,
        );
        if trimmed.is_empty() {
            return Err(LineError::Blank(line));
        }
        let span = code_in(file, trimmed).ok_or(LineError::Comment(line))?;
        Ok(Site::located(
            file.covering(span),
            span,
            Shape::Line(line),
            Surroundings::default(),
        ))
    }
}

/// The part of a span from its first token to its last.
pub(crate) fn code_in(file: &ParsedFile, span: Span) -> Option<Span> {
    let mut tokens = file.tokens(span);
    let first = tokens.next()?;
    Some(Span::new(
        first.span.start,
        tokens.next_back().unwrap_or(first).span.end,
    ))
}

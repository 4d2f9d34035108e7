//! Lines and hunks as sites.

use std::ops::Range;

use crate::{Edit, ParsedFile, Shape, Site, SourceFile, Span};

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
    /// The line lies inside a string of several lines, such as a text block.
    #[error("line {0} lies inside a string, and is not code")]
    InString(u32),
    /// A range ends before it starts.
    #[error("the range from line {0} ends before it starts")]
    Reversed(u32),
}

impl Site {
    /// The code on a line, counted from 1, without its indentation or a trailing comment.
    pub fn line(file: &ParsedFile, line: u32) -> Result<Site, LineError> {
        let source = file.source();
        let trimmed = source.trimmed_line_span(line).ok_or_else(|| match line {
            0 => LineError::Zero,
            _ => LineError::PastTheEnd {
                line,
                last: source.line_count(),
            },
        })?;
        if trimmed.is_empty() {
            return Err(LineError::Blank(line));
        }
        let span = code_in(file, trimmed).ok_or(LineError::Comment(line))?;
        Ok(Site::located(file.covering(span), span, Shape::Line(line)))
    }

    /// As [`line`](Self::line), for a line that is to be patched. One inside a string is refused.
    pub fn line_of_code(file: &ParsedFile, line: u32) -> Result<Site, LineError> {
        let site = Self::line(file, line)?;
        let whole = file.source().line_span(line).unwrap_or_default();
        let around = Span::new(whole.start.saturating_sub(1), whole.end + 1);
        let first = file.tokens(around).next();
        let is_inside = line > 1 && first.is_some_and(|token| token.span.contains(around));
        (!is_inside)
            .then_some(site)
            .ok_or(LineError::InString(line))
    }

    /// Whole lines, counted from 1, with their indentation, comments and line endings. They need
    /// hold no code. An empty range is the place before its start, where lines can be inserted.
    ///
    /// ```
    /// # use repairkit_core::{FrontEnd, Site, SourceFile};
    /// # fn delete(front_end: &dyn FrontEnd) -> Result<(), Box<dyn std::error::Error>> {
    /// let file = front_end.parse(SourceFile::new("a.js", "a();\nb();\nc();\n")?)?;
    /// let hunk = Site::hunk(&file, 2..4)?;
    /// let deleted = front_end.edited(&hunk, &file.source().replace_lines(2..4, "")?)?;
    /// assert_eq!(deleted.lines(), Some(2..2));
    /// # Ok(()) }
    /// ```
    pub fn hunk(file: &ParsedFile, lines: Range<u32>) -> Result<Site, LineError> {
        let span = file.source().lines_span(lines.clone())?;
        let node = match (code_in(file, span), span.start.checked_sub(1)) {
            (Some(code), _) => file.covering(code),
            // Without code of its own, it must not pass for a part of what starts on the next line.
            (None, Some(before)) => file.covering(Span::new(before, span.end + 1)),
            (None, None) => file.root(),
        };
        Ok(Site::located(node, span, Shape::Hunk(lines)))
    }

    /// The numbers of the lines that it touches.
    pub fn lines(&self) -> Option<Range<u32>> {
        if let Shape::Hunk(lines) = self.shape() {
            return Some(lines.clone());
        }
        let (file, span) = self.file().zip(self.span())?;
        Some(file.position(span.start).line..file.position(span.end).line + 1)
    }
}

impl ParsedFile {
    /// Whether a line, counted from 1, starts inside a `/* */` comment.
    pub fn starts_in_comment(&self, line: u32) -> bool {
        let Ok(Span { end, .. }) = self.source().lines_span(line..line) else {
            return false;
        };
        let previous = self.token_before(end);
        let gap = self.borrow(Span::new(previous.map_or(0, |it| it.span.end), end));
        let mut rest = gap.trim_start_matches('\u{feff}').trim_start();
        while !rest.is_empty() {
            let after = match rest
                .strip_prefix("/*")
                .map(|comment| comment.split_once("*/"))
            {
                Some(None) => return true,
                Some(closed) => closed,
                None => rest.split_once('\n'),
            };
            rest = after.map_or("", |(_, after)| after.trim_start());
        }
        false
    }
}

impl SourceFile {
    /// The bytes of whole lines, counted from 1, with their line endings.
    pub fn lines_span(&self, lines: Range<u32>) -> Result<Span, LineError> {
        let last = self.line_count();
        let length = self.text().len() as u32;
        let start = |line| self.line_span(line).map_or(length, |it| it.start);
        match lines {
            Range { start: 0, .. } => Err(LineError::Zero),
            Range { start, end } if end < start => Err(LineError::Reversed(start)),
            Range { end, .. } if end > last + 1 => Err(LineError::PastTheEnd {
                line: end - 1,
                last,
            }),
            _ => Ok(Span::new(start(lines.start), start(lines.end))),
        }
    }

    /// The edit that puts the lines of `text` in the place of whole lines, with this file's line
    /// endings. Empty text deletes them, and an empty range inserts.
    pub fn replace_lines(&self, lines: Range<u32>, text: &str) -> Result<Edit, LineError> {
        let (span, whole) = (self.lines_span(lines)?, self.text());
        let near = &whole[..span.end as usize];
        let newline = near.rfind('\n').or(whole.find('\n'));
        let is_crlf = newline.is_some_and(|at| whole[..at].ends_with('\r'));
        let ending = if is_crlf { "\r\n" } else { "\n" };
        // The file's own byte-order mark stands before its first line, and stays.
        let joined = Vec::from_iter(text.trim_start_matches('\u{feff}').lines()).join(ending);
        let is_open = self.position(span.end).column > 1;
        let replacement = match (is_open, span.is_empty()) {
            _ if text.is_empty() => joined,
            // The file's last line has no ending, and that stays so.
            (true, true) => [ending, &joined].concat(),
            (true, false) => joined,
            (false, _) => joined + ending,
        };
        Ok(Edit::new(span, replacement))
    }
}

/// The part of a span from its first token to its last.
pub(crate) fn code_in(file: &ParsedFile, span: Span) -> Option<Span> {
    let mut tokens = file.tokens(span);
    let first = tokens.next()?;
    let last = tokens.next_back().unwrap_or(first);
    Some(Span::new(first.span.start, last.span.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_lines_are_replaced_however_the_file_was_saved() {
        for (lines, text, expected) in [
            (2..3, "x\ny", "a\nx\ny\nc\n"),
            (1..3, "x\r\n", "x\nc\n"),
            (3..4, "x", "a\nb\nx\n"),
            (1..1, "x", "x\na\nb\nc\n"),
            (4..4, "x", "a\nb\nc\nx\n"),
            (1..2, "\u{feff}x", "x\nb\nc\n"),
            (1..3, "", "c\n"),
            (2..3, "\n", "a\n\nc\n"),
        ] {
            let ways: [fn(&str) -> String; 3] = [
                |text| text.into(),
                |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
                |text| text.trim_end().into(),
            ];
            for saved in ways {
                let file = SourceFile::new("a.js", saved("a\nb\nc\n")).unwrap();
                let edit = file.replace_lines(lines.clone(), text).unwrap();
                assert_eq!(edit.apply(file.text()).unwrap(), saved(expected));
            }
        }
    }

    #[test]
    fn a_range_outside_the_file_is_refused_with_its_reason() {
        let file = SourceFile::new("a.js", "a\nb\n").unwrap();
        let error = |start, end| file.lines_span(start..end).unwrap_err();
        assert_eq!(error(0, 1), LineError::Zero);
        assert_eq!(error(2, 1), LineError::Reversed(2));
        assert_eq!(error(2, 4), LineError::PastTheEnd { line: 3, last: 2 });
    }
}

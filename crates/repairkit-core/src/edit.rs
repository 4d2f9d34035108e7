//! Changes to text.

use serde::{Deserialize, Serialize};

use crate::{ParsedFile, Span};

/// A change: a span and the text that takes its place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    /// The bytes to replace.
    pub span: Span,
    /// What replaces them.
    pub replacement: String,
}

/// An edit whose span lies outside the text or cuts a character in two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the edit of bytes {}..{} does not fit the text it is applied to", .0.start, .0.end)]
pub struct EditError(pub Span);

impl Edit {
    /// Replaces `span` with `replacement`.
    pub fn new(span: Span, replacement: impl Into<String>) -> Self {
        Self {
            span,
            replacement: replacement.into(),
        }
    }

    /// A file's text with the edit made. Every byte outside the span stays as it was.
    pub fn apply(&self, text: &str) -> Result<String, EditError> {
        self.apply_at(text, 0)
    }

    /// As [`apply`](Self::apply), for a piece of the file that starts at byte `offset`.
    pub fn apply_at(&self, piece: &str, offset: u32) -> Result<String, EditError> {
        let halves = || {
            let start = self.span.start.checked_sub(offset)? as usize;
            let end = start + self.span.end.checked_sub(self.span.start)? as usize;
            Some((piece.get(..start)?, piece.get(end..)?))
        };
        let (before, after) = halves().ok_or(EditError(self.span))?;
        Ok([before, &self.replacement, after].concat())
    }

    /// The same change without the text that it restates at either end, if it fits the file.
    pub fn trimmed(&self, file: &ParsedFile) -> Option<Self> {
        let (old, new) = (file.slice(self.span), self.replacement.as_str());
        if old.len() != self.span.range().len() || self.span.start > self.span.end {
            return None;
        }
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            let same = pairs.take_while(|(a, b)| a == b);
            same.map(|(a, _)| a.len_utf8()).sum::<usize>()
        };
        let head = shared(&mut old.chars().zip(new.chars()));
        let tail = shared(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
        let span = Span::new(self.span.start + head as u32, self.span.end - tail as u32);
        Some(Self::new(span, &new[head..new.len() - tail]))
    }

    /// Where `around`, a span that contains the edit, lies once the edit is made.
    pub fn resize(&self, around: Span) -> Span {
        let kept = around.end.saturating_sub(self.span.len());
        let end = kept.saturating_add(self.replacement.len() as u32);
        Span::new(around.start, end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_outside_the_span_stay() {
        let edit = Edit::new(Span::new(6, 7), "<=");
        assert_eq!(
            edit.apply("\u{feff}é < b\r\n").unwrap(),
            "\u{feff}é <= b\r\n"
        );
        assert_eq!(edit.apply_at("é < b", 3).unwrap(), "é <= b");
        assert_eq!(edit.resize(Span::new(3, 9)), Span::new(3, 10));
    }

    #[test]
    fn a_span_that_does_not_fit_is_an_error() {
        for span in [Span::new(1, 2), Span::new(0, 9), Span::new(2, 0)] {
            assert_eq!(Edit::new(span, "").apply("éa"), Err(EditError(span)));
        }
    }
}

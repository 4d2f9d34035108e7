//! Reading a file's tokens.

use std::ops::Range;

use crate::{ParsedFile, Span, Token, TokenRef};

/// The tokens of a span in source order. Its length, `rev` and `nth` take constant time.
///
/// A token that reaches outside the span, such as a string of several lines, is cut to it.
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    pub(crate) file: &'a ParsedFile,
    pub(crate) indices: Range<u32>,
    pub(crate) within: Span,
}

impl<'a> Tokens<'a> {
    /// The text of each.
    pub fn texts(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        self.map(|token| token.text)
    }

    #[inline]
    fn get(&self, index: u32) -> TokenRef<'a> {
        let Token { kind, span } = self.file.token(index);
        let span = Span::new(
            span.start.max(self.within.start),
            span.end.min(self.within.end),
        );
        TokenRef {
            kind,
            span,
            text: self.file.borrow(span),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = TokenRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.indices.next().map(|index| self.get(index))
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.indices.nth(n).map(|index| self.get(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl DoubleEndedIterator for Tokens<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.indices.next_back().map(|index| self.get(index))
    }
}

impl ExactSizeIterator for Tokens<'_> {}

//! Writing a site's tokens.

use std::ops::Range;

use repairkit_core::{Operand, Operator, Site};

use crate::builtin::line::pieces;
use crate::layout::{Layout, Part};
use crate::{Decoded, Error, token};

/// Collects a site's tokens, and remembers which of them are its operands, its operator or its line.
#[derive(Debug)]
pub struct Writer {
    tokens: Vec<String>,
    parts: Vec<Part>,
    /// The tokens of each site that was written as a line. All but one are context.
    lines: Vec<(Site, Range<usize>)>,
    is_in_operand: bool,
}

impl Writer {
    /// Writes a word of the format itself, as it is. Spell a new one as `<LIKE_THIS>`, and no
    /// source text can be mistaken for it.
    pub fn marker(&mut self, marker: impl Into<String>) {
        self.tokens.push(marker.into());
    }

    /// Writes source text as one token, [escaped](token::escape) if it looks like `<A_MARKER>`.
    pub fn text(&mut self, text: &str) {
        self.tokens.push(token::escape(text));
    }

    /// Writes a name or a literal's value as one token. It is escaped as [`text`](Self::text) is,
    /// and also if it spells an operator, a separator, or a marker such as `ID` or `Var_1`.
    pub fn word(&mut self, word: &str) {
        self.tokens.push(token::escape_word(word));
    }

    /// Writes a name that a tokenizer has split, as `row ##Count`. The first piece is a [`word`](Self::word).
    pub fn pieces(&mut self, pieces: &[String]) {
        self.markers(token::of_pieces(pieces, token::escape_word));
    }

    /// Writes an operand's name as a [`word`](Self::word), or a marker such as `<function>` if it
    /// has none.
    pub fn name(&mut self, operand: &Operand) {
        if operand.is_named {
            self.word(&operand.name)
        } else {
            self.marker(&operand.name)
        }
    }

    /// Writes the site's operator. Decoding accepts any operator in its place.
    pub fn operator(&mut self, operator: Operator) {
        if !self.is_in_operand {
            self.parts.push(Part::Operator(self.tokens.len()));
        }
        self.marker(operator.symbol());
    }

    /// Writes the site's next operand. Decoding accepts any of the site's operands in its place,
    /// so what `write` writes must not depend on the place.
    pub fn operand(&mut self, write: impl FnOnce(&mut Self)) {
        if self.is_in_operand {
            return write(self);
        }
        let start = self.tokens.len();
        self.is_in_operand = true;
        write(self);
        self.is_in_operand = false;
        self.parts.push(Part::Operand(start..self.tokens.len()));
    }

    /// Writes each [`operand`](Self::operand), with the operator or commas between them.
    pub fn operands(&mut self, site: &Site, mut write: impl FnMut(&mut Self, &Operand)) {
        for (place, operand) in site.operands().iter().enumerate() {
            self.separator(site, place);
            self.operand(|out| write(out, operand));
        }
    }

    /// Writes the tokens of a line or a hunk, as `LINE` does. For the site that is being written, they
    /// alone are the target, and whatever stands around them is context that a model only reads.
    /// Decoding accepts any tokens, and keeps the spacing and the comments of what is unchanged.
    pub fn line(&mut self, site: &Site) -> Result<(), Error> {
        self.line_in_pieces(site, |token| vec![token.to_owned()])
    }

    /// As [`line`](Self::line), with each token as the [`pieces`](Self::pieces) that `split` cuts it
    /// into. Joined, they must be the token.
    pub fn line_in_pieces(
        &mut self,
        site: &Site,
        split: impl FnMut(&str) -> Vec<String>,
    ) -> Result<(), Error> {
        let start = self.tokens.len();
        self.markers(pieces::write(site, split)?);
        self.lines.push((site.clone(), start..self.tokens.len()));
        Ok(())
    }

    pub(crate) fn markers(&mut self, markers: impl IntoIterator<Item = String>) {
        self.tokens.extend(markers);
    }

    /// Writes what stands before the operand in `place`.
    pub(crate) fn separator(&mut self, site: &Site, place: usize) {
        match site.operator() {
            _ if place == 0 => {}
            Some(operator) => self.operator(operator),
            None => self.marker(","),
        }
    }

    pub(crate) fn new() -> Self {
        Self {
            tokens: Vec::with_capacity(16),
            parts: Vec::new(),
            lines: Vec::new(),
            is_in_operand: false,
        }
    }

    pub(crate) fn into_tokens(self) -> Vec<String> {
        self.tokens
    }

    /// What a model should write, of the tokens of `site`.
    pub(crate) fn into_target(mut self, site: &Site) -> Vec<String> {
        match self.line_of(site) {
            Some(range) => self.tokens.drain(range).collect(),
            None => self.tokens,
        }
    }

    /// The change that a target describes, where these are the tokens of `site` as written.
    pub(crate) fn decode(&self, site: &Site, target: &[String]) -> Result<Decoded, Error> {
        match self.line_of(site) {
            Some(_) => pieces::decode(site, target),
            None => self.layout().read(site, target)?.apply(site),
        }
    }

    fn line_of(&self, site: &Site) -> Option<Range<usize>> {
        let mut lines = self.lines.iter();
        let (_, range) =
            lines.find(|(line, _)| (line.shape(), line.span()) == (site.shape(), site.span()))?;
        Some(range.clone())
    }

    pub(crate) fn layout(&self) -> Layout<'_> {
        Layout::new(&self.tokens, &self.parts)
    }
}

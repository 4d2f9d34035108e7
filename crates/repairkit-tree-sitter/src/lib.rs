#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod check;
mod convert;
mod grammar;
mod parser;

use std::fmt;
use std::marker::PhantomData;
use std::path::Path;

use repairkit_core::{EditCheck, FrontEnd, ParseError, ParsedFile, SourceFile, Span, Token, Tree};
pub use tree_sitter_language::LanguageFn;

use crate::check::SyntaxCheck;
use crate::grammar::Tables;
pub use crate::grammar::{Grammar, Kind};

/// The front end of a grammar. Node kinds and fields have tree-sitter's names.
pub struct TreeSitter<G>(Tables, PhantomData<fn() -> G>);

impl<G: Grammar> TreeSitter<G> {
    /// Asks `G` about each of its node kinds.
    pub fn new() -> Self {
        Self(Tables::new::<G>(), PhantomData)
    }

    /// The tokens and tree for an [overlay](ParsedFile::overlay): those of the node of this kind
    /// that spans exactly `within`, if `text` has one and has no syntax error.
    pub fn fragment(&self, text: &str, within: Span, kind: &str) -> Option<(Vec<Token>, Tree)> {
        let (syntax, range) = (parser::parse_clean(&self.0, text, None)?, within.range());
        let deepest = (syntax.root_node()).named_descendant_for_byte_range(range.start, range.end);
        let node = std::iter::successors(deepest, |node| node.parent())
            .take_while(|node| node.byte_range() == range)
            .find(|node| node.kind() == kind)?;
        Some(convert::flatten::<G>(&self.0, node, text, within))
    }

    /// As [`parse`](FrontEnd::parse), but it gives up at the first syntax error, which is faster.
    pub fn parse_clean(&self, source: SourceFile) -> Option<ParsedFile> {
        let syntax = parser::parse_clean(&self.0, source.text(), None)?;
        Some(self.convert(source, &syntax))
    }

    fn convert(&self, source: SourceFile, syntax: &tree_sitter::Tree) -> ParsedFile {
        let (text, root) = (source.text(), syntax.root_node());
        let whole = Span::new(0, text.len() as u32);
        let (tokens, tree) = convert::flatten::<G>(&self.0, root, text, whole);
        ParsedFile::with_semantics(source, tokens, tree, G::SEMANTICS)
    }
}

impl<G: Grammar> FrontEnd for TreeSitter<G> {
    fn language(&self) -> &'static str {
        G::LANGUAGE
    }

    fn accepts(&self, path: &Path) -> bool {
        let found = path.extension().unwrap_or_default();
        (G::EXTENSIONS.iter()).any(|extension| found.eq_ignore_ascii_case(extension))
    }

    fn parse(&self, source: SourceFile) -> Result<ParsedFile, ParseError> {
        let syntax = parser::parse(&self.0, source.text(), None)?;
        Ok(self.convert(source, &syntax))
    }

    /// For many edits of one file, [`edit_check`](FrontEnd::edit_check) is much faster.
    fn syntax_errors(&self, source: &SourceFile) -> usize {
        SyntaxCheck::new(&self.0, source).map_or(usize::MAX, |check| check.errors)
    }

    fn edit_check(&self, source: &SourceFile) -> EditCheck<'_> {
        let check = SyntaxCheck::new(&self.0, source);
        Box::new(move |edit| check.as_ref().is_ok_and(|check| check.allows(edit)))
    }
}

impl<G: Grammar> Default for TreeSitter<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Grammar> fmt::Debug for TreeSitter<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TreeSitter({})", G::LANGUAGE)
    }
}

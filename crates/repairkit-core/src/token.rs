//! Tokens. Comments and white space are not tokens.

use crate::Span;

/// What a token is, in any language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TokenKind {
    /// A name.
    Identifier,
    /// A reserved word, including `this`, `true`, `false` and `null`.
    Keyword,
    /// A number literal.
    Number,
    /// A string or character literal, with its quotes.
    String,
    /// A regular expression literal.
    Regex,
    /// A piece of a template literal, or text between JSX tags.
    Text,
    /// An operator, bracket or separator.
    Punctuation,
}

/// A token as a front end gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub span: Span,
}

/// A token with its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TokenRef<'a> {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub span: Span,
    /// Its source text.
    pub text: &'a str,
}

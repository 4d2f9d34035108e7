//! Markers, and the tokens that stand for source text.

use crate::lines::offside::{DEDENT, INDENT};
use crate::lines::rows::{BREAK, Line};
use crate::{Error, token};

pub(super) const START_BUG: &str = "<START_BUG>";
pub(super) const END_BUG: &str = "<END_BUG>";
/// The words that give a hunk's layout, and the markers that stand for them.
const LAYOUT: [(&str, &str); 3] = [(BREAK, "<NL>"), (INDENT, "<INDENT>"), (DEDENT, "<DEDENT>")];

/// The marker of the place before the token with this index.
pub(super) fn position(index: usize) -> String {
    format!("@{index}")
}

/// The token for one of a site's words.
pub(super) fn spell(word: &str) -> String {
    let layout = LAYOUT.iter().find(|(text, _)| *text == word);
    layout.map_or_else(|| escape(word), |(_, marker)| (*marker).to_owned())
}

/// The word that a predicted token stands for.
pub(super) fn read<'a>(token: &'a str, line: &Line<'_>) -> Result<&'a str, Error> {
    if line.hunk.is_some() {
        if let Some((word, _)) = LAYOUT.iter().find(|(_, marker)| *marker == token) {
            return Ok(word);
        }
        // Between two parts of a template, a space can be a token.
        if !token.is_empty() && token.chars().all(|c| c == ' ' || c == '\t') {
            return Ok(token);
        }
    }
    source_text(token)
}

/// The token for source text, which is never read as a marker or a position.
pub(super) fn escape(text: &str) -> String {
    match is_position(text) {
        true => ["\\", text].concat(),
        false => token::escape(text),
    }
}

pub(super) fn is_position(token: &str) -> bool {
    (token.strip_prefix('@'))
        .is_some_and(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
}

/// The text that a predicted token puts on the line.
fn source_text(token: &str) -> Result<&str, Error> {
    let text = token::unescape(token);
    let problem = if token::is_bracketed(token) || is_position(token) {
        "is a marker, not source text"
    } else if text.trim().is_empty() {
        "is blank"
    } else if text.contains('\n') {
        "holds a line break"
    } else {
        return Ok(text);
    };
    Err(Error::Undecodable(format!("{token:?} {problem}")))
}

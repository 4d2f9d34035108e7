//! Representations of lines and hunks, for any language: `LINE`, `ABC`, `EDIT` and `rk-SCOPE`.

mod context;
mod diff;
mod edit;
mod indent;
mod index;
mod names;
mod offside;
mod reading;
mod render;
mod rewrite;
mod rows;
mod scoped;
mod spacing;
mod surroundings;
mod tags;

use std::sync::Arc;

use repairkit_core::{Edit, Protocol, Site, SiteKind};
use serde::de::DeserializeOwned;

pub use self::context::{BuggyContext, ContextScope};
pub use self::edit::LineEdit;
use self::offside::{DEDENT, INDENT};
pub(crate) use self::reading::reads_as;
use self::rows::{BREAK, Line};
pub use self::scoped::ScopedEdit;
use crate::{Codec, Decoded, Error, Fitter, Info, Input, Patch, Registry, Representation};
use crate::{State, Stateless, Writer, token};

const START_BUG: &str = "<START_BUG>";
const END_BUG: &str = "<END_BUG>";
/// The words that give a hunk's layout, and the markers that stand for them.
const LAYOUT: [(&str, &str); 3] = [(BREAK, "<NL>"), (INDENT, "<INDENT>"), (DEDENT, "<DEDENT>")];

pub(super) fn register(registry: &mut Registry) -> Result<(), Error> {
    let paper = BuggyContext::default;
    registry.register(Stateless::new(info("LINE"), WholeLine))?;
    registry.register(paper().named("ABC"))?;
    registry.register(paper().limit(Some(500)).named("ABC-500"))?;
    registry.register(paper().limit(Some(4000)).named("ABC-4000"))?;
    registry.register(paper().limit(None).named("ABC-UNLIMITED"))?;
    registry.register(paper().scope(ContextScope::Method).named("ABC-METHOD"))?;
    registry.register(paper().markers(false).named("ABC-UNMARKED"))?;
    registry.register(LineEdit::default().named("EDIT"))?;
    registry.register(ScopedEdit::default().named("rk-SCOPE"))?;
    let short = LineEdit {
        limit: 128,
        before: 16,
        after: 8,
        similar: 24,
        names: 20,
    };
    registry.register(short.named("EDIT-SHORT"))
}

fn info(name: impl Into<String>) -> Info {
    Info::lossless(name, &[SiteKind::Line]).hunks()
}

/// LINE: `return w * h ;`.
struct WholeLine;

impl Codec for WholeLine {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        let words = Line::of(site)?.words;
        words.iter().for_each(|word| out.marker(spell(word)));
        Ok(())
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let line = Line::of(input.site())?;
        let words: Result<Vec<_>, _> = tokens.iter().map(|token| read(token, &line)).collect();
        patch(&line, &words?)
    }
}

/// A codec whose state is its settings, so that a saved model keeps those it was trained with.
struct WithSettings<C>(Info, C);

impl<C: Codec + Clone + DeserializeOwned + 'static> Representation for WithSettings<C> {
    fn info(&self) -> Info {
        self.0.clone()
    }

    fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter> {
        Stateless::new(self.info(), self.1.clone()).fitter(protocol)
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Arc::new(C::deserialize(state)?))
    }
}

/// The patch that gives a line or a hunk these words.
fn patch(line: &Line<'_>, words: &[&str]) -> Result<Decoded, Error> {
    let edit = match &line.hunk {
        Some(lines) => rewrite::hunk(line.file, lines.clone(), words)?,
        None if words.is_empty() => {
            return Err(Error::Undecodable("the line would be empty".to_owned()));
        }
        None => Edit::new(line.span, render::text(line.file, &line.tokens, words, &[])),
    };
    Ok(Decoded::Patch(Patch::new(edit)))
}

/// The token for one of a site's words.
fn spell(word: &str) -> String {
    let layout = LAYOUT.iter().find(|(it, _)| *it == word);
    layout.map_or_else(|| escape(word), |(_, marker)| (*marker).to_owned())
}

/// The word that a predicted token stands for.
fn read<'a>(token: &'a str, line: &Line<'_>) -> Result<&'a str, Error> {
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
fn escape(text: &str) -> String {
    match is_position(text) {
        true => ["\\", text].concat(),
        false => token::escape(text),
    }
}

fn is_position(token: &str) -> bool {
    (token.strip_prefix('@'))
        .is_some_and(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
}

/// The text that a predicted token puts on the line.
fn source_text(token: &str) -> Result<&str, Error> {
    let text = token::unescape(token);
    let is_bracketed = token.len() > 2 && token.starts_with('<') && token.ends_with('>');
    let problem = if is_bracketed || is_position(token) {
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

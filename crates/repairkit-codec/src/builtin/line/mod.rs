//! Representations of lines, for any language: `LINE`, `ABC` and `EDIT`.

mod context;
mod diff;
mod hunks;
mod index;
mod names;
mod render;
mod spacing;
mod surroundings;

use std::sync::Arc;

use repairkit_core::{ParsedFile, Protocol, Site, SiteKind, Span, TokenRef};
use serde::de::DeserializeOwned;

pub use self::context::{BuggyContext, ContextScope};
pub use self::hunks::LineEdit;
pub(crate) use self::render::reads_as;
use crate::{Codec, Decoded, Error, Fitter, Info, Input, Registry, Representation};
use crate::{State, Stateless, Writer, token};

const LINES: &[SiteKind] = &[SiteKind::Line];
const START_BUG: &str = "<START_BUG>";
const END_BUG: &str = "<END_BUG>";

pub(super) fn register(registry: &mut Registry) -> Result<(), Error> {
    let paper = BuggyContext::default;
    registry.register(Stateless::new(Info::lossless("LINE", LINES), WholeLine))?;
    registry.register(paper().named("ABC"))?;
    registry.register(paper().limit(Some(500)).named("ABC-500"))?;
    registry.register(paper().limit(Some(4000)).named("ABC-4000"))?;
    registry.register(paper().limit(None).named("ABC-UNLIMITED"))?;
    registry.register(paper().scope(ContextScope::Method).named("ABC-METHOD"))?;
    registry.register(paper().markers(false).named("ABC-UNMARKED"))?;
    registry.register(LineEdit::default().named("EDIT"))?;
    let short = LineEdit {
        limit: 128,
        before: 16,
        after: 8,
        similar: 24,
        names: 20,
    };
    registry.register(short.named("EDIT-SHORT"))
}

/// LINE: `return w * h ;`.
struct WholeLine;

impl Codec for WholeLine {
    fn write(&self, site: &Site, _: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        let tokens = site.tokens().ok_or(Error::NeedsSource)?;
        tokens.for_each(|token| out.marker(escape(token.text)));
        Ok(())
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let line = Line::of(input.site())?;
        let texts: Result<Vec<_>, _> = tokens.iter().map(|token| source_text(token)).collect();
        render::patch(&line, &texts?)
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

/// A site that has source.
struct Line<'a> {
    file: &'a ParsedFile,
    span: Span,
    tokens: Vec<TokenRef<'a>>,
}

impl<'a> Line<'a> {
    fn of(site: &'a Site) -> Result<Self, Error> {
        let (file, span) = site.file().zip(site.span()).ok_or(Error::NeedsSource)?;
        let tokens = file.tokens(span).collect();
        Ok(Self { file, span, tokens })
    }

    fn texts(&self) -> Vec<&'a str> {
        self.tokens.iter().map(|token| token.text).collect()
    }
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

//! ABC, the abstract buggy context of Chen et al.

use repairkit_core::{Node, ParsedFile, Role, Site, Span};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::vocabulary::{END_BUG, START_BUG, escape, spell};
use super::whole::{WholeLine, WithSettings, info};
use crate::lines::rows::Line;
use crate::{Codec, Decoded, Error, Input, Representation, State, Writer};

/// The settings of `ABC`, SequenceR's abstract buggy context. The default is the paper's.
///
/// As a source it is the line between `<START_BUG>` and `<END_BUG>`, inside its class, in which the
/// other methods have empty bodies. As a target it is the line's tokens.
///
/// ```
/// use repairkit_codec::{BuggyContext, Registry};
///
/// let short = BuggyContext::default().limit(Some(200)).named("ABC-200");
/// assert!(Registry::builtin().with(short)?.pair("abc-200", "LINE").is_ok());
/// # Ok::<(), repairkit_codec::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuggyContext {
    limit: Option<usize>,
    scope: ContextScope,
    markers: bool,
}

/// How much of the file a [`BuggyContext`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ContextScope {
    /// The outermost class around the line, or the whole file if there is none.
    Class,
    /// The method around the line, or its statement or field if there is none.
    Method,
}

impl Default for BuggyContext {
    fn default() -> Self {
        Self {
            limit: Some(1000),
            scope: ContextScope::Class,
            markers: true,
        }
    }
}

impl BuggyContext {
    /// The most tokens. Past it the line is kept, then twice as many tokens before it as after.
    pub fn limit(self, limit: Option<usize>) -> Self {
        Self { limit, ..self }
    }

    /// How much of the file to show.
    pub fn scope(self, scope: ContextScope) -> Self {
        Self { scope, ..self }
    }

    /// Whether to write `<START_BUG>` and `<END_BUG>`.
    pub fn markers(self, markers: bool) -> Self {
        Self { markers, ..self }
    }

    /// A representation to register. A model saves these settings beside the name.
    pub fn named(self, name: impl Into<String>) -> impl Representation {
        WithSettings(info(name), self)
    }
}

impl Codec for BuggyContext {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        WholeLine.write(site, input, out)
    }

    fn encode_source(&self, input: Input<'_>) -> Result<Vec<String>, Error> {
        let site = input.site();
        let line = Line::of(site)?;
        let method = method_of(site);
        let scope = match self.scope {
            ContextScope::Class => classes_of(site).last().or(Some(line.file.root())),
            ContextScope::Method => method.or(site.statement()),
        };
        let whole = match scope {
            Some(scope) if scope.parent().is_none() => line.file.span(),
            Some(scope) => scope.span(),
            None => line.span,
        };
        let hidden = scope.map_or_else(Vec::new, |scope| other_bodies(scope, method, line.span));
        let before = abstracted(line.file, Span::new(whole.start, line.span.start), &hidden);
        let after = abstracted(line.file, Span::new(line.span.end, whole.end), &hidden);

        let mut middle: Vec<_> = line.words.iter().copied().map(spell).collect();
        if self.markers {
            middle.insert(0, START_BUG.to_owned());
            middle.push(END_BUG.to_owned());
        }
        let limit = self.limit.unwrap_or(usize::MAX);
        middle.truncate(limit);
        let (leading, trailing) = share(limit - middle.len(), before.len(), after.len());
        let leading = before[before.len() - leading..].iter().copied().map(escape);
        let trailing = after[..trailing].iter().copied().map(escape);
        Ok(leading.chain(middle).chain(trailing).collect())
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        WholeLine.decode(input, tokens)
    }

    fn state(&self) -> State {
        json!(self)
    }
}

/// The nearest function with a name, since a callback is part of the method that passes it.
pub(super) fn method_of(site: &Site) -> Option<Node<'_>> {
    let nearest = site.function()?;
    (nearest.upwards())
        .find(|node| node.has(Role::FUNCTION) && node.name().is_some())
        .or(Some(nearest))
}

/// The classes around a site, from the inside out.
fn classes_of(site: &Site) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(site.class(), |class| class.parent()?.enclosing(Role::CLASS))
}

/// The outermost function bodies that neither touch the line nor lie in its method, in order.
fn other_bodies(scope: Node<'_>, method: Option<Node<'_>>, line: Span) -> Vec<Span> {
    let kept = method.map_or(line, Node::span);
    let mut bodies = Vec::<Span>::new();
    for body in scope.subtree().filter(|node| node.has(Role::FUNCTION_BODY)) {
        let span = body.span();
        if !span.overlaps(kept) && bodies.last().is_none_or(|last| last.end <= span.start) {
            bodies.push(span);
        }
    }
    bodies
}

/// The tokens of a span, with `{ }` for each hidden body in it.
fn abstracted<'a>(file: &'a ParsedFile, span: Span, hidden: &[Span]) -> Vec<&'a str> {
    let shown = |start, end| {
        let tokens = (start < end).then(|| file.tokens(Span::new(start, end)));
        tokens.into_iter().flatten().map(|token| token.text)
    };
    let (mut tokens, mut next) = (Vec::new(), span.start);
    for body in hidden.iter().filter(|body| span.contains(**body)) {
        tokens.extend(shown(next, body.start).chain(["{", "}"]));
        next = body.end;
    }
    tokens.extend(shown(next, span.end));
    tokens
}

/// Shares `room` two to one. What one side cannot use goes to the other.
fn share(room: usize, before: usize, after: usize) -> (usize, usize) {
    let leading = before.min(room - after.min(room / 3));
    (leading, after.min(room - leading))
}

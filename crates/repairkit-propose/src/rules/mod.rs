//! Edits that rules make, for JavaScript, TypeScript and Java.

mod expressions;
mod guards;
mod names;
mod tokens;

use repairkit_core::semantic::Scope;
use repairkit_core::{Edit, Node, ParsedFile, Site, Span, TokenRef};
use rustc_hash::FxHashSet;

pub(crate) use self::expressions::{arguments, is_call, operator};
use crate::{Candidate, Error, Proposer, Request};

/// A longer site gets no edits, since their number grows with the square of its length.
const MAX_TOKENS: usize = 120;
const MAX_EDITS: usize = 400;

/// The proposer `rk-rules`: another name in scope, another operator, another order, a bound moved by
/// one, a negation, a guard, `await`. It learns nothing, so it is the baseline for a model.
///
/// ```
/// use repairkit_core::{FrontEnd, SourceFile};
/// use repairkit_js::JavaScript;
/// use repairkit_propose::{Proposer, Request, Rules};
///
/// let file = JavaScript.parse(SourceFile::new("a.js", "const last = (all) =>\n  all[all.length];\n")?)?;
/// let found = Rules.propose(&Request::line(&file, 2, &JavaScript)?)?;
/// assert!(found.iter().any(|it| it.text.trim() == "all[all.length - 1];"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules;

impl Rules {
    /// What `--model` calls it.
    pub const NAME: &str = "rk-rules";

    /// The edits of a line or a hunk. Each rule's first comes before any rule's second. They need not parse.
    pub fn edits(site: &Site) -> Vec<Edit> {
        let Some(line) = Line::of(site) else {
            return Vec::new();
        };
        let rules = [
            tokens::operators,
            names::variables,
            expressions::orders,
            expressions::bounds,
            tokens::literals,
            guards::negations,
            names::members,
            guards::guards,
            expressions::removals,
            tokens::keywords,
            names::arguments,
            guards::conditions,
        ];
        let mut seen = FxHashSet::default();
        let is_new = |edit: &Edit| {
            line.file.slice(edit.span) != edit.replacement
                && site.text_after(edit).is_ok_and(|text| seen.insert(text))
        };
        let edits = in_turn(rules.map(|rule| rule(&line))).into_iter();
        edits.filter(is_new).take(MAX_EDITS).collect()
    }
}

impl Proposer for Rules {
    fn propose(&self, request: &Request) -> Result<Vec<Candidate>, Error> {
        let Ok(hunk) = Site::hunk(request.file(), request.lines()) else {
            return Ok(Vec::new());
        };
        let edits = Self::edits(&hunk);
        let texts = edits.iter().filter_map(|edit| hunk.text_after(edit).ok());
        Ok(texts.map(Candidate::new).collect())
    }

    fn fingerprint(&self) -> Option<String> {
        Some(format!("{} {}", Self::NAME, env!("CARGO_PKG_VERSION")))
    }
}

/// What the rules read.
struct Line<'a> {
    site: &'a Site,
    file: &'a ParsedFile,
    scope: Scope,
    tokens: Vec<TokenRef<'a>>,
    /// Those that lie wholly within it, outer ones first.
    nodes: Vec<Node<'a>>,
}

impl<'a> Line<'a> {
    fn of(site: &'a Site) -> Option<Self> {
        let (file, tokens) = (
            site.file()?,
            site.tokens().filter(|it| it.len() <= MAX_TOKENS)?,
        );
        let tokens: Vec<_> = tokens.collect();
        let span = Span::new(tokens.first()?.span.start, tokens.last()?.span.end);
        let nodes = file.covering(span).subtree();
        let nodes = nodes.take_while(|it| it.span().start < span.end);
        Some(Self {
            nodes: nodes.filter(|it| span.contains(it.span())).collect(),
            scope: Scope::of(site)?,
            site,
            file,
            tokens,
        })
    }

    /// The token at an offset from one of the line's, or `""`.
    fn text(&self, place: usize, offset: isize) -> &'a str {
        let token = place
            .checked_add_signed(offset)
            .and_then(|it| self.tokens.get(it));
        token.map_or("", |it| it.text)
    }

    fn follows_dot(&self, place: usize) -> bool {
        matches!(self.text(place, -1), "." | "?." | "::")
    }

    /// The edit that exchanges two spans, of which the first comes first.
    fn swap(&self, first: Span, second: Span) -> Edit {
        let parts = [second, Span::new(first.end, second.start), first];
        let text = parts.map(|it| self.file.slice(it)).concat();
        Edit::new(Span::new(first.start, second.end), text)
    }
}

/// The first of each list, then the second of each, and so on.
fn in_turn(lists: impl IntoIterator<Item = Vec<Edit>>) -> Vec<Edit> {
    let mut all: Vec<_> = lists
        .into_iter()
        .flat_map(|it| it.into_iter().enumerate())
        .collect();
    all.sort_by_key(|(rank, _)| *rank);
    all.into_iter().map(|(_, edit)| edit).collect()
}

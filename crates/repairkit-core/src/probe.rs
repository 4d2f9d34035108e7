//! Coverage by calls that are written into the source. No line changes its number.

use std::collections::BTreeSet;

use crate::semantic::{Kind, Name, Scope};
use crate::{Node, NodeId, ParsedFile, Role, Site, Span, TokenKind};

/// A file with probes in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Probed {
    /// Its text.
    pub text: String,
    /// The code that each probe stands for, in the order of their numbers. These spans of the
    /// original may nest, and code then belongs to the innermost.
    pub regions: Vec<Span>,
}

/// Gathers the probes of one file. Outer nodes get theirs first.
#[derive(Debug)]
pub struct Probes<'a> {
    file: &'a ParsedFile,
    first: u32,
    /// The statements of the watched lines, and the end of each line.
    watched: Vec<(NodeId, u32)>,
    regions: Vec<Span>,
    /// At one offset, what closes comes first, from the inside out, and then what opens.
    insertions: Vec<(u32, isize, String)>,
}

impl<'a> Probes<'a> {
    /// They will be numbered from `first`. Those of the `watched` lines also pass on values.
    pub fn new(file: &'a ParsedFile, first: u32, watched: &[u32]) -> Self {
        let statement = |line: &u32| {
            let site = Site::line(file, *line).ok()?;
            let first = site
                .tokens()?
                .find(|token| token.kind != TokenKind::Punctuation && token.text != "else")?;
            Some((
                file.covering(first.span).enclosing(Role::STATEMENT)?.id(),
                site.span()?.end,
            ))
        };
        Self {
            watched: watched.iter().filter_map(statement).collect(),
            file,
            first,
            regions: Vec::new(),
            insertions: Vec::new(),
        }
    }

    /// The number of the next probe.
    pub fn next_number(&self) -> u32 {
        self.first + self.regions.len() as u32
    }

    /// The arguments of the next probe's call: its number, and before a watched statement the name and
    /// the value of each variable that it reads. A variable without a first value may not have one yet.
    pub fn arguments(&self, node: Node<'_>) -> String {
        let mut text = self.next_number().to_string();
        let watches = self.watched.iter().filter(|watch| watch.0 == node.id());
        let Some(end) = watches.map(|watch| watch.1).max() else {
            return text;
        };
        let start = node.span().start;
        let scope = Scope::at(self.file, Span::new(start, start));
        let has_value = |name: &&Name| {
            let mut after = self.file.tokens_from(name.span.end).map(|token| token.text);
            let is_given = after
                .find(|text| matches!(*text, "=" | ";" | "," | ")" | "of"))
                .is_some_and(|text| !matches!(text, ";" | ","));
            name.span.end <= start
                && (name.kind == Kind::Parameter || name.kind == Kind::Local && is_given)
        };
        let uses = node
            .subtree()
            .filter(|inner| inner.span().end <= end && inner.is_use());
        let names: BTreeSet<_> = uses
            .filter_map(|name| Some(&scope.visible(&name.text()).filter(has_value)?.text))
            .collect();
        text.extend(names.into_iter().map(|name| format!(",\"{name}\",{name}")));
        text
    }

    /// Adds a probe for `region`, as text before and after the code of `around`.
    pub fn add(&mut self, region: Span, around: Span, before: String, after: &str) {
        self.regions.push(region);
        let order = self.regions.len() as isize;
        self.insertions.push((around.start, order, before));
        self.insertions.push((around.end, -order, after.into()));
    }

    /// The text, which ends with `epilogue` on a new line. A file without a probe gives `None`.
    pub fn finish(mut self, epilogue: &str) -> Option<Probed> {
        self.insertions.sort_unstable();
        let (source, mut text, mut copied) = (self.file.source().text(), String::new(), 0);
        for (offset, _, inserted) in &self.insertions {
            text.extend([&source[copied..*offset as usize], inserted]);
            copied = *offset as usize;
        }
        text.extend([&source[copied..], "\n", epilogue]);
        let regions = self.regions;
        (!regions.is_empty()).then_some(Probed { text, regions })
    }
}

impl Node<'_> {
    /// Whether it starts on a later line than its parent. Otherwise a probe of its own would tell nothing more about lines.
    pub fn starts_below_parent(self) -> bool {
        let start = self.parent().unwrap_or(self).span().start;
        let before = Span::new(start, self.span().start);
        self.file().slice(before).contains('\n')
    }
}

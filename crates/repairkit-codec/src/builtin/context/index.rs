//! What a file does with its names, gathered once for all its sites.

use repairkit_core::{Node, NodeId, Operator, ParsedFile, Role, Span};
use rustc_hash::FxHashMap;

use super::declarations::Declarations;
use super::lists::{around, listed};
use super::term::{self, Key, MOST_OPERANDS, Term};

/// Each list is in source order.
#[derive(Default)]
pub(super) struct Index {
    pub declarations: Declarations,
    mentions: FxHashMap<Key, Vec<Mention>>,
    /// By their callee's name.
    pub calls: FxHashMap<Key, Vec<Peer>>,
    pub binaries: Vec<Peer>,
    /// The binary expressions that have an operand of a name.
    binaries_with: FxHashMap<Key, Vec<usize>>,
    /// Where each operator stands.
    operators: FxHashMap<Operator, Vec<u32>>,
}

/// An identifier.
pub(super) struct Mention {
    pub span: Span,
    /// Its number among all the file's identifiers.
    pub ordinal: u32,
    /// What is done with it, such as `called`.
    pub usage: &'static str,
    /// The `b` of `a.b`, if this is the `a`.
    pub member: Option<NodeId>,
}

/// Another call or binary expression.
pub(super) struct Peer {
    pub span: Span,
    pub operator: Option<Operator>,
    /// Its parent's kind, and its field there.
    pub place: (&'static str, &'static str),
    pub operands: Box<[Term]>,
    /// The name of `a` in `a.b()`.
    pub receiver: Option<Key>,
}

impl Index {
    pub fn new(file: &ParsedFile) -> Self {
        let (mut index, mut ordinal) = (Self::default(), 0);
        for node in file.root().subtree() {
            if matches!(node.kind(), "Identifier" | "PrivateIdentifier") {
                let mentions = index.mentions.entry(term::key(&node.text())).or_default();
                mentions.push(Mention::new(node, ordinal));
                ordinal += 1;
            } else if node.has(Role::CALL) {
                index.add_call(node);
            } else if node.has(Role::BINARY) {
                index.add_binary(node);
            } else {
                index.declarations.add(node);
            }
        }
        (index.operators.values_mut()).for_each(|offsets| offsets.sort_unstable());
        index
    }

    /// The mentions of a name that start inside `span`.
    pub fn mentions_in(&self, name: Key, span: Span) -> &[Mention] {
        let all = listed(&self.mentions, name);
        let from = |offset| all.partition_point(|mention| mention.span.start < offset);
        &all[from(span.start)..from(span.end.max(span.start))]
    }

    pub fn mentions(&self, name: Key, hole: Span, reach: usize) -> impl Iterator<Item = &Mention> {
        around(listed(&self.mentions, name), |it| it.span, hole, reach)
    }

    pub fn calls(&self, callee: Key, hole: Span, reach: usize) -> impl Iterator<Item = &Peer> {
        around(listed(&self.calls, callee), |it| it.span, hole, reach)
    }

    pub fn binaries(&self, hole: Span, reach: usize) -> impl Iterator<Item = &Peer> {
        around(&self.binaries, |it| it.span, hole, reach)
    }

    pub fn binaries_with(
        &self,
        name: Key,
        hole: Span,
        reach: usize,
    ) -> impl Iterator<Item = &Peer> {
        let span = |&number: &usize| self.binaries[number].span;
        around(listed(&self.binaries_with, name), span, hole, reach)
            .map(|&number| &self.binaries[number])
    }

    /// How often an operator stands outside the hole.
    pub fn count(&self, operator: Operator, hole: Span) -> usize {
        let offsets = listed(&self.operators, operator);
        let before = |offset| offsets.partition_point(|&at| at < offset);
        offsets.len() - before(hole.end) + before(hole.start)
    }

    fn add_call(&mut self, call: Node<'_>) {
        let mut children = call.children();
        if let Some((callee, shift)) = children.next().map(term::called) {
            let peer = Peer::new(call, None, children.skip(shift));
            self.calls.entry(callee).or_default().push(peer);
        }
    }

    fn add_binary(&mut self, binary: Node<'_>) {
        let operator = term::symbol(binary).and_then(Operator::from_symbol);
        let peer = Peer::new(binary, operator, binary.children());
        let (Some(operator), Some(left), [first, second]) =
            (operator, binary.children().next(), &*peer.operands)
        else {
            return;
        };
        (self.operators.entry(operator).or_default()).push(left.span().end);
        let other = second.name.filter(|_| second.name != first.name);
        for name in first.name.into_iter().chain(other) {
            let numbers = self.binaries_with.entry(name).or_default();
            numbers.push(self.binaries.len());
        }
        self.binaries.push(peer);
    }
}

impl Peer {
    fn new<'a>(
        node: Node<'_>,
        operator: Option<Operator>,
        operands: impl Iterator<Item = Node<'a>>,
    ) -> Self {
        Self {
            span: node.span(),
            operator,
            place: place(node),
            operands: operands.take(MOST_OPERANDS).map(Term::of).collect(),
            receiver: node.child("callee").and_then(term::receiver),
        }
    }
}

impl Mention {
    pub fn new(identifier: Node<'_>, ordinal: u32) -> Self {
        let is_its_property = |member: &Node<'_>| {
            term::dotted(*member).is_some_and(|(_, property)| property.id() == identifier.id())
        };
        let node = identifier.parent().filter(is_its_property);
        let above = term::parent(node.unwrap_or(identifier));
        let member = above.and_then(|(parent, _)| term::dotted(parent));
        Self {
            span: identifier.span(),
            ordinal,
            usage: above.map_or("read", |(parent, child)| usage(parent, child)),
            member: member.map(|(_, property)| property.id()),
        }
    }
}

/// A node's parent's kind, and its field there.
pub(super) fn place(node: Node<'_>) -> (&'static str, &'static str) {
    term::parent(node).map_or(("", ""), |(parent, child)| (parent.kind(), child.field()))
}

fn usage(parent: Node<'_>, child: Node<'_>) -> &'static str {
    match (parent.kind(), child.field()) {
        ("MemberExpression", "object") if term::dotted(parent).is_some() => "object",
        ("MemberExpression", "object") => "indexed",
        ("MemberExpression", _) => "index",
        (_, "callee") => "called",
        (_, "arguments") => {
            let mut arguments = parent.children().skip(1).take(4);
            let number = arguments.position(|argument| argument.id() == child.id());
            match (number, arguments.next()) {
                (Some(0), None) => "only-argument",
                (Some(0), Some(_)) => "first-argument",
                (Some(1), _) => "second-argument",
                _ => "later-argument",
            }
        }
        ("AssignmentExpression", "left") if term::symbol(parent) == Some("=") => "assigned",
        ("AssignmentExpression", "left") => "updated",
        ("UpdateExpression", _) if term::symbol(parent) == Some("++") => "incremented",
        ("UpdateExpression", _) => "decremented",
        (_, "test") | ("LogicalExpression", "left") => "tested",
        ("UnaryExpression", _) if term::symbol(parent) == Some("!") => "negated",
        ("ReturnStatement", _) => "returned",
        (_, "id" | "params" | "key") => "declared",
        ("BinaryExpression", _) => match term::symbol(parent) {
            Some("+") => "added",
            Some("<" | "<=" | ">" | ">=") => "compared",
            Some("==" | "===" | "!=" | "!==" | "in" | "instanceof") => "equated",
            _ => "computed",
        },
        _ => "read",
    }
}

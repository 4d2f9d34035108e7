//! Where each name in a piece of Java or JavaScript gets its value from.

use std::collections::{BTreeMap, BTreeSet};

use repairkit_core::{Node, TokenKind, TokenRef};
use repairkit_metrics::Flow;
use rustc_hash::{FxHashMap, FxHashSet};

/// Below this depth every name counts as read, so that no input overflows the stack.
const MAX_DEPTH: usize = 200;

/// For each name, the offsets of the occurrences whose value it may hold.
type Reaching<'a> = FxHashMap<&'a str, BTreeSet<u32>>;

#[derive(Default)]
struct Walk<'a> {
    /// By offset.
    flows: BTreeMap<u32, Flow>,
    /// The offsets of the occurrences that give a value to another.
    givers: FxHashSet<u32>,
    reaching: Reaching<'a>,
    is_in_loop: bool,
}

/// The names and literals under some nodes that get or give a value, in source order.
pub(super) fn of(nodes: &[Node<'_>]) -> Vec<Flow> {
    let mut walk = Walk::default();
    nodes.iter().for_each(|&node| walk.visit(node, 0));
    let is_linked = |(at, flow): &(u32, Flow)| !flow.sources.is_empty() || walk.givers.contains(at);
    let linked = walk.flows.into_iter().filter(is_linked);
    linked.map(|(_, flow)| flow).collect()
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Node<'a>, depth: usize) {
        if node.is_leaf() || depth == MAX_DEPTH {
            return values(node).for_each(|(leaf, token)| self.read(leaf, token));
        }
        let depth = depth + 1;
        let child = |fields: [&str; 2]| fields.iter().find_map(|field| node.child(field));
        match node.kind() {
            "variable_declarator" | "VariableDeclarator" => {
                self.give(
                    child(["name", "id"]),
                    child(["value", "init"]),
                    false,
                    depth,
                );
            }
            "assignment_expression" | "AssignmentExpression" | "AssignmentPattern" => {
                self.give(node.child("left"), node.child("right"), true, depth);
            }
            "update_expression" | "UpdateExpression" => self.link(node, Some(node), true),
            "if_statement" | "IfStatement" => {
                let before = self.reaching.clone();
                let other = child(["alternative", "alternate"]);
                let first = node
                    .children()
                    .filter(|part| Some(part.id()) != other.map(Node::id));
                first.for_each(|part| self.visit(part, depth));
                let after_first = std::mem::replace(&mut self.reaching, before);
                other.into_iter().for_each(|part| self.visit(part, depth));
                for (name, offsets) in after_first {
                    self.reaching.entry(name).or_default().extend(offsets);
                }
            }
            "enhanced_for_statement" => self.repeat(|walk, _| {
                walk.give(node.child("name"), node.child("value"), true, depth);
                (node.child("body").into_iter()).for_each(|body| walk.visit(body, depth));
            }),
            "for_statement" | "ForStatement" | "while_statement" | "WhileStatement" => {
                self.repeat(|walk, is_first| {
                    let parts = node
                        .children()
                        .filter(|part| is_first || part.field() != "init");
                    parts.for_each(|part| walk.visit(part, depth));
                });
            }
            _ => node.children().for_each(|part| self.visit(part, depth)),
        }
    }

    /// A second round carries values from a loop's end to its start. An inner loop gets it from the
    /// outermost, or the time would double with each level.
    fn repeat(&mut self, round: impl Fn(&mut Self, bool)) {
        let is_inner = std::mem::replace(&mut self.is_in_loop, true);
        round(self, true);
        if !is_inner {
            round(self, false);
        }
        self.is_in_loop = is_inner;
    }

    fn read(&mut self, leaf: Node<'a>, token: TokenRef<'a>) {
        let reaching = self.reaching.get(token.text);
        self.givers.extend(reaching.into_iter().flatten());
        let sources = Vec::from_iter(reaching.map(|_| token.text.to_owned()));
        if sources.is_empty() && is_variable(leaf) {
            self.reaching.insert(token.text, [token.span.start].into());
        }
        self.record(token, false, sources);
    }

    fn give(
        &mut self,
        target: Option<Node<'a>>,
        value: Option<Node<'a>>,
        is_assigned: bool,
        depth: usize,
    ) {
        value.into_iter().for_each(|value| self.visit(value, depth));
        if let Some(target) = target {
            self.link(target, value, is_assigned);
        }
    }

    /// Every name in `target` gets its value from every name and literal in `value`.
    fn link(&mut self, target: Node<'a>, value: Option<Node<'a>>, is_assigned: bool) {
        let sources = || value.into_iter().flat_map(values).map(|(_, token)| token);
        self.givers.extend(sources().map(|token| token.span.start));
        for (_, token) in values(target) {
            let names = Vec::from_iter(sources().map(|source| source.text.to_owned()));
            // CodeBLEU's own program sees no flow in `a = true` or `a = []`.
            if value.is_none() || !names.is_empty() {
                self.record(token, is_assigned, names);
            }
            self.reaching.insert(token.text, [token.span.start].into());
        }
    }

    fn record(&mut self, token: TokenRef<'_>, is_assigned: bool, sources: Vec<String>) {
        let flow = Flow {
            name: token.text.into(),
            is_assigned,
            sources,
        };
        self.flows.insert(token.span.start, flow);
    }
}

/// The names and literals under a node.
fn values(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, TokenRef<'_>)> {
    let leaves = node.subtree().filter(|part| part.is_leaf());
    leaves.filter_map(|leaf| {
        let token = leaf.tokens().next()?;
        let is_value = !matches!(token.kind, TokenKind::Keyword | TokenKind::Punctuation);
        (is_value || leaf.kind() == "null_literal").then_some((leaf, token))
    })
}

/// As in CodeBLEU's own program, a member's name is one in Java, and not in JavaScript.
fn is_variable(leaf: Node<'_>) -> bool {
    let before = || Some(leaf.file().token_before(leaf.span().start)?.text);
    match leaf.kind() {
        "Identifier" => leaf.field() != "key" && !matches!(before(), Some("." | "?.")),
        kind => kind == "identifier",
    }
}

//! An expression reduced to what it can be compared by. Node kinds are ESTree's.

use repairkit_core::{Node, Operator, Role, TokenKind};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::spelling::{parts, unquoted};

/// Later arguments are not described.
pub(super) const MOST_OPERANDS: usize = 8;
/// Longer expressions are never taken to be the same code.
const COMPARED_TOKENS: usize = 16;
/// How far down a chain of operators a type is looked for.
const TYPE_DEPTH: usize = 4;

/// A hashed name or text.
pub(super) type Key = u64;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Term {
    pub text: Option<Key>,
    pub name: Option<Key>,
    /// The name of `a` in `a.b`.
    pub base: Option<Key>,
    /// Hashed parts of the names in it, padded with 0.
    parts: [u16; 6],
    pub kind: &'static str,
    /// Its type, where the syntax shows it.
    pub value_type: Option<&'static str>,
}

/// How alike two terms are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Unlike,
    Form,
    SomeParts,
    MostParts,
    Name,
    Text,
}

impl Term {
    pub fn of(node: Node<'_>) -> Self {
        let node = node.without_parentheses();
        let key_of = |leaf: Node<'_>| key(&leaf.text());
        let mut term = Self {
            name: name(node).map(key_of),
            base: base(node).and_then(name).map(key_of),
            kind: node.kind(),
            value_type: value_type(node, TYPE_DEPTH),
            ..Self::default()
        };
        let tokens = node.tokens();
        if tokens.len() <= COMPARED_TOKENS {
            let mut text = 0;
            for token in tokens.rev() {
                text = xxh3_64_with_seed(token.text.as_bytes(), text);
                if matches!(token.kind, TokenKind::Identifier | TokenKind::String) {
                    term.add_parts(token.text);
                }
            }
            term.text = Some(text);
        } else if let Some(name) = name(node) {
            term.add_parts(&name.text());
        }
        term
    }

    /// A parameter.
    pub fn named(name: &str, value_type: Option<&'static str>) -> Self {
        let mut term = Self {
            name: Some(key(name)),
            value_type,
            ..Self::default()
        };
        term.add_parts(name);
        term
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        match self.overlap(other) {
            _ if self.text.is_some() && self.text == other.text => Likeness::Text,
            _ if self.name.is_some() && self.name == other.name => Likeness::Name,
            50.. => Likeness::MostParts,
            1.. => Likeness::SomeParts,
            _ if (self.kind, self.value_type) == (other.kind, other.value_type) => Likeness::Form,
            _ => Likeness::Unlike,
        }
    }

    /// The percentage of their parts that the two share.
    pub fn overlap(&self, other: &Self) -> usize {
        let [ours, theirs] = [self, other].map(|term| term.parts.iter().filter(|&&part| part != 0));
        let shared = ours
            .clone()
            .filter(|part| other.parts.contains(part))
            .count();
        200 * shared / (ours.count() + theirs.count()).max(1)
    }

    /// Three letters stand for a part, so that `opts` is like `options`.
    fn add_parts(&mut self, name: &str) {
        for part in parts(name).take(self.parts.len()) {
            let letters = part.bytes().take(3).map(|byte| byte.to_ascii_lowercase());
            let stem = letters.fold(0, |stem, letter| stem << 8 | u32::from(letter));
            let hash = xxh3_64(&stem.to_le_bytes()) as u16 | 1;
            if let Some(slot) = self
                .parts
                .iter_mut()
                .find(|slot| **slot == 0 || **slot == hash)
            {
                *slot = hash;
            }
        }
    }
}

pub(super) fn key(name: &str) -> Key {
    xxh3_64(unquoted(name).unwrap_or(name).as_bytes())
}

/// The leaf that names an expression: `b` in `a.b`, and `a` in `a[i]`, `a(x)` and `!a`.
pub(super) fn name(node: Node<'_>) -> Option<Node<'_>> {
    let node = named_part(node)?;
    dotted(node).map(|(_, property)| property).or(Some(node))
}

/// The expression whose member gives the [`name`].
pub(super) fn base(node: Node<'_>) -> Option<Node<'_>> {
    Some(dotted(named_part(node)?)?.0)
}

/// The name of the function that a callee stands for, and how many arguments are not for it.
pub(super) fn called(callee: Node<'_>) -> (Key, usize) {
    let text = name(callee).map(Node::text).unwrap_or_default();
    match base(callee).and_then(name) {
        Some(function) if matches!(&*text, "call" | "bind") => (key(&function.text()), 1),
        _ => (key(&text), 0),
    }
}

/// The name of `a` in a callee `a.b`.
pub(super) fn receiver(callee: Node<'_>) -> Option<Key> {
    Some(key(&name(base(callee)?)?.text()))
}

/// The object and the property of `a.b`, and nothing for `a[b]`.
pub(super) fn dotted(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut children = (node.kind() == "MemberExpression").then(|| node.children())?;
    let (object, property) = (children.next()?, children.next()?);
    (property.span().end == node.span().end).then_some((object, property))
}

/// The operator of a binary, unary, update or assignment expression.
pub(super) fn symbol(node: Node<'_>) -> Option<&str> {
    let is_prefix = node.span().start < node.children().next()?.span().start;
    match node.kind() {
        "UnaryExpression" | "UpdateExpression" if is_prefix => Some(node.tokens().next()?.text),
        "UpdateExpression" | "AssignmentExpression" => node.infix(),
        _ => node.has(Role::BINARY).then_some(node)?.infix(),
    }
}

pub(super) fn symbol_or_kind(node: Node<'_>) -> &str {
    symbol(node).unwrap_or(node.kind())
}

/// The nearest ancestor that is more than parentheses, and its child on the way.
pub(super) fn parent(mut node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    loop {
        let parent = node.parent()?;
        if !is_transparent(parent) {
            return Some((parent, node));
        }
        node = parent;
    }
}

pub(super) fn value_type(node: Node<'_>, depth: usize) -> Option<&'static str> {
    let node = node.without_parentheses();
    let is_named =
        |node: Option<Node<'_>>, wanted| node.is_some_and(|named| named.text() == wanted);
    Some(match node.kind() {
        "Literal" => match node.text().as_bytes().first()? {
            b'"' | b'\'' => "string",
            b'/' => "regex",
            b't' | b'f' => "boolean",
            b'n' => "null",
            _ => "number",
        },
        "Identifier" if node.text() == "undefined" => "undefined",
        "TemplateLiteral" => "string",
        "ArrayExpression" => "array",
        "ObjectExpression" | "NewExpression" | "ThisExpression" => "object",
        "UpdateExpression" => "number",
        "UnaryExpression" => match symbol(node)? {
            "!" | "delete" => "boolean",
            "typeof" => "string",
            "void" => "undefined",
            _ => "number",
        },
        "MemberExpression" if is_named(dotted(node).map(|(_, name)| name), "length") => "number",
        "CallExpression" if is_named(base(node).and_then(name), "Math") => "number",
        _ if node.has(Role::FUNCTION | Role::CLASS) => "function",
        _ if node.has(Role::BINARY) => result_type(node, depth.checked_sub(1)?)?,
        _ => return None,
    })
}

fn result_type(binary: Node<'_>, depth: usize) -> Option<&'static str> {
    let sides = || binary.children().filter_map(|side| value_type(side, depth));
    match Operator::from_symbol(symbol(binary)?)? {
        Operator::Add => sides().max_by_key(|&side| side == "string"),
        operator if operator.is_logical() => sides().last(),
        operator if is_comparison(operator) => Some("boolean"),
        _ => Some("number"),
    }
}

pub(super) fn is_comparison(operator: Operator) -> bool {
    (Operator::Equal.precedence()..=Operator::Less.precedence()).contains(&operator.precedence())
}

fn is_transparent(node: Node<'_>) -> bool {
    node.has(Role::PARENTHESES)
        || matches!(
            node.kind(),
            "ChainExpression" | "TSAsExpression" | "TSNonNullExpression" | "AwaitExpression"
        )
}

/// The leaf or the `a.b` that an expression is named after.
fn named_part(mut node: Node<'_>) -> Option<Node<'_>> {
    loop {
        match node.kind() {
            "Identifier" | "PrivateIdentifier" | "Literal" | "ThisExpression" | "Super" => {
                return Some(node);
            }
            _ if dotted(node).is_some() => return Some(node),
            "MemberExpression" | "CallExpression" | "NewExpression" | "UnaryExpression"
            | "UpdateExpression" | "SpreadElement" => {}
            _ if is_transparent(node) => {}
            _ => return None,
        }
        node = node.children().next()?;
    }
}

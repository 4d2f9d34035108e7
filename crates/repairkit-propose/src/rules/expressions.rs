//! Rules that reorder, extend or shorten an expression.

use repairkit_core::{Edit, Node, Span, TokenKind};

use super::Line;

/// Two arguments, two operands, two branches or two of the line's variables exchanged.
pub(super) fn orders(line: &Line<'_>) -> Vec<Edit> {
    let mut groups: Vec<Vec<Span>> = Vec::new();
    for &node in &line.nodes {
        groups.push(match node.kind() {
            "ConditionalExpression" | "ternary_expression" => {
                node.children().skip(1).map(Node::span).collect()
            }
            _ if operator(node).is_some() => node.children().map(Node::span).collect(),
            _ => arguments(node).into_iter().map(Node::span).collect(),
        });
    }
    let variables = line.tokens.iter().enumerate().filter(|(place, it)| {
        !line.follows_dot(*place)
            && line
                .scope
                .visible(it.text)
                .is_some_and(|it| it.kind.is_variable())
    });
    groups.push(variables.map(|(_, it)| it.span).take(8).collect());
    let mut edits = Vec::new();
    for group in groups {
        for (index, &first) in group.iter().enumerate() {
            edits.extend(
                group[index + 1..]
                    .iter()
                    .map(|&second| line.swap(first, second)),
            );
        }
    }
    edits
}

/// One more or one less, wherever a number may stand.
pub(super) fn bounds(line: &Line<'_>) -> Vec<Edit> {
    let is_bound = |node: &&Node<'_>| {
        let compared = node.parent().and_then(operator);
        let before = line.file.token_before(node.span().start);
        is_argument(**node)
            || compared.is_some_and(|it| it.contains(['<', '>', '=']))
            || before.is_some_and(|it| matches!(it.text, "[" | "=" | "return"))
                && node
                    .parent()
                    .is_some_and(|it| it.span().start < node.span().start)
    };
    let nodes = line
        .nodes
        .iter()
        .filter(is_bound)
        .filter(|it| may_be_number(line, **it));
    let moved = |node: &Node<'_>| {
        [" + 1", " - 1"].map(|by| Edit::new(Span::new(node.span().end, node.span().end), by))
    };
    nodes.flat_map(moved).collect()
}

/// An expression replaced by a part of itself, or a call without one of its arguments.
pub(super) fn removals(line: &Line<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for &node in &line.nodes {
        let given = arguments(node);
        let mut parts = given.clone();
        match node.kind() {
            _ if operator(node).is_some() => parts.extend(node.children()),
            "ConditionalExpression" | "ternary_expression" => parts.extend(node.children().skip(1)),
            "cast_expression" => parts.extend(node.child("value")),
            "CallExpression" => {
                parts.extend(node.child("callee").and_then(|it| it.child("object")))
            }
            _ => parts.extend(node.child("object").filter(|_| node.field() != "callee")),
        }
        edits.extend(parts.iter().map(|part| Edit::new(node.span(), part.text())));
        for (index, argument) in given.iter().enumerate() {
            let Span { start, end } = argument.span();
            let span = match (index, given.get(1)) {
                (0, Some(next)) => Span::new(start, next.span().start),
                (0, None) => argument.span(),
                _ => Span::new(given[index - 1].span().end, end),
            };
            edits.push(Edit::new(span, ""));
        }
    }
    edits
}

pub(crate) fn is_call(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "CallExpression"
            | "NewExpression"
            | "method_invocation"
            | "object_creation_expression"
            | "explicit_constructor_invocation"
    )
}

pub(crate) fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    let list = call
        .children()
        .find(|it| it.kind() == "argument_list")
        .unwrap_or(call);
    list.children()
        .filter(|it| is_call(call) && is_argument(*it))
        .collect()
}

/// That of a binary expression.
pub(crate) fn operator(node: Node<'_>) -> Option<&str> {
    let is_binary = matches!(
        node.kind(),
        "BinaryExpression" | "LogicalExpression" | "binary_expression"
    );
    is_binary.then_some(node)?.infix()
}

fn is_argument(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| match parent.kind() {
        "argument_list" => true,
        _ => node.field() == "arguments" && node.kind() != "argument_list",
    })
}

fn may_be_number(line: &Line<'_>, node: Node<'_>) -> bool {
    const NUMBERS: [&str; 9] = [
        "int", "long", "short", "byte", "char", "float", "double", "Integer", "number",
    ];
    let is_sum = operator(node).map(|it| ["+", "-", "*", "/", "%"].contains(&it));
    let is_plain = |kind| {
        matches!(
            kind,
            TokenKind::Identifier | TokenKind::Punctuation | TokenKind::Number
        )
    };
    let type_name = line.scope.type_of(&node.text());
    is_sum != Some(false)
        && node.tokens().all(|it| {
            it.text == "this" || is_plain(it.kind) && !matches!(it.text, "{" | "=>" | "->")
        })
        && node.tokens().any(|it| it.kind == TokenKind::Identifier)
        && type_name.is_none_or(|it| NUMBERS.contains(&it))
}

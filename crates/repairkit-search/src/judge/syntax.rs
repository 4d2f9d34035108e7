//! The parts of a tree that decide what runs, under their names in ESTree and in tree-sitter's grammars.

use repairkit_core::{Node, Role, TokenKind};

/// The condition of an `if`, a loop or a conditional expression.
pub(super) fn is_condition(node: Node) -> bool {
    let is_case = |parent: Node| starts_with(parent, &["switch", "case"]);
    matches!(node.field(), "test" | "condition") && !node.parent().is_some_and(is_case)
}

/// `&&`, `||` or `??`, if the node joins two operands by it.
pub(super) fn logical_operator<'a>(node: Node<'a>) -> Option<&'a str> {
    operator(node).filter(|operator| matches!(*operator, "&&" | "||" | "??"))
}

pub(super) fn is_comparison(node: Node) -> bool {
    let comparisons = [
        "==",
        "===",
        "!=",
        "!==",
        "<",
        "<=",
        ">",
        ">=",
        "instanceof",
        "in",
    ];
    operator(node).is_some_and(|operator| comparisons.contains(&operator))
}

/// Whether an expression is true or false, as far as its form and the usual names tell.
pub(super) fn is_predicate(node: Node) -> bool {
    const VERBS: [&str; 11] = [
        "is", "has", "can", "may", "allow", "every", "some", "include", "contain", "equals",
        "match",
    ];
    let node = node.without_parentheses();
    let callee = node.child("callee").or(node.child("name")).unwrap_or(node);
    let name = callee.tokens().next_back().map_or("", |token| token.text);
    is_comparison(node)
        || starts_with(node, &["!"])
        || VERBS.iter().any(|verb| name.starts_with(verb))
}

/// The value of a `return`, or a function's body that is an expression.
pub(super) fn is_result(node: Node) -> bool {
    node.parent().is_some_and(is_return)
        || node.has(Role::FUNCTION_BODY) && !starts_with(node, &["{"])
}

fn operator<'a>(node: Node<'a>) -> Option<&'a str> {
    let (left, right) = (node.child("left")?, node.child("right")?);
    let between = repairkit_core::Span::new(left.span().end, right.span().start);
    Some(node.file().tokens(between).next()?.text)
}

pub(super) fn is_call(node: Node) -> bool {
    matches!(node.kind(), "CallExpression" | "method_invocation" | "call")
}

/// A statement that does something itself, unlike a block or a lone semicolon.
pub(super) fn is_action(node: Node) -> bool {
    node.has(Role::STATEMENT) && !starts_with(node, &["{", ";"])
}

pub(super) fn is_expression_statement(node: Node) -> bool {
    matches!(node.kind(), "ExpressionStatement" | "expression_statement")
}

pub(super) fn is_loop(node: Node) -> bool {
    is_statement(node, &["for", "while", "do"])
}

pub(super) fn is_throw(node: Node) -> bool {
    is_statement(node, &["throw"])
}

pub(super) fn is_return(node: Node) -> bool {
    is_statement(node, &["return"])
}

/// A statement after which the next one does not run.
pub(super) fn is_jump(node: Node) -> bool {
    is_statement(node, &["return", "throw", "break", "continue"])
}

/// Whether an expression is made of literals alone.
pub(super) fn is_constant(node: Node) -> bool {
    node.tokens().all(|token| match token.kind {
        TokenKind::Identifier => matches!(token.text, "undefined" | "NaN" | "Infinity"),
        _ => token.text != "this",
    })
}

fn is_statement(node: Node, keywords: &[&str]) -> bool {
    node.has(Role::STATEMENT) && starts_with(node, keywords)
}

fn starts_with(node: Node, words: &[&str]) -> bool {
    node.tokens()
        .next()
        .is_some_and(|token| words.contains(&token.text))
}

//! A rearrangement of a site, and questions about its parts.

use repairkit_core::Node;
use repairkit_core::Operator::{self, *};

use crate::surroundings::operator_of;

/// A site, and how a change rearranges it.
pub(super) struct Change<'a> {
    pub node: Node<'a>,
    /// As written, without their parentheses.
    pub operands: Vec<Node<'a>>,
    /// The places that get another operand.
    pub moved: Vec<usize>,
    /// The operator as written, and the new one.
    pub operators: Option<(Operator, Operator)>,
}

pub(super) fn is_same_code(a: Node<'_>, b: Node<'_>) -> bool {
    a.tokens().texts().eq(b.tokens().texts())
}

/// A binary expression's operator, and its sides without their parentheses.
pub(super) fn binary(node: Node<'_>) -> Option<(Operator, [Node<'_>; 2])> {
    let mut sides = node.children().map(Node::without_parentheses);
    Some((operator_of(node)?.0, [sides.next()?, sides.next()?]))
}

/// The operator that says the same of the operands in the other order.
pub(super) fn mirrored(operator: Operator) -> Option<Operator> {
    Some(match operator {
        Less => Greater,
        Greater => Less,
        LessOrEqual => GreaterOrEqual,
        GreaterOrEqual => LessOrEqual,
        Multiply | BitAnd | BitOr | BitXor => operator,
        _ if is_equality(operator) => operator,
        _ => return None,
    })
}

pub(super) fn is_equality(operator: Operator) -> bool {
    matches!(operator, Equal | NotEqual | StrictEqual | StrictNotEqual)
}

/// `==` for `===`, `!=` for `!==`, and the reverse.
pub(super) fn other_strictness(operator: Operator) -> Option<Operator> {
    Some(match operator {
        Equal => StrictEqual,
        StrictEqual => Equal,
        NotEqual => StrictNotEqual,
        StrictNotEqual => NotEqual,
        _ => return None,
    })
}

/// The value of a number literal, which may have a sign.
pub(super) fn number(node: Node<'_>) -> Option<f64> {
    let is_short = node.tokens().len() <= 2 && node.kind() != "Identifier";
    is_short.then(|| node.text().parse().ok()).flatten()
}

pub(super) fn is_string(node: Node<'_>) -> bool {
    node.kind() == "TemplateLiteral"
        || node.kind() == "Literal" && node.text().ends_with(['"', '\''])
}

pub(super) fn starts_with(node: Node<'_>, operator: &str) -> bool {
    node.kind() == "UnaryExpression" && node.tokens().texts().next() == Some(operator)
}

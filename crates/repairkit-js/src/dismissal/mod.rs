//! Changes to a call or binary expression that are not worth a warning.

mod behaviour;
mod style;

use repairkit_core::Operator::{self, *};
use repairkit_core::{Dismissal, Node, Role, Site};

use crate::surroundings::operator_of;

/// A site, and how a change rearranges it.
struct Change<'a> {
    node: Node<'a>,
    /// As written, without their parentheses.
    operands: Vec<Node<'a>>,
    /// The places that get another operand.
    moved: Vec<usize>,
    /// The operator as written, and the new one.
    operators: Option<(Operator, Operator)>,
}

pub(crate) fn of(site: &Site, changed: &Site) -> Option<Dismissal> {
    let (old, new) = (operands(site)?, operands(changed)?);
    let is_rearranged = old.len() == new.len()
        && new
            .iter()
            .all(|it| old.iter().any(|old| is_same_code(*old, *it)));
    let moved =
        (0..old.len()).filter(|&place| is_rearranged && !is_same_code(old[place], new[place]));
    let change = Change {
        node: site.node().filter(|_| is_rearranged)?,
        moved: moved.collect(),
        operators: site.operator().zip(changed.operator()),
        operands: old,
    };
    if behaviour::is_unchanged(&change) {
        return Some(Dismissal::SameBehaviour);
    }
    if parentheses(changed.node()?) > parentheses(change.node) {
        return Some(Dismissal::NeedsParentheses);
    }
    style::forbids(&change).then_some(Dismissal::AgainstStyle)
}

fn operands(site: &Site) -> Option<Vec<Node<'_>>> {
    let node = |operand| Some(site.node_of(operand)?.without_parentheses());
    site.operands().iter().map(node).collect()
}

/// How many of an expression and its operands are in parentheses.
fn parentheses(node: Node<'_>) -> usize {
    let around = node.parent().into_iter().chain(node.children());
    around.filter(|it| it.has(Role::PARENTHESES)).count()
}

fn is_same_code(a: Node<'_>, b: Node<'_>) -> bool {
    a.tokens()
        .map(|it| it.text)
        .eq(b.tokens().map(|it| it.text))
}

/// A binary expression's operator, and its sides without their parentheses.
fn binary(node: Node<'_>) -> Option<(Operator, [Node<'_>; 2])> {
    let mut sides = node.children().map(Node::without_parentheses);
    Some((operator_of(node)?.0, [sides.next()?, sides.next()?]))
}

/// The operator that says the same of the operands in the other order.
fn mirrored(operator: Operator) -> Option<Operator> {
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

fn is_equality(operator: Operator) -> bool {
    matches!(operator, Equal | NotEqual | StrictEqual | StrictNotEqual)
}

/// `==` for `===`, `!=` for `!==`, and the reverse.
fn other_strictness(operator: Operator) -> Option<Operator> {
    Some(match operator {
        Equal => StrictEqual,
        StrictEqual => Equal,
        NotEqual => StrictNotEqual,
        StrictNotEqual => NotEqual,
        _ => return None,
    })
}

/// The value of a number literal, which may have a sign.
fn number(node: Node<'_>) -> Option<f64> {
    let is_short = node.tokens().len() <= 2 && node.kind() != "Identifier";
    is_short.then(|| node.text().parse().ok()).flatten()
}

fn is_string(node: Node<'_>) -> bool {
    node.kind() == "TemplateLiteral"
        || node.kind() == "Literal" && node.text().ends_with(['"', '\''])
}

fn starts_with(node: Node<'_>, operator: &str) -> bool {
    node.kind() == "UnaryExpression" && node.tokens().next().is_some_and(|it| it.text == operator)
}

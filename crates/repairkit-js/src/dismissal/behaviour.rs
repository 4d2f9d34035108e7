//! Changes after which code does the same, unless it hides an effect in a getter or a conversion.

use repairkit_core::Operator::{self, *};
use repairkit_core::{Node, Role};

use super::change::{
    Change, binary, is_equality, is_same_code, is_string, mirrored, number, other_strictness,
    starts_with,
};
use crate::operand::dotted;

const SYMMETRIC: [&str; 5] = [
    "Math.max",
    "Math.min",
    "Math.hypot",
    "Math.imul",
    "Object.is",
];
/// Larger operands are not searched for what could tell their order.
const MOST_NODES: usize = 100;

pub(super) fn is_unchanged(change: &Change<'_>) -> bool {
    let moved = || change.moved.iter().map(|&place| change.operands[place]);
    if moved().any(|one| moved().any(|other| one.id() != other.id() && may_affect(one, other))) {
        return false;
    }
    let (Some((old, new)), &[left, right]) = (change.operators, &change.operands[..]) else {
        let callee = change.node.child("callee").map(Node::text);
        return change.moved.is_empty()
            || callee.is_some_and(|callee| SYMMETRIC.contains(&&*callee));
    };
    if change.moved.is_empty() {
        return old == new || agree(change, [old, new], left, right);
    }
    match old {
        Add => new == Add && is_number(left) && is_number(right),
        And | Or => new == old && is_condition(change) && are_independent(left, right),
        _ => mirrored(old) == Some(new),
    }
}

/// Whether two operators give the same for these operands.
fn agree(change: &Change<'_>, operators: [Operator; 2], left: Node<'_>, right: Node<'_>) -> bool {
    let all_in = |set: &[Operator]| operators.iter().all(|operator| set.contains(operator));
    let is_text = |node: Node<'_>| starts_with(node, "typeof") || is_string(node);
    let is_at_minimum = minimum(left).is_some() && minimum(left) == number(right);
    is_at_minimum
        && (all_in(&[Greater, NotEqual, StrictNotEqual])
            || all_in(&[LessOrEqual, Equal, StrictEqual]))
        || all_in(&[Multiply, Divide]) && number(right).is_some_and(|value| value.abs() == 1.0)
        || other_strictness(operators[0]) == Some(operators[1]) && is_text(left) && is_text(right)
        || (all_in(&[And, BitAnd]) || all_in(&[Or, BitOr]))
            && is_tested(change.node)
            && is_boolean(left)
            && is_boolean(right)
            && are_independent(left, right)
}

/// The lowest value that a length or the result of a search can have.
fn minimum(node: Node<'_>) -> Option<f64> {
    let is_call = node.kind() == "CallExpression";
    let member = if is_call { node.child("callee")? } else { node };
    match (&*dotted(member)?.1.text(), is_call) {
        ("length", false) => Some(0.0),
        ("indexOf" | "lastIndexOf" | "findIndex", true) => Some(-1.0),
        _ => None,
    }
}

fn is_number(node: Node<'_>) -> bool {
    let is_arithmetic =
        |(operator, _)| matches!(operator, Subtract | Multiply | Divide | Remainder | Power);
    let callee = node.child("callee").and_then(dotted);
    number(node).is_some()
        || minimum(node).is_some()
        || binary(node).is_some_and(is_arithmetic)
        || callee.is_some_and(|(object, _)| object.text() == "Math")
}

fn is_boolean(mut node: Node<'_>) -> bool {
    // A chain of `&&` or `||` leans to the left, and may be long.
    while let Some((And | Or, [left, right])) = binary(node) {
        if !is_comparison(right) {
            return false;
        }
        node = left;
    }
    is_comparison(node)
}

fn is_comparison(node: Node<'_>) -> bool {
    let compares = |(operator, _): (Operator, _)| {
        is_equality(operator) || operator.precedence() == Less.precedence()
    };
    starts_with(node, "!") || binary(node).is_some_and(compares)
}

/// Whether it does not matter which operand gives the result, as it does in `name || fallback`.
fn is_condition(change: &Change<'_>) -> bool {
    is_tested(change.node) || change.operands.iter().all(|&operand| is_boolean(operand))
}

/// Whether only the truth of an expression is used.
fn is_tested(mut node: Node<'_>) -> bool {
    while let Some(parent) = node.parent() {
        if !parent.has(Role::PARENTHESES) && !matches!(binary(parent), Some((And | Or, _))) {
            return node.field() == "test" && parent.kind() != "SwitchCase"
                || starts_with(parent, "!");
        }
        node = parent;
    }
    false
}

/// Whether neither has an effect, and neither can be what makes the other safe to evaluate.
fn are_independent(left: Node<'_>, right: Node<'_>) -> bool {
    let is_plain = |node: Node<'_>| match node.kind() {
        "Identifier" | "Literal" | "ThisExpression" => true,
        "MemberExpression" | "ChainExpression" => true,
        "UnaryExpression" => !starts_with(node, "delete"),
        _ => node.has(Role::BINARY | Role::PARENTHESES),
    };
    let is_pure =
        |node: Node<'_>| node.subtree().len() <= MOST_NODES && node.subtree().all(is_plain);
    is_pure(left) && is_pure(right) && !may_guard(left, right) && !may_guard(right, left)
}

/// Whether evaluating `first` may change a variable that `second` reads, as `stack.pop()` does for `stack.length`.
fn may_affect(first: Node<'_>, second: Node<'_>) -> bool {
    fn variables(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
        node.subtree()
            .take(MOST_NODES)
            .filter(|part| part.kind() == "Identifier" && part.field() != "property")
    }
    let has_effect = |part: Node<'_>| {
        part.has(Role::CALL) || matches!(part.kind(), "UpdateExpression" | "AssignmentExpression")
    };
    first.subtree().take(MOST_NODES).any(has_effect)
        && variables(first).any(|ours| variables(second).any(|theirs| is_same_code(ours, theirs)))
}

/// Whether `guard` may be what keeps `used` from throwing, as in `a && a.b` or `typeof a && a`.
/// It is not if it always reads a member of the same objects itself.
fn may_guard(guard: Node<'_>, used: Node<'_>) -> bool {
    let mut always = guard;
    while let Some((And | Or | Coalesce, [left, _])) = binary(always) {
        always = left;
    }
    let is_conditional =
        |part: Node<'_>| matches!(part.kind(), "ChainExpression" | "LogicalExpression");
    let is_certain = !always.subtree().any(is_conditional);
    let is_safe = |object: Node<'_>| {
        object.kind() == "ThisExpression"
            || is_certain && dereferenced(always).any(|known| is_same_code(known, object))
    };
    let is_outside_typeof =
        |node: &Node| node.parent().is_some_and(|up| !starts_with(up, "typeof"));
    let is_read =
        |name| (used.subtree().filter(is_outside_typeof)).any(|node| is_same_code(node, name));
    let type_tests = guard.subtree().filter(|&node| starts_with(node, "typeof"));
    let mut tested = type_tests.filter_map(|test| test.children().next());
    !dereferenced(used).all(is_safe) || tested.any(is_read)
}

/// The parts of an expression that make it throw if they are null.
fn dereferenced(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_right_of_in = |part: &Node<'_>| {
        part.field() == "right"
            && matches!(part.parent().and_then(binary), Some((In | InstanceOf, _)))
    };
    node.subtree()
        .filter(move |part| part.field() == "object" || is_right_of_in(part))
}

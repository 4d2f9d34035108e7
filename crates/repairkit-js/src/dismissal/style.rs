//! Changes that go against the way in which code is written, and not against what it does.

use repairkit_core::Operator::{self, *};
use repairkit_core::{Node, ParsedFile, Role, Span};

use super::change::{
    Change, binary, is_equality, is_same_code, is_string, mirrored, number, other_strictness,
};

/// What a file does this often elsewhere is its style.
const REPEATS: usize = 2;
/// Longer code is not looked for elsewhere.
const MOST_TOKENS: usize = 24;
const MOST_ARGUMENTS: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum Habit {
    Code(String),
    /// One of the four operators of equality, by whether it is strict.
    Equality(bool),
    /// A callee, and the forms of its arguments at a place and the next.
    Order(String, usize, [&'static str; 2]),
}

pub(super) fn forbids(change: &Change<'_>) -> bool {
    let habits = change.node.elsewhere(gather);
    let count = |habit: Habit| habits.get(&habit).take(REPEATS).count();
    // An order can be a convention. A wrong operator stays wrong however often it is copied.
    if !change.moved.is_empty()
        && code(change.node).is_some_and(|code| count(Habit::Code(code)) == REPEATS)
    {
        return true;
    }
    let (Some((old, new)), &[left, right]) = (change.operators, &change.operands[..]) else {
        let (Some(callee), &[first, second]) = (callee(change.node), &change.moved[..]) else {
            return false;
        };
        let [a, b] = [first, second].map(|place| form(change.operands[place]));
        let order = |forms| count(Habit::Order(callee.clone(), first, forms));
        return second == first + 1 && a != b && order([a, b]) == REPEATS && order([b, a]) == 0;
    };
    let is_swap = !change.moved.is_empty() && old == new;
    let reverses_comparison = is_swap || change.moved.is_empty() && mirrored(old) == Some(new);
    let equality = |operator| count(Habit::Equality(is_strict(operator)));
    match old {
        Add => {
            is_swap
                && (number(left).is_some() || number(right).is_some())
                && !is_string(left)
                && !is_string(right)
        }
        Less | LessOrEqual | Greater | GreaterOrEqual if reverses_comparison => {
            number(left).is_some() || is_bound_of_range(change.node, old, right)
        }
        _ if other_strictness(old) == Some(new) => equality(old) == REPEATS,
        _ => other_strictness(new)
            .is_some_and(|other| equality(new) == 0 && equality(other) == REPEATS),
    }
}

/// Whether it is the first half of `low <= x && x < high`.
fn is_bound_of_range(node: Node<'_>, operator: Operator, middle: Node<'_>) -> bool {
    let mut outer = node;
    // In `a && low <= x && x < high`, the second half belongs to the grandparent.
    let second = node.ancestors().take(3).find_map(|parent| {
        let is_left = std::mem::replace(&mut outer, parent).field() == "left";
        let (joint, [_, second]) = binary(parent).filter(|_| is_left)?;
        (joint == And).then_some(second)
    });
    let rises = |operator| matches!(operator, Less | LessOrEqual);
    second.and_then(binary).is_some_and(|(next, [left, _])| {
        matches!(next, Less | LessOrEqual | Greater | GreaterOrEqual)
            && rises(next) == rises(operator)
            && is_same_code(left, middle)
    })
}

fn gather(file: &ParsedFile) -> Vec<(Habit, Span, ())> {
    let mut habits = Vec::new();
    for node in file.nodes_with(Role::CALL | Role::BINARY) {
        let mut add = |habit| habits.push((habit, node.span(), ()));
        code(node)
            .into_iter()
            .for_each(|code| add(Habit::Code(code)));
        if let Some((operator, _)) = binary(node).filter(|&(operator, _)| is_equality(operator)) {
            add(Habit::Equality(is_strict(operator)));
        }
        if let Some(callee) = callee(node) {
            let arguments = node.children().skip(1).take(MOST_ARGUMENTS);
            let forms: Vec<_> = arguments.map(form).collect();
            for (place, pair) in forms.windows(2).enumerate() {
                add(Habit::Order(callee.clone(), place, [pair[0], pair[1]]));
            }
        }
    }
    habits
}

fn code(node: Node<'_>) -> Option<String> {
    let tokens = Some(node.tokens()).filter(|tokens| tokens.len() <= MOST_TOKENS)?;
    Some(Vec::from_iter(tokens.texts()).join(" "))
}

fn callee(node: Node<'_>) -> Option<String> {
    code(node.child("callee")?)
}

/// What an argument is at a glance.
fn form(node: Node<'_>) -> &'static str {
    let node = node.without_parentheses();
    match node.kind() {
        _ if node.has(Role::FUNCTION) => "function",
        _ if number(node).is_some() => "number",
        _ if is_string(node) => "string",
        kind @ ("Literal" | "ObjectExpression" | "ArrayExpression") => kind,
        _ => "other",
    }
}

fn is_strict(operator: Operator) -> bool {
    matches!(operator, StrictEqual | StrictNotEqual)
}

//! Changes to a call or binary expression that are not worth a warning.

mod behaviour;
mod change;
mod style;

use repairkit_core::{Dismissal, Node, Role, Site};

use self::change::{Change, is_same_code};

pub(crate) fn of(site: &Site, changed: &Site) -> Option<Dismissal> {
    let (old, new) = (operands(site)?, operands(changed)?);
    let is_old = |&operand: &Node| old.iter().any(|&old| is_same_code(old, operand));
    let is_rearranged = old.len() == new.len() && new.iter().all(is_old);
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
    around.filter(|node| node.has(Role::PARENTHESES)).count()
}

//! The shapes of a tree's subtrees.

use std::hash::{DefaultHasher, Hash, Hasher};

use repairkit_core::{Node, TokenKind};

/// Nodes that tree-sitter wraps around a single token.
const WRAPPERS: [&str; 5] = [
    "modifiers",
    "integral_type",
    "floating_point_type",
    "switch_label",
    "wildcard",
];

/// A hash of the kinds and fields in each subtree that is more than a token. Names, values and
/// operators are no part of it.
pub(super) fn of(root: Node<'_>) -> Vec<u64> {
    let (mut shapes, mut finished) = (Vec::new(), Vec::new());
    // In reverse pre-order, a node's children are the last that were finished.
    for node in Vec::from_iter(root.subtree()).into_iter().rev() {
        let children = finished.split_off(finished.len() - node.children().count());
        let first = node.tokens().next().map(|token| token.kind);
        // ESTree has one kind for all literals.
        let literal = first.filter(|_| node.kind() == "Literal");
        let mut hasher = DefaultHasher::new();
        (node.kind(), literal, children).hash(&mut hasher);
        finished.push((node.field(), hasher.finish()));
        let is_token = node.is_leaf() && node.tokens().len() <= 1;
        if !is_token || first == Some(TokenKind::String) || WRAPPERS.contains(&node.kind()) {
            shapes.push(hasher.finish());
        }
    }
    shapes
}

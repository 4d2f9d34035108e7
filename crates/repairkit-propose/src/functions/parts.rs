//! Cutting code into the parts that a model is shown, and that it gives back.

use std::ops::Range;

use repairkit_core::{Node, NodeId, ParsedFile, Role};

/// A longer function is shown statement by statement.
pub(super) const MOST_BYTES: usize = 16_000;

/// The outermost named functions, and the statements and fields that hold none.
pub(super) fn of(node: Node<'_>, most_bytes: usize) -> Vec<Node<'_>> {
    let (mut parts, mut pending) = (Vec::new(), Vec::from_iter(node.children()));
    while let Some(node) = pending.pop() {
        match is_part(node, most_bytes) {
            true => parts.push(node),
            false => pending.extend(node.children()),
        }
    }
    parts.reverse();
    parts
}

/// The part that holds a line or, if none does, the smallest statement.
pub(super) fn around(file: &ParsedFile, line: u32) -> Option<Node<'_>> {
    let span = file.source().line_span(line)?;
    let parts = file.memo(|file| {
        Parts(
            of(file.root(), MOST_BYTES)
                .into_iter()
                .map(Node::id)
                .collect(),
        )
    });
    let on_line = (parts.0.iter())
        .filter_map(|id| file.node(*id))
        .filter(|node| node.span().overlaps(span));
    on_line.max_by_key(|node| node.span().len()).or_else(|| {
        let statement = file.covering(span).enclosing(Role::STATEMENT | Role::FIELD);
        statement.filter(|node| node.span().range().len() <= MOST_BYTES)
    })
}

struct Parts(Vec<NodeId>);

/// The numbers and the text of the lines that a node touches.
pub(super) fn lines(node: Node<'_>) -> (Range<u32>, &str) {
    let source = node.file().source();
    let numbers =
        source.position(node.span().start).line..source.position(node.span().end).line + 1;
    let span = source.lines_span(numbers.clone()).unwrap_or_default();
    (numbers, &source.text()[span.range()])
}

pub(super) fn function_name(node: Node<'_>) -> Option<&str> {
    node.has(Role::FUNCTION).then(|| node.name())?
}

fn is_part(node: Node, most_bytes: usize) -> bool {
    let is_divisible = |inner: Node| inner.has(Role::CLASS) || function_name(inner).is_some();
    node.span().range().len() <= most_bytes
        && (function_name(node).is_some()
            || node.has(Role::STATEMENT | Role::FIELD) && !node.subtree().any(is_divisible))
}

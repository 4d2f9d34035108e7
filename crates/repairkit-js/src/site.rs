//! Calls and binary expressions as sites.

use repairkit_core::{Binary, Call, Node, Role, Shape, Site, Surroundings};

use crate::dialect::Dialect;
use crate::{operand, surroundings};

pub(crate) fn at(node: Node<'_>) -> Option<Site> {
    let node = match node.kind() {
        "ChainExpression" => node.children().next()?,
        _ => node,
    };
    let (shape, mut around) = if node.has(Role::CALL) {
        (Shape::Call(call(node)?), Surroundings::default())
    } else {
        (Shape::Binary(binary(node)?), surroundings::of(node))
    };
    around.is_ambiguous |= Dialect::of_parsed(node.file()) != Dialect::JavaScript;
    Some(Site::from_node(node, shape, around))
}

fn call(node: Node<'_>) -> Option<Call> {
    let mut children = node.children();
    let whole_callee = children.next()?;
    let mut callee = whole_callee;
    while operand::is_transparent(callee) {
        callee = callee.children().next()?;
    }
    let arguments = children.map(operand::of).collect();
    let mut call = match operand::dotted(callee) {
        Some((base, property)) => {
            Call::new(Some(operand::of(base)), operand::of(property), arguments)
        }
        None => Call::new(None, operand::of(whole_callee), arguments),
    };
    call.is_new = node.kind() == "NewExpression";
    call.callee.is_optional |= is_in_optional_chain(node);
    Some(call)
}

fn is_in_optional_chain(mut node: Node<'_>) -> bool {
    while let Some(parent) = node.parent() {
        if !matches!(node.field(), "object" | "callee") {
            return parent.kind() == "ChainExpression";
        }
        node = parent;
    }
    false
}

fn binary(node: Node<'_>) -> Option<Binary> {
    let (operator, span) = surroundings::operator_of(node)?;
    let mut sides = node.children().map(operand::of);
    let mut binary = Binary::new(sides.next()?, operator, sides.next()?);
    binary.operator_span = Some(span);
    Some(binary)
}

//! Factors that join two facts, so that a convention of a common API is one row of the vocabulary.
//!
//! Most functions take their callback last. A model that sums `setTimeout` and "a function comes
//! second" hardly learns the exception.

use repairkit_core::Node;

use super::factors::Factors;
use super::spelling::parts;
use super::term;
use super::view::View;

const MOST_ARGUMENTS: usize = 4;

pub(super) fn write(view: &View<'_>, out: &mut Factors) {
    out.start("convention");
    let gists: Vec<_> = view.operands.iter().map(|&(node, _)| gist(node)).collect();
    if let (Some(operator), [left, right]) = (view.site.operator(), &gists[..]) {
        // A prefix holds no angle bracket, so the operator goes by its name.
        out.word(&format!("{operator:?}:left:"), left);
        out.word(&format!("{operator:?}:right:"), right);
        out.word(&format!("{operator:?}:{left}:"), right);
    }
    let Some(callee) = view.callee().and_then(term::name).map(Node::text) else {
        return;
    };
    let arguments = view.operands.iter().zip(&gists).take(MOST_ARGUMENTS);
    for (place, ((_, argument), gist)) in arguments.enumerate() {
        let value_type = view.typed(argument, view.hole).value_type;
        let value_type = value_type.unwrap_or("unknown");
        out.word(&format!("{place}:{value_type}:"), &callee);
        out.word(&format!("{place}={gist}:"), &callee);
    }
}

/// The last part of an expression's name in lower case, with the sign of a number.
fn gist(node: Node<'_>) -> String {
    let name = term::name(node).map(Node::text).unwrap_or_default();
    let is_negative = term::symbol(node) == Some("-") && node.kind() == "UnaryExpression";
    let mut gist = String::from(if is_negative { "minus" } else { "" });
    let last = parts(&name).last().unwrap_or_default().chars();
    gist.extend(last.take(16).flat_map(char::to_lowercase));
    gist
}

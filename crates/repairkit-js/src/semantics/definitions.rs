//! Where names get their values, and the types that TypeScript and JSDoc give them.

use std::borrow::Cow;

use repairkit_core::semantic::Definition;
use repairkit_core::{Node, Role, Span};

use crate::operand::dotted;

/// That of a variable or a property.
pub(super) fn of_variable(node: Node<'_>) -> Option<Definition<'_>> {
    let above = |levels| node.ancestors().nth(levels).map_or("", Node::kind);
    let (kind, value) = match node.kind() {
        "VariableDeclarator" => match above(1) {
            "ForStatement" => ("counter", node.child("init")),
            "ForInStatement" => ("key", None),
            "ForOfStatement" => ("element", None),
            "Program" | "ExportNamedDeclaration" => ("global", node.child("init")),
            _ => ("variable", node.child("init")),
        },
        "AssignmentExpression" if node.infix() == Some("=") => ("assigned", node.child("right")),
        "Property" if above(0) == "ObjectPattern" => ("destructured", None),
        "Property" | "PropertyDefinition" => ("property", node.child("value")),
        _ => return None,
    };
    let target = node.children().next()?;
    let (name, is_property) = match dotted(target) {
        Some((_, property)) => (property, true),
        None => (target.is_leaf().then_some(target)?, kind == "property"),
    };
    let mut found = Definition::new(node, name.text(), kind);
    (found.is_property, found.value) = (is_property, value);
    if is_property {
        found.reach = node.file().span();
    }
    let written = match kind {
        "key" => Some("string"),
        _ => annotation(name),
    };
    found.types.extend(written.map(String::from));
    Some(found)
}

/// Those of its parameters, and then that of its own name.
pub(super) fn of_function(function: Node<'_>) -> Vec<Definition<'_>> {
    let (comment, mut all) = (comment(function), Vec::new());
    for (parameter, name) in function.parameters().zip(function.parameter_names()) {
        let found = all.push_mut(Definition::new(parameter, name, "parameter"));
        let annotated = annotation(parameter.child("left").unwrap_or(parameter));
        let types = annotated.into_iter().chain(documented(&comment, name));
        (found.types, found.value) = (types.map(String::from).collect(), parameter.child("right"));
    }
    if let Some(id) = function.child("id").or_else(|| function.child("key")) {
        let found = all.push_mut(Definition::new(id, id.text(), "function"));
        (found.is_property, found.reach) = (id.field() == "key", function.file().span());
        found.types.push("function".into());
    }
    all
}

/// The documentation comment before a function, or before the statement that it is in.
fn comment(function: Node<'_>) -> Cow<'_, str> {
    let file = function.file();
    for holder in function.upwards().take(4) {
        let start = holder.span().start;
        let previous = file.token_before(start);
        let gap = file.slice(Span::new(previous.map_or(0, |it| it.span.end), start));
        if gap.contains("@param") || holder.has(Role::STATEMENT) {
            return gap;
        }
    }
    Cow::default()
}

/// The type in each `@param {type} name`.
fn documented<'a>(comment: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    comment.split("@param").skip(1).filter_map(move |entry| {
        let (written, rest) = entry.trim_start().strip_prefix('{')?.split_once("} ")?;
        let rest = rest.trim_start_matches([' ', '[']).strip_prefix(name)?;
        let is_whole = !rest.starts_with(|c: char| c.is_alphanumeric() || c == '.');
        is_whole.then_some(written)
    })
}

/// The first word of the type after a name in TypeScript.
fn annotation(name: Node<'_>) -> Option<&str> {
    let may_have_one = match name.field() {
        "key" => name.parent()?.kind() == "PropertyDefinition",
        "left" => name.parent()?.kind() == "AssignmentPattern",
        field => matches!(field, "id" | "params"),
    };
    let rest = may_have_one.then(|| name.file().tokens_from(name.span().end))?;
    let mut rest = rest.texts().skip_while(|&text| text == "?");
    (rest.next()? == ":").then_some(())?;
    match (rest.next()?, rest.next()) {
        ("(", _) => Some("function"),
        ("[", _) | (_, Some("[")) => Some("array"),
        (first, _) => Some(first),
    }
}

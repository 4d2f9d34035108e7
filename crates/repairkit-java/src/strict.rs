//! What the grammar lets through and javac's parser refuses.

use repairkit_core::{Node, Role, TokenKind};

/// The grammar reads these as names wherever they cannot be keywords. The list is sorted.
const RESERVED: [&str; 53] = [
    "abstract",
    "assert",
    "boolean",
    "break",
    "byte",
    "case",
    "catch",
    "char",
    "class",
    "const",
    "continue",
    "default",
    "do",
    "double",
    "else",
    "enum",
    "extends",
    "false",
    "final",
    "finally",
    "float",
    "for",
    "goto",
    "if",
    "implements",
    "import",
    "instanceof",
    "int",
    "interface",
    "long",
    "native",
    "new",
    "null",
    "package",
    "private",
    "protected",
    "public",
    "return",
    "short",
    "static",
    "strictfp",
    "super",
    "switch",
    "synchronized",
    "this",
    "throw",
    "throws",
    "transient",
    "true",
    "try",
    "void",
    "volatile",
    "while",
];

/// How many nodes of a subtree javac's parser would refuse.
pub(crate) fn violations(root: Node<'_>) -> usize {
    root.subtree().filter(|&node| is_refused(node)).count()
}

fn is_refused(node: Node<'_>) -> bool {
    let parent = node.parent().map_or("", Node::kind);
    let is_body = matches!(node.field(), "body" | "consequence" | "alternative");
    let is_in_for = parent == "for_statement" && matches!(node.field(), "init" | "update");
    let is_in_reference = || (node.ancestors().take(2)).any(|up| up.kind() == "method_reference");
    match node.kind() {
        kind if is_in_for && kind != "local_variable_declaration" => !is_statement_expression(node),
        // The grammar reads the `super` of `A.super::f` as a name.
        _ if node.is_leaf() && node.text() == "super" && is_in_reference() => false,
        "identifier" | "type_identifier" => RESERVED.binary_search(&&*node.text()).is_ok(),
        // An arm of a switch expression may be any expression.
        "expression_statement" => {
            parent != "switch_rule" && !node.children().all(is_statement_expression)
        }
        "local_variable_declaration" => {
            is_body || parent == "labeled_statement" || has_modifier_of_member(node)
        }
        "constructor_declaration" => {
            node.name() != node.enclosing(Role::CLASS).and_then(Node::name)
        }
        "import_declaration" | "package_declaration" => parent != "program",
        "void_type" => !matches!(parent, "method_declaration" | "class_literal"),
        "integral_type" | "floating_point_type" | "boolean_type" => {
            parent == "object_creation_expression"
        }
        "modifiers" => {
            let mut words = keywords(node);
            words.sort_unstable();
            words.windows(2).any(|pair| pair[0] == pair[1])
        }
        _ => false,
    }
}

fn is_statement_expression(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "assignment_expression"
            | "update_expression"
            | "method_invocation"
            | "object_creation_expression"
            | "switch_expression"
    )
}

fn has_modifier_of_member(variable: Node<'_>) -> bool {
    let modifiers = variable
        .children()
        .filter(|child| child.kind() == "modifiers");
    modifiers.flat_map(keywords).any(|word| word != "final")
}

/// Those of a list of modifiers, without what its annotations hold.
fn keywords(modifiers: Node<'_>) -> Vec<&str> {
    let tokens = modifiers.tokens().filter(|token| {
        let mut annotations = modifiers.children().map(Node::span);
        token.kind == TokenKind::Keyword && !annotations.any(|span| span.contains(token.span))
    });
    tokens.map(|token| token.text).collect()
}

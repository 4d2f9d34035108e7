//! Java's scopes, and the names that every class can use.

use repairkit_core::semantic::{Kind, Library, Semantics};
use repairkit_core::{Node, ParsedFile, Role, Span};

/// The starts of packages' names, and the methods of `Object`.
const GLOBALS: &str =
    "java javax org com getClass toString hashCode equals clone finalize notify notifyAll wait";

/// The nodes whose identifiers are not looked up in scope.
const PATHS: [&str; 4] = [
    "scoped_identifier",
    "annotation",
    "marker_annotation",
    "switch_label",
];

pub(crate) struct JavaSemantics;

impl Semantics for JavaSemantics {
    fn reach(&self, node: Node<'_>, kind: Kind) -> Option<Span> {
        let statement = || node.around(Role::STATEMENT);
        match (kind, node.parent()?.kind()) {
            (Kind::Function | Kind::Class, _) => block(node),
            (Kind::Local, "enhanced_for_statement" | "catch_formal_parameter" | "resource") => {
                statement().map(Node::span)
            }
            (Kind::Local, _) => block(
                statement().filter(|statement| statement.kind() == "local_variable_declaration")?,
            ),
            _ => None,
        }
    }

    fn is_rest(&self, parameter: Node<'_>) -> bool {
        parameter.kind() == "spread_parameter"
    }

    fn is_use(&self, identifier: Node<'_>) -> bool {
        let parent = identifier.parent().map(Node::kind);
        !identifier.has(Role::NAME) && parent.is_some_and(|kind| !PATHS.contains(&kind))
    }

    fn is_global(&self, name: &str) -> bool {
        GLOBALS.split(' ').any(|global| global == name)
    }

    fn library(&self) -> Library {
        crate::library::LIBRARY
    }

    /// From a supertype, or from an import that ends in `*`.
    fn may_inherit(&self, file: &ParsedFile) -> bool {
        let tokens = file.tokens(file.span()).texts();
        let mut pairs = tokens.clone().zip(tokens.skip(1));
        pairs.any(|pair| matches!(pair, ("extends" | "implements" | "enum", _) | ("*", ";")))
    }
}

/// The block that a declaration stands in.
fn block(declaration: Node<'_>) -> Option<Span> {
    let groups = ["switch_block_statement_group", "enum_body_declarations"];
    let mut ancestors = declaration.ancestors();
    Some(
        ancestors
            .find(|above| !groups.contains(&above.kind()))?
            .span(),
    )
}

//! What a language says about its names.

use std::panic::RefUnwindSafe;

use super::library::Library;
use super::model::Model;
use super::name::{Definition, Kind};
use crate::{Node, ParsedFile, Role, Span, TokenRef};

/// What is particular to a language's names. The defaults read only the tree's [roles](Role) and
/// the words that tree-sitter's grammars share, such as the field `type`.
pub trait Semantics: Send + Sync + RefUnwindSafe {
    /// Adds what a node declares. The nodes of a file come in pre-order.
    fn declare(&self, node: Node<'_>, model: &mut Model) {
        model.declare_by_roles(node);
    }

    /// Where the name that a node declares can be used. `None` means the function around a
    /// variable, the class around a field, and the parent of a function or class.
    fn reach(&self, _node: Node<'_>, _kind: Kind) -> Option<Span> {
        None
    }

    /// The patterns inside a destructuring pattern.
    fn subpatterns<'a>(&self, _pattern: Node<'a>) -> Option<Vec<Node<'a>>> {
        None
    }

    /// Whether a parameter takes all the remaining arguments.
    fn is_rest(&self, _parameter: Node<'_>) -> bool {
        false
    }

    /// The type that is written for a variable, of which `node` holds the name.
    fn written_type(&self, node: Node<'_>, _name: TokenRef<'_>) -> Option<String> {
        // The type of a rest parameter is that of an element.
        let mut declarations = node
            .ancestors()
            .take(2)
            .filter(|above| !self.is_rest(*above));
        Some(
            declarations
                .find_map(|above| above.child("type"))?
                .text()
                .into(),
        )
    }

    /// The values that a node gives to names. A function gives its parameters theirs.
    fn definitions<'a>(&self, node: Node<'a>) -> Vec<Definition<'a>> {
        let function = node.has(Role::FUNCTION).then_some(node).into_iter();
        let parameters =
            function.flat_map(|function| function.parameters().zip(function.parameter_names()));
        (parameters.map(|(node, name)| Definition::new(node, name, "parameter"))).collect()
    }

    /// Whether an identifier that follows no dot is looked up in scope.
    fn is_use(&self, identifier: Node<'_>) -> bool {
        !identifier.has(Role::NAME) && identifier.field() != "name"
    }

    /// Whether every file can use a name without declaring it.
    fn is_global(&self, _name: &str) -> bool {
        false
    }

    /// Whether a file may use names that it does not declare and that are not known as global.
    fn may_inherit(&self, _file: &ParsedFile) -> bool {
        true
    }

    /// Whether a class can call its methods without a receiver.
    fn has_implicit_this(&self) -> bool {
        true
    }

    /// Whether the language has a token that many others lack, such as `===` or `?.`.
    fn has_token(&self, _token: &str) -> bool {
        false
    }

    /// What a patch may use of the standard library.
    fn library(&self) -> Library {
        Library::default()
    }

    /// The usual tests that a value is there, and that it is not.
    fn null_checks(&self, value: &str) -> [String; 2] {
        [format!("{value} != null"), format!("{value} == null")]
    }
}

/// The semantics of a front end that gives none.
#[derive(Clone, Copy, Debug)]
pub struct ByRoles;

impl Semantics for ByRoles {}

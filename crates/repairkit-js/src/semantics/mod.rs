//! The scopes and globals of JavaScript and TypeScript.

mod definitions;
mod library;

use javascript_globals::GLOBALS;
use repairkit_core::semantic::{Definition, Kind, Library, Model, Semantics};
use repairkit_core::{Node, ParsedFile, Role, Span, TokenRef};

const ENVIRONMENTS: [&str; 3] = ["builtin", "node", "browser"];
/// Members of `window` that, without a receiver, nearly always mean a variable that is out of scope.
const CONFUSING: &str = "blur close closed event external find focus frames length model name \
    open origin parent print scheduler scroll status stop toolbar top viewport when";

pub(crate) struct Script;

impl Semantics for Script {
    fn declare(&self, node: Node<'_>, model: &mut Model) {
        let parent = node.parent().unwrap_or(node);
        match node.kind() {
            _ if node.has(Role::FUNCTION) => {
                let is_assigned = !is_named(node) && !parent.has(Role::FUNCTION);
                model.declare_function(node, if is_assigned { parent } else { node });
            }
            _ if node.has(Role::PARAMETER | Role::CLASS) => model.declare_by_roles(node),
            "ImportDeclaration" => model.declare_imports(node),
            "TSInterfaceDeclaration" | "TSTypeAliasDeclaration" | "TSEnumDeclaration" => {
                let opens = |token: &TokenRef| matches!(token.text, "interface" | "type" | "enum");
                if let Some(name) = node.tokens().skip_while(|token| !opens(token)).nth(1) {
                    model.declare(node, name, Kind::Class);
                }
            }
            "VariableDeclarator" => {
                let kind = (node.around(Role::FUNCTION)).map_or(Kind::Global, |_| Kind::Local);
                for name in model.declare_pattern(node.children().next().unwrap_or(node), kind) {
                    name.is_constant = starts_with(parent, "const");
                }
            }
            _ if parent.kind() == "CatchClause" && node.field() == "param" => {
                model.declare_pattern(node, Kind::Local);
            }
            _ => {
                let is_on_this = || node.tokens().len() == 3 && node.text().starts_with("this.");
                if let Some((name, _)) = node.variable()
                    && (parent.has(Role::FIELD) || is_on_this())
                {
                    model.declare(node, name, Kind::Field);
                }
            }
        }
    }

    /// A field or method needs a receiver everywhere, so its reach is empty.
    fn reach(&self, node: Node<'_>, kind: Kind) -> Option<Span> {
        match (kind, node.kind()) {
            (Kind::Class, _) | (Kind::Function, "FunctionDeclaration") => block(node),
            (Kind::Function, "FunctionExpression") if is_named(node) => Some(node.span()),
            (Kind::Function | Kind::Field, _) => Some(Span::default()),
            (Kind::Local, _) if node.field() == "param" => node.parent().map(Node::span),
            (Kind::Local | Kind::Global, _) => {
                let (declarator, declaration) = node.parent().zip(node.ancestors().nth(1))?;
                let function = declarator.around(Role::FUNCTION);
                match starts_with(declaration, "var") {
                    true => Some(function.unwrap_or(node.file().root()).span()),
                    false => block(declaration),
                }
            }
            _ => None,
        }
    }

    fn subpatterns<'a>(&self, pattern: Node<'a>) -> Option<Vec<Node<'a>>> {
        let field = match pattern.kind() {
            "ArrayPattern" | "ObjectPattern" | "RestElement" => {
                return Some(pattern.children().collect());
            }
            "AssignmentPattern" => "left",
            "Property" if pattern.tokens().texts().nth(1) == Some(":") => "value",
            "Property" => "key",
            _ => return None,
        };
        Some(Vec::from_iter(pattern.child(field)))
    }

    fn is_rest(&self, parameter: Node<'_>) -> bool {
        parameter.kind() == "RestElement"
    }

    fn written_type(&self, node: Node<'_>, name: TokenRef<'_>) -> Option<String> {
        let after = node.file().tokens_from(name.span.end).texts();
        let mut after = after.skip_while(|text| matches!(*text, "?" | "!"));
        after.next().filter(|text| *text == ":")?;
        let (first, is_array) = (after.next()?, after.take(2).eq(["[", "]"]));
        Some([first, if is_array { "[]" } else { "" }].concat())
    }

    fn definitions<'a>(&self, node: Node<'a>) -> Vec<Definition<'a>> {
        match node.has(Role::FUNCTION) {
            true => definitions::of_function(node),
            false => Vec::from_iter(definitions::of_variable(node)),
        }
    }

    fn is_use(&self, identifier: Node<'_>) -> bool {
        let parent = identifier.parent().map_or("", Node::kind);
        !identifier.has(Role::NAME) || parent == "AssignmentExpression"
    }

    fn is_global(&self, name: &str) -> bool {
        let mut environments = ENVIRONMENTS
            .iter()
            .filter_map(|environment| GLOBALS.get(environment));
        let is_listed =
            name == "arguments" || environments.any(|globals| globals.contains_key(name));
        is_listed && CONFUSING.split(' ').all(|confusing| confusing != name)
    }

    fn may_inherit(&self, _: &ParsedFile) -> bool {
        false
    }

    fn has_implicit_this(&self) -> bool {
        false
    }

    fn has_token(&self, token: &str) -> bool {
        ["===", "!==", "??", "?.", "undefined", "let", "const"].contains(&token)
    }

    fn library(&self) -> Library {
        library::LIBRARY
    }

    fn null_checks(&self, value: &str) -> [String; 2] {
        [value.into(), format!("!{value}")]
    }
}

/// The block that a declaration stands in.
fn block(declaration: Node<'_>) -> Option<Span> {
    let is_block = |node: &Node| !node.kind().starts_with("Export") && node.kind() != "SwitchCase";
    declaration.ancestors().find(is_block).map(Node::span)
}

fn is_named(function: Node<'_>) -> bool {
    function
        .children()
        .take(4)
        .any(|child| child.has(Role::NAME))
}

fn starts_with(node: Node<'_>, keyword: &str) -> bool {
    node.tokens().texts().next() == Some(keyword)
}

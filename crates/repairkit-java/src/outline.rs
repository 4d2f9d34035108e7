//! A file's package, imports and types, read from its tree.

use repairkit_core::{Binds, Declaration, DeclarationKind as Kind, Import, Node, Outline};
use repairkit_core::{Parameter, ParsedFile, Reference, Role, TokenKind};

pub(crate) fn of(file: &ParsedFile) -> Outline {
    let mut outline = Outline::default();
    for node in file.root().children() {
        match node.kind() {
            "package_declaration" => outline.package = dotted_name(node).join("."),
            "import_declaration" => outline.imports.extend(import(node)),
            _ if node.has(Role::CLASS) => outline.declarations.extend(declarations(node, 0)),
            _ => {}
        }
    }
    outline
}

fn dotted_name(parent: Node<'_>) -> Vec<&str> {
    let is_name = |child: &Node| child.kind().ends_with("identifier");
    let names = parent.children().filter(is_name);
    let tokens = names.flat_map(|name| name.tokens().texts());
    tokens.filter(|text| *text != ".").collect()
}

/// The module of `a.b.C.D` is the top-level class `a.b.C`, and that of `a.b.*` is `a.b.*`.
fn import(node: Node<'_>) -> Option<Import> {
    // `import module a.b` names no class or package.
    if has_keyword(node, "module") {
        return None;
    }
    let names = dotted_name(node);
    let is_on_demand = child_of_kind(node, "asterisk").is_some();
    let is_static = node.tokens().any(|token| token.text == "static");
    // Only convention tells a class from a package. Failing that, the class is the last it can be.
    let capitalised = |name: &&str| name.starts_with(char::is_uppercase);
    let last_possible = match (is_static, is_on_demand) {
        (false, true) => None,
        (true, false) => names.len().checked_sub(2),
        _ => names.len().checked_sub(1),
    };
    let target = match names.iter().position(capitalised).or(last_possible) {
        Some(at) => {
            let module = Reference::module(names[..=at].join("."));
            names[at..].iter().copied().fold(module, Reference::member)
        }
        None => Reference::module(names.join(".") + ".*"),
    };
    let binds = match is_on_demand {
        true => Binds::Members,
        false => Binds::Name(names.last()?.to_string()),
    };
    Some(Import::new(target, binds))
}

/// What a type or a member declares. One field declaration can name several.
fn declarations(node: Node<'_>, depth: usize) -> Vec<Declaration> {
    let kind = match node.kind() {
        "class_declaration" | "record_declaration" => Kind::Class,
        "interface_declaration" | "annotation_type_declaration" => Kind::Interface,
        "enum_declaration" => Kind::Enum,
        "method_declaration" | "annotation_type_element_declaration" => Kind::Function,
        "constructor_declaration" => Kind::Constructor,
        "field_declaration" | "constant_declaration" | "enum_constant" => Kind::Variable,
        _ => return Vec::new(),
    };
    let modifiers = child_of_kind(node, "modifiers");
    let has = |word| modifiers.is_some_and(|list| list.tokens().texts().any(|text| text == word));
    let mut found = Declaration::new(node.name().unwrap_or_default(), kind);
    found.is_exported = !has("private");
    found.is_static =
        has("static") || matches!(node.kind(), "constant_declaration" | "enum_constant");
    found.type_name = node.child("type").map(|written| type_of(written, node));
    match node.kind() {
        "field_declaration" | "constant_declaration" => {
            let declarators = node
                .children()
                .filter(|child| child.field() == "declarator");
            let field = |declarator: Node<'_>| {
                let mut field = found.clone();
                field.name = declarator.name().unwrap_or_default().into();
                field.type_name = node
                    .child("type")
                    .map(|written| type_of(written, declarator));
                field
            };
            return declarators.map(field).collect();
        }
        "enum_constant" => {
            let owner = node.enclosing(Role::CLASS).and_then(Node::name);
            found.type_name = owner.map(String::from);
        }
        _ if node.has(Role::CLASS) => {
            found.supertypes = supertypes(node);
            if depth + 1 < Declaration::MAX_DEPTH {
                found.members = members(node, depth + 1);
            }
        }
        _ => found.parameters = parameters(node),
    }
    vec![found]
}

fn members(class: Node<'_>, depth: usize) -> Vec<Declaration> {
    let nodes = class.outermost(Role::FUNCTION | Role::FIELD | Role::CLASS);
    let mut found: Vec<_> = nodes
        .flat_map(|member| declarations(member, depth))
        .collect();
    if class.kind() == "record_declaration" {
        let mut constructor = Declaration::new(class.name().unwrap_or_default(), Kind::Constructor);
        constructor.parameters = parameters(class);
        let accessors = constructor.parameters.iter().map(|component| {
            let mut accessor = Declaration::new(&component.name, Kind::Function);
            accessor.type_name = component.type_name.clone();
            accessor
        });
        for mut implied in accessors.chain([constructor.clone()]) {
            implied.is_exported = true;
            let mut namesakes = found.iter().filter(|own| own.name == implied.name);
            if namesakes.all(|own| own.parameters != implied.parameters) {
                found.push(implied);
            }
        }
    }
    found
}

fn supertypes(class: Node<'_>) -> Vec<String> {
    let types = class.children().filter_map(|clause| match clause.kind() {
        "superclass" => Some(clause),
        "super_interfaces" | "extends_interfaces" => child_of_kind(clause, "type_list"),
        _ => None,
    });
    types.flat_map(Node::children).map(written).collect()
}

fn parameters(owner: Node<'_>) -> Vec<Parameter> {
    let list = owner.child("parameters").into_iter();
    let parameter = |node: Node<'_>| match node.kind() {
        "formal_parameter" => Some(Parameter::new(
            node.name()?,
            Some(type_of(node.child("type")?, node)),
        )),
        "spread_parameter" => {
            let element = node.children().find(|child| child.kind() != "modifiers")?;
            let mut found = Parameter::new(node.name()?, Some(written(element) + "[]"));
            (found.is_rest, found.is_optional) = (true, true);
            Some(found)
        }
        _ => None,
    };
    list.flat_map(Node::children)
        .filter_map(parameter)
        .collect()
}

/// A type, with the brackets that follow the name in `int a[]`.
fn type_of(node: Node<'_>, declarator: Node<'_>) -> String {
    let brackets = declarator.child("dimensions").map(written);
    written(node) + &brackets.unwrap_or_default()
}

/// A type's tokens, spaced as is usual.
fn written(node: Node<'_>) -> String {
    let mut text = String::new();
    for token in node.tokens() {
        let follows_word =
            text.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '?' | '_' | '$'));
        if text.ends_with(',') || follows_word && token.kind != TokenKind::Punctuation {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}

fn child_of_kind<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children().find(|child| child.kind() == kind)
}

fn has_keyword(node: Node<'_>, word: &str) -> bool {
    (node.tokens()).any(|token| token.text == word && token.kind == TokenKind::Keyword)
}

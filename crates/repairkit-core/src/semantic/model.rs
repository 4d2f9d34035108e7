//! Gathers a file's declarations from its tree.

use rustc_hash::FxHashMap;

use super::name::{Kind, Name, plain_type};
use crate::{Node, Parameter, ParsedFile, Role, Span, TokenKind, TokenRef};

/// How far up a declaration looks for what holds it, which bounds the time for deep nesting.
const DEPTH: usize = 64;

/// The declarations of one file, as its [`Semantics`](super::Semantics) adds them.
#[derive(Debug, Default)]
pub struct Model {
    pub(super) names: Vec<Name>,
    /// The indices of the names of each spelling.
    pub(super) places: FxHashMap<String, Vec<usize>>,
}

impl Model {
    pub(super) fn of(file: &ParsedFile) -> Self {
        let (mut model, semantics) = (Self::default(), file.semantics());
        (file.root().subtree().skip(1)).for_each(|node| semantics.declare(node, &mut model));
        model
    }

    /// Adds the parameter, function, class, import, field or variable that a node is.
    pub fn declare_by_roles(&mut self, node: Node<'_>) {
        if node.has(Role::PARAMETER) {
            self.declare_pattern(node, Kind::Parameter);
        } else if node.has(Role::FUNCTION) {
            self.declare_function(node, node);
        } else if node.has(Role::CLASS) {
            if let Some(name) = own_name(node) {
                self.declare(node, name, Kind::Class);
            }
        } else if node.kind() == "import_declaration" {
            self.declare_imports(node);
        } else if let Some((name, statement)) = node.variable() {
            let is_field = statement.has(Role::FIELD);
            self.declare(node, name, if is_field { Kind::Field } else { Kind::Local });
        }
    }

    /// Adds each identifier that a parameter or a destructuring pattern binds.
    pub fn declare_pattern(&mut self, pattern: Node<'_>, kind: Kind) -> &mut [Name] {
        let first = self.names.len();
        for (node, name) in bound(pattern) {
            self.push(node, name, kind, reach(pattern, kind));
        }
        &mut self.names[first..]
    }

    /// Adds a function under the name of `owner`, which is itself or what it is assigned to.
    pub fn declare_function(&mut self, function: Node<'_>, owner: Node<'_>) {
        let Some(name) = own_name(owner) else {
            return;
        };
        let parameters = Some(function.parameters().map(parameter).collect());
        // `const f = () => {}` is a variable already.
        match self.names.last_mut().filter(|last| last.span == name.span) {
            Some(variable) => variable.parameters = parameters,
            None => self.declare(function, name, Kind::Function).parameters = parameters,
        }
    }

    /// Adds the identifier that ends each item of an import.
    pub fn declare_imports(&mut self, import: Node<'_>) {
        for (name, next) in import.tokens().zip(import.tokens().skip(1)) {
            if name.kind == TokenKind::Identifier && matches!(next.text, "," | "}" | "from" | ";") {
                self.declare(import, name, Kind::Import);
            }
        }
    }

    /// Adds one name that a node declares.
    pub fn declare(&mut self, node: Node<'_>, name: TokenRef<'_>, kind: Kind) -> &mut Name {
        self.push(node, name, kind, reach(node, kind))
    }

    fn push(&mut self, node: Node<'_>, name: TokenRef<'_>, kind: Kind, reach: Span) -> &mut Name {
        let class = match kind {
            Kind::Field => node.around(Role::CLASS),
            Kind::Function => node.around(Role::CLASS | Role::FUNCTION),
            _ => None,
        };
        let owner = class
            .filter(|class| class.has(Role::CLASS))
            .and_then(Node::name);
        let type_name = match kind {
            Kind::Function => node
                .child("type")
                .and_then(|written| plain_type(&written.text())),
            Kind::Class | Kind::Import => None,
            _ => type_of(node, name),
        };
        (self.places.entry(name.text.into()).or_default()).push(self.names.len());
        self.names.push_mut(Name {
            text: name.text.into(),
            kind,
            type_name,
            parameters: None,
            is_constant: false,
            span: name.span,
            reach,
            function: node.around(Role::FUNCTION).map(Node::span),
            owner: owner.map(String::from),
        })
    }
}

impl<'a> Node<'a> {
    /// Its nearest ancestor with one of the given roles, unless that is very far up.
    pub fn around(self, role: Role) -> Option<Node<'a>> {
        self.ancestors().take(DEPTH).find(|above| above.has(role))
    }

    /// If it names a field or a variable other than a parameter: that name, and its statement or field.
    pub fn variable(self) -> Option<(TokenRef<'a>, Node<'a>)> {
        if !self.has(Role::NAME) || self.parent()?.has(Role::FUNCTION | Role::CLASS) {
            return None;
        }
        let statement = self.around(Role::STATEMENT | Role::FIELD | Role::PARAMETER);
        (self.tokens().next_back())
            .zip(statement.filter(|statement| !statement.has(Role::PARAMETER)))
    }
}

fn reach(node: Node<'_>, kind: Kind) -> Span {
    let root = node.file().root();
    let class_of_field = || node.around(Role::FIELD)?.around(Role::CLASS);
    let usual = || match kind {
        Kind::Parameter => node.around(Role::FUNCTION).unwrap_or(node).span(),
        Kind::Local | Kind::Global => node.around(Role::FUNCTION).unwrap_or(root).span(),
        Kind::Field => class_of_field().unwrap_or(root).span(),
        Kind::Function | Kind::Class => node.parent().unwrap_or(root).span(),
        Kind::Import => node.file().span(),
    };
    (node.file().semantics().reach(node, kind)).unwrap_or_else(usual)
}

fn parameter(node: Node<'_>) -> Parameter {
    let first = bound(node).into_iter().next();
    let named = first.map(|(node, name)| Parameter::new(name.text, type_of(node, name)));
    Parameter {
        is_rest: node.file().semantics().is_rest(node),
        ..named.unwrap_or_default()
    }
}

/// A variable's type as it is written, or else that of its first value.
fn type_of(node: Node<'_>, name: TokenRef<'_>) -> Option<String> {
    let file = node.file();
    let written = file.semantics().written_type(node, name);
    written.as_deref().and_then(plain_type).or_else(|| {
        let is_mark = |token: &TokenRef| matches!(token.text, "?" | "!");
        let mut after = file.tokens_from(name.span.end).skip_while(is_mark);
        after.next().filter(|token| token.text == "=")?;
        plain_type(match after.next().map(|value| (value.text, value.kind))? {
            ("new", _) => after.next()?.text,
            ("[", _) => "Array",
            ("true" | "false", _) => "boolean",
            (_, TokenKind::Number) => "number",
            (_, TokenKind::String) => "string",
            _ => return None,
        })
    })
}

/// The identifiers that a parameter or a pattern declares, each as a node and as a token.
fn bound(pattern: Node<'_>) -> Vec<(Node<'_>, TokenRef<'_>)> {
    let (mut names, mut waiting) = (Vec::new(), vec![pattern]);
    while let Some(node) = waiting.pop() {
        if node.is_leaf() {
            let name = (node.tokens().next()).filter(|token| token.kind == TokenKind::Identifier);
            names.extend(name.map(|name| (node, name)));
        } else if let Some(inner) = node.file().semantics().subpatterns(node) {
            waiting.extend(inner);
        } else {
            let named = node
                .subtree()
                .find(|part| part.has(Role::NAME) && part.is_leaf());
            waiting.extend(named.or_else(|| node.children().last()));
        }
    }
    names.reverse();
    names
}

fn own_name(node: Node<'_>) -> Option<TokenRef<'_>> {
    let mut first = node.children().take(4);
    first
        .find(|child| child.has(Role::NAME))?
        .tokens()
        .next_back()
}

//! Finds a file's declarations in its tree. Models are trained on what it finds, so that must not change.

use repairkit_core::{Node, ParsedFile, Role, Span, TokenKind, TokenRef};
use rustc_hash::FxHashMap;

use super::{Kind, Name, Parameters};

/// How far up a declaration looks for what holds it, which bounds the time for deep nesting.
const DEPTH: usize = 64;

pub(super) struct Declarations {
    names: Vec<Name>,
    places: FxHashMap<String, Vec<usize>>,
}

impl Declarations {
    pub fn of(file: &ParsedFile) -> Self {
        let mut found = Found {
            file,
            is_script: is_script(file),
            names: Vec::new(),
        };
        file.root().subtree().for_each(|node| found.visit(node));
        let mut places = FxHashMap::<_, Vec<_>>::default();
        for (place, name) in found.names.iter().enumerate() {
            places.entry(name.text.clone()).or_default().push(place);
        }
        let names = found.names;
        Self { names, places }
    }

    pub fn all(&self) -> &[Name] {
        &self.names
    }

    pub fn named<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        let places = self.places.get(text).into_iter().flatten();
        places.map(|&place| &self.names[place])
    }
}

pub(super) fn is_script(file: &ParsedFile) -> bool {
    file.root().kind() == "Program"
}

/// A written type as [`Name::type_name`] has it.
pub(super) fn plain_type(written: &str) -> Option<String> {
    let is_in_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    let name = written.split(|c| !is_in_name(c)).next()?;
    let brackets = if written.ends_with("[]") { "[]" } else { "" };
    (!name.is_empty() && name != "var").then(|| [name, brackets].concat())
}

struct Found<'a> {
    file: &'a ParsedFile,
    is_script: bool,
    names: Vec<Name>,
}

impl<'a> Found<'a> {
    fn visit(&mut self, node: Node<'a>) {
        let Some(parent) = node.parent() else {
            return;
        };
        match node.kind() {
            _ if node.has(Role::PARAMETER) => {
                let reach = around(node, Role::FUNCTION).map_or(node.span(), Node::span);
                self.bind(node, Kind::Parameter, reach);
            }
            _ if node.has(Role::FUNCTION) => self.function(node),
            _ if node.has(Role::CLASS) => {
                if let Some(name) = own_name(node) {
                    self.push(node, name, Kind::Class, holder(node).span());
                }
            }
            "ImportDeclaration" | "import_declaration" => self.import(node),
            "TSInterfaceDeclaration" | "TSTypeAliasDeclaration" | "TSEnumDeclaration" => {
                let opens = |it: &TokenRef| matches!(it.text, "interface" | "type" | "enum");
                if let Some(name) = node.tokens().skip_while(|it| !opens(it)).nth(1) {
                    self.push(node, name, Kind::Class, holder(node).span());
                }
            }
            "VariableDeclarator" => {
                let is_hoisted = parent.tokens().next().is_some_and(|it| it.text == "var");
                let function = around(node, Role::FUNCTION);
                let block = match is_hoisted {
                    true => function.unwrap_or(self.file.root()),
                    false => holder(parent),
                };
                let kind = function.map_or(Kind::Global, |_| Kind::Local);
                (node.children().take(1)).for_each(|it| self.bind(it, kind, block.span()));
            }
            _ if parent.kind() == "CatchClause" && node.field() == "param" => {
                self.bind(node, Kind::Local, parent.span());
            }
            _ if node.has(Role::NAME) && !parent.has(Role::FUNCTION | Role::CLASS) => {
                self.other(node, parent);
            }
            _ => {}
        }
    }

    fn function(&mut self, node: Node<'a>) {
        let assigned = || own_name(node.parent().filter(|it| !it.has(Role::FUNCTION))?);
        let (own, parameters) = (own_name(node), self.parameters(node));
        let Some(name) = own.or_else(|| assigned().filter(|_| self.is_script)) else {
            return;
        };
        // `const f = () => {}` is a variable already.
        if let Some(last) = self.names.last_mut().filter(|it| it.span == name.span) {
            last.parameters = Some(parameters);
            return;
        }
        let reach = match node.kind() {
            "FunctionExpression" if own.is_some() => node.span(),
            "FunctionDeclaration" => holder(node).span(),
            _ if self.is_script => Span::default(),
            _ => holder(node).span(),
        };
        self.push(node, name, Kind::Function, reach).parameters = Some(parameters);
    }

    fn parameters(&self, function: Node<'a>) -> Parameters {
        let mut parameters = Parameters::default();
        for parameter in function.parameters() {
            let name = bound(parameter).into_iter().next();
            let token = name.and_then(|it| it.tokens().next());
            parameters.has_rest = matches!(parameter.kind(), "RestElement" | "spread_parameter");
            parameters.names.push(match name.zip(token) {
                Some((node, token)) => (token.text.into(), self.type_of(node, token)),
                None => ("_".into(), None),
            });
        }
        parameters
    }

    fn import(&mut self, node: Node<'a>) {
        let tokens: Vec<_> = node.tokens().collect();
        for pair in tokens.windows(2) {
            let is_last = matches!(pair[1].text, "," | "}" | "from" | ";");
            if is_last && pair[0].kind == TokenKind::Identifier {
                self.push(node, pair[0], Kind::Import, self.file.span());
            }
        }
    }

    /// A name that is no parameter, function or class.
    fn other(&mut self, node: Node<'a>, parent: Node<'a>) {
        let Some(name) = node.tokens().next_back() else {
            return;
        };
        let all = Role::STATEMENT | Role::FIELD | Role::PARAMETER;
        let Some(declaration) = around(node, all).filter(|it| !it.has(Role::PARAMETER)) else {
            return;
        };
        if self.is_script {
            let is_on_this = node.tokens().len() == 3 && node.text().starts_with("this.");
            if parent.has(Role::FIELD) || is_on_this {
                self.push(node, name, Kind::Field, Span::default());
            }
        } else if declaration.has(Role::FIELD) {
            let class = around(declaration, Role::CLASS).unwrap_or(self.file.root());
            self.push(node, name, Kind::Field, class.span());
        } else {
            let block = match parent.kind() {
                "enhanced_for_statement" | "catch_formal_parameter" | "resource" => declaration,
                _ if declaration.kind() == "local_variable_declaration" => holder(declaration),
                _ => around(node, Role::FUNCTION).unwrap_or(self.file.root()),
            };
            self.push(node, name, Kind::Local, block.span());
        }
    }

    fn bind(&mut self, pattern: Node<'a>, kind: Kind, reach: Span) {
        for node in bound(pattern) {
            if let Some(name) = node.tokens().next() {
                self.push(node, name, kind, reach);
            }
        }
    }

    fn push(&mut self, node: Node<'a>, name: TokenRef<'a>, kind: Kind, reach: Span) -> &mut Name {
        let is_member = kind == Kind::Field
            || kind == Kind::Function && {
                around(node, Role::CLASS | Role::FUNCTION).is_some_and(|it| it.has(Role::CLASS))
            };
        let owner = is_member
            .then(|| around(node, Role::CLASS)?.name())
            .flatten();
        let type_name = match kind {
            Kind::Function => node.child("type").and_then(|it| plain_type(&it.text())),
            Kind::Class | Kind::Import => None,
            _ => self.type_of(node, name),
        };
        self.names.push_mut(Name {
            text: name.text.into(),
            kind,
            type_name,
            parameters: None,
            span: name.span,
            reach,
            function: around(node, Role::FUNCTION).map(Node::span),
            owner: owner.map(String::from),
        })
    }

    /// A variable's type as it is written before it or after it, or else that of its first value.
    fn type_of(&self, node: Node<'a>, name: TokenRef<'a>) -> Option<String> {
        let declarations = node.ancestors().take(2).filter(|_| !self.is_script);
        // The type before `...` is that of an element.
        let mut declarations = declarations.filter(|it| it.kind() != "spread_parameter");
        let before = declarations.find_map(|it| it.child("type"));
        if let Some(written) = before.and_then(|it| plain_type(&it.text())) {
            return Some(written);
        }
        let after = self
            .file
            .tokens(Span::new(name.span.end, self.file.span().end));
        let after: Vec<_> = after
            .skip_while(|it| matches!(it.text, "?" | "!"))
            .take(4)
            .collect();
        let texts: Vec<_> = after.iter().map(|it| it.text).collect();
        match texts[..] {
            [":", name, "[", "]"] => plain_type(&format!("{name}[]")),
            [":", name, ..] if self.is_script => plain_type(name),
            ["=", "new", name, ..] => plain_type(name),
            ["=", "[", ..] => plain_type("Array"),
            ["=", "true" | "false", ..] => plain_type("boolean"),
            ["=", _, ..] if after[1].kind == TokenKind::Number => plain_type("number"),
            ["=", _, ..] if after[1].kind == TokenKind::String => plain_type("string"),
            _ => None,
        }
    }
}

/// The identifiers that a parameter or a pattern declares.
fn bound(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut names, mut waiting) = (Vec::new(), vec![pattern]);
    while let Some(node) = waiting.pop() {
        match node.kind() {
            _ if node.is_leaf() => names.push(node),
            "ArrayPattern" | "ObjectPattern" | "RestElement" => waiting.extend(node.children()),
            "AssignmentPattern" => waiting.extend(node.child("left")),
            "Property" => {
                let is_renamed = node.tokens().nth(1).is_some_and(|it| it.text == ":");
                waiting.extend(node.child(if is_renamed { "value" } else { "key" }));
            }
            _ => {
                let named = node.subtree().find(|it| it.has(Role::NAME) && it.is_leaf());
                waiting.extend(named.or_else(|| node.children().last()));
            }
        }
    }
    names.retain(|it| {
        it.tokens()
            .next()
            .is_some_and(|it| it.kind == TokenKind::Identifier)
    });
    names.reverse();
    names
}

fn own_name(node: Node<'_>) -> Option<TokenRef<'_>> {
    let name = node
        .children()
        .take(4)
        .find(|child| child.has(Role::NAME))?;
    name.tokens().next_back()
}

fn around(node: Node<'_>, role: Role) -> Option<Node<'_>> {
    node.ancestors().take(DEPTH).find(|it| it.has(role))
}

/// The block that a declaration stands in.
fn holder(node: Node<'_>) -> Node<'_> {
    let is_inner = |it: &Node| {
        let kind = it.kind();
        kind.starts_with("Export")
            || matches!(
                kind,
                "SwitchCase" | "switch_block_statement_group" | "enum_body_declarations"
            )
    };
    node.ancestors().find(|it| !is_inner(it)).unwrap_or(node)
}

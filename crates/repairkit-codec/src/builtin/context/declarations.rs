//! Where a file's names get their values, and what its functions take.

use std::borrow::Cow;

use repairkit_core::{Node, NodeId, Role, Span};
use rustc_hash::FxHashMap;

use super::lists::{around, listed};
use super::term::{self, Key, MOST_OPERANDS, Term};

/// How many declarations of a name are tried on each side of a site.
const REACH: usize = 24;

#[derive(Default)]
pub(super) struct Declarations {
    variables: FxHashMap<Key, Vec<Declaration>>,
    properties: FxHashMap<Key, Vec<Declaration>>,
    signatures: FxHashMap<Key, Vec<Signature>>,
}

/// A declaration of a name, or an assignment to it.
pub(super) struct Declaration {
    pub span: Span,
    /// Where the name can be used.
    pub scope: Span,
    /// Such as `parameter`.
    pub kind: &'static str,
    pub value: Option<NodeId>,
    pub value_type: Option<&'static str>,
}

pub(super) struct Signature {
    span: Span,
    pub parameters: Vec<(String, Term)>,
}

pub(super) const ASSIGNED: &str = "assigned";

impl Declarations {
    pub fn add(&mut self, node: Node<'_>) {
        if node.has(Role::FUNCTION) {
            return self.add_function(node);
        }
        let above = |levels| node.ancestors().nth(levels).map_or("", Node::kind);
        let (kind, value) = match node.kind() {
            "VariableDeclarator" => match above(1) {
                "ForStatement" => ("counter", node.child("init")),
                "ForInStatement" => ("key", None),
                "ForOfStatement" => ("element", None),
                "Program" | "ExportNamedDeclaration" => ("global", node.child("init")),
                _ => ("variable", node.child("init")),
            },
            "AssignmentExpression" if term::symbol(node) == Some("=") => {
                (ASSIGNED, node.child("right"))
            }
            "Property" if above(0) == "ObjectPattern" => ("destructured", None),
            "Property" | "PropertyDefinition" => ("property", node.child("value")),
            _ => return,
        };
        let Some(target) = node.children().next() else {
            return;
        };
        let (name, is_property) = match term::dotted(target) {
            Some((_, property)) => (property, true),
            None if target.is_leaf() => (target, kind == "property"),
            None => return,
        };
        let value_type = match kind {
            "key" => Some("string"),
            _ => annotation(name).or_else(|| term::value_type(value?, 2)),
        };
        self.declare(node, &name.text(), is_property, kind, value, value_type);
    }

    /// What declares or assigns to a term that stands at `at`, the likeliest first.
    pub fn of(&self, term: &Term, at: Span, hole: Span) -> impl Iterator<Item = &Declaration> {
        let all = match (term.kind, term.name) {
            ("Identifier", Some(name)) => listed(&self.variables, name),
            ("MemberExpression", Some(name)) if term.base.is_some() => {
                listed(&self.properties, name)
            }
            _ => &[],
        };
        let is_outside = move |span: Span| span.end <= hole.start || hole.end <= span.start;
        let from = |offset| all.partition_point(|it| it.span.start < offset);
        let before = all[..from(at.start)].iter().rev();
        let before = before.filter(move |it| is_outside(it.span)).take(REACH);
        let after = all[from(at.end)..].iter();
        let after = after.filter(move |it| is_outside(it.span)).take(REACH);
        before.chain(after).filter(move |it| it.scope.contains(at))
    }

    /// A term's type, from its syntax or else from a declaration.
    pub fn value_type(&self, term: &Term, at: Span, hole: Span) -> Option<&'static str> {
        let declared = || {
            let types = self.of(term, at, hole).filter_map(|it| it.value_type);
            types.take(3).find(|&it| it != "null" && it != "undefined")
        };
        term.value_type.or_else(declared)
    }

    /// The nearest function of a name that takes anything.
    pub fn signature(&self, name: Key, hole: Span) -> Option<&Signature> {
        around(listed(&self.signatures, name), |it| it.span, hole, 1).next()
    }

    fn add_function(&mut self, function: Node<'_>) {
        let comment = comment(function);
        let (mut parameters, mut span) = (Vec::new(), None::<Span>);
        for (parameter, name) in function.parameters().zip(function.parameter_names()) {
            let default = parameter.child("right");
            let value_type = annotation(parameter.child("left").unwrap_or(parameter))
                .or_else(|| documented(&comment, name))
                .or_else(|| term::value_type(default?, 2));
            self.declare(parameter, name, false, "parameter", default, value_type);
            if parameters.len() < MOST_OPERANDS {
                parameters.push((name.to_owned(), Term::named(name, value_type)));
            }
            let own = parameter.span();
            span = Some(Span::new(span.unwrap_or(own).start, own.end));
        }
        if let Some(id) = function.child("id").or_else(|| function.child("key")) {
            let is_method = id.field() == "key";
            let declarations = self.list(&id.text(), is_method);
            declarations.push(Declaration {
                span: id.span(),
                scope: function.file().span(),
                kind: "function",
                value: None,
                value_type: Some("function"),
            });
        }
        let name = match function.name() {
            Some("constructor") => function.enclosing(Role::CLASS).and_then(Node::name),
            name => name,
        };
        if let Some((name, span)) = name.zip(span) {
            let signatures = self.signatures.entry(term::key(name)).or_default();
            signatures.push(Signature { span, parameters });
        }
    }

    fn declare(
        &mut self,
        node: Node<'_>,
        name: &str,
        is_property: bool,
        kind: &'static str,
        value: Option<Node<'_>>,
        value_type: Option<&'static str>,
    ) {
        let function = node.enclosing(Role::FUNCTION).filter(|_| !is_property);
        self.list(name, is_property).push(Declaration {
            span: node.span(),
            scope: function.map_or(node.file().span(), Node::span),
            kind,
            value: value.map(Node::id),
            value_type,
        });
    }

    fn list(&mut self, name: &str, is_property: bool) -> &mut Vec<Declaration> {
        let lists = match is_property {
            true => &mut self.properties,
            false => &mut self.variables,
        };
        lists.entry(term::key(name)).or_default()
    }
}

/// The documentation comment before a function, or before the statement that it is in.
fn comment(function: Node<'_>) -> Cow<'_, str> {
    let file = function.file();
    for holder in std::iter::once(function).chain(function.ancestors().take(3)) {
        let start = holder.span().start;
        let previous = file.tokens(Span::new(0, start)).next_back();
        let gap = file.slice(Span::new(previous.map_or(0, |it| it.span.end), start));
        if gap.contains("@param") || holder.has(Role::STATEMENT) {
            return gap;
        }
    }
    Cow::default()
}

/// The type in `@param {type} name`.
fn documented(comment: &str, name: &str) -> Option<&'static str> {
    comment.split("@param").skip(1).find_map(|entry| {
        let (written, rest) = entry.trim_start().strip_prefix('{')?.split_once("} ")?;
        let rest = rest.trim_start_matches([' ', '[']).strip_prefix(name)?;
        let is_whole = !rest.starts_with(|c: char| c.is_alphanumeric() || c == '.');
        is_whole.then(|| simplified(written)).flatten()
    })
}

/// The type after a name in TypeScript.
fn annotation(name: Node<'_>) -> Option<&'static str> {
    let (file, end) = (name.file(), name.span().end);
    let may_have_one = match name.field() {
        "key" => name.parent()?.kind() == "PropertyDefinition",
        "left" => name.parent()?.kind() == "AssignmentPattern",
        field => matches!(field, "id" | "params"),
    };
    let rest = may_have_one.then(|| file.tokens(Span::new(end, file.span().end)))?;
    let mut rest = rest.map(|token| token.text).skip_while(|&it| it == "?");
    (rest.next()? == ":").then_some(())?;
    match (rest.next()?, rest.next()) {
        ("(", _) => Some("function"),
        ("[", _) | (_, Some("[")) => Some("array"),
        (first, _) => simplified(first),
    }
}

pub(super) fn simplified(written: &str) -> Option<&'static str> {
    let first = written.split('|').next()?.to_lowercase();
    let word = first.trim_start_matches(['!', '?', '(', ' ']);
    let word = word.split(|c: char| !c.is_alphanumeric()).next()?;
    Some(match word {
        _ if first.ends_with("[]") => "array",
        _ if first.contains("=>") => "function",
        "number" | "int" | "integer" => "number",
        "string" => "string",
        "boolean" | "bool" => "boolean",
        "function" => "function",
        "array" => "array",
        "regexp" => "regex",
        "" | "any" | "unknown" => return None,
        _ => "object",
    })
}

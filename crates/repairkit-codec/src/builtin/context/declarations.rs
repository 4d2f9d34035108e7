//! The semantic model's definitions and functions, indexed by name and position.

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
        let (mut parameters, mut span) = (Vec::new(), None::<Span>);
        for definition in node.file().semantics().definitions(node) {
            let (name, own) = (&*definition.name, definition.span);
            let written = definition
                .types
                .iter()
                .find_map(|written| simplified(written));
            let value_type = written.or_else(|| term::value_type(definition.value?, 2));
            let lists = match definition.is_property {
                true => &mut self.properties,
                false => &mut self.variables,
            };
            lists.entry(term::key(name)).or_default().push(Declaration {
                span: own,
                scope: definition.reach,
                kind: definition.kind,
                value: definition.value.map(Node::id),
                value_type,
            });
            if definition.kind == "parameter" {
                span = Some(Span::new(span.unwrap_or(own).start, own.end));
                if parameters.len() < MOST_OPERANDS {
                    parameters.push((name.to_owned(), Term::named(name, value_type)));
                }
            }
        }
        let name = || match node.name()? {
            "constructor" => node.enclosing(Role::CLASS)?.name(),
            name => Some(name),
        };
        if let Some(span) = span
            && let Some(name) = name()
        {
            let signatures = self.signatures.entry(term::key(name)).or_default();
            signatures.push(Signature { span, parameters });
        }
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
        let is_outside = move |declaration: &&Declaration| !declaration.span.overlaps(hole);
        let from = |offset| all.partition_point(|other| other.span.start < offset);
        let before = all[..from(at.start)].iter().rev().filter(is_outside);
        let after = all[from(at.end)..].iter().filter(is_outside);
        (before.take(REACH).chain(after.take(REACH))).filter(move |other| other.scope.contains(at))
    }

    /// A term that stands at `at`, with the type of its declaration if its syntax shows none.
    pub fn typed(&self, term: &Term, at: Span, hole: Span) -> Term {
        let declared = || {
            let types = self.of(term, at, hole).filter_map(|it| it.value_type);
            types
                .take(3)
                .find(|&known| known != "null" && known != "undefined")
        };
        let mut typed = *term;
        typed.value_type = term.value_type.or_else(declared);
        typed
    }

    /// The nearest function of a name that takes anything.
    pub fn signature(&self, name: Key, hole: Span) -> Option<&Signature> {
        around(listed(&self.signatures, name), |it| it.span, hole, 1).next()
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

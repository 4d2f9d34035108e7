//! The declaration that a callee leads to, through imports, classes and written types.

use std::sync::Arc;

use parking_lot::Mutex;
use repairkit_core::{Node, Parameter, ProjectView, Role, Symbol, TokenKind};
use rustc_hash::FxHashMap;

use super::declarations::{ASSIGNED, Declaration, simplified};
use super::factors::{Factors, mark};
use super::term::{self, MOST_OPERANDS, Term};
use super::view::View;

/// Longer chains of members are not followed.
const MOST_MEMBERS: usize = 4;

pub(super) struct Resolved {
    /// One for each argument, so a rest parameter may stand several times.
    pub parameters: Vec<(String, Term)>,
    /// Whether it takes as many arguments as the call has.
    fits: bool,
    /// Whether another overload does too.
    has_rivals: bool,
}

/// A dotted name, and a number of arguments.
type Callee = (String, usize);

/// Those of a file that have been looked up.
#[derive(Default)]
struct Callees(Mutex<FxHashMap<Callee, Option<Arc<Resolved>>>>);

pub(super) fn resolve(view: &View<'_>) -> Option<Arc<Resolved>> {
    let arguments = view.site.operands().len().saturating_sub(view.shift);
    let (key, file) = ((dotted_name(view)?, arguments), view.anchor.file());
    let callees = file.memo(|_| Callees::default());
    let mut known = callees.0.lock();
    let look_up = |(name, _): &Callee| look_up(&file.project(), name, arguments).map(Arc::new);
    known.entry(key).or_insert_with_key(look_up).clone()
}

/// Says how far the parameters can be trusted. Without a declaration they are a namesake's, if any.
pub(super) fn write(view: &View<'_>, resolved: Option<&Resolved>, out: &mut Factors) {
    let count = view.parameters.len().cmp(&view.operands.len());
    match resolved {
        Some(callee) => mark!(out, "resolved:{}:{}", callee.fits, callee.has_rivals),
        None if view.parameters.is_empty() => {}
        None => mark!(out, "namesake:{count:?}"),
    }
}

fn look_up(project: &ProjectView, name: &str, arguments: usize) -> Option<Resolved> {
    let all = Vec::from_iter(project.lookup(name).iter().flat_map(Symbol::signatures));
    let all = all.iter().map(|callee| &callee.declaration().parameters);
    let mut fitting = all.clone().filter(|list| takes(list, arguments));
    let (first, has_rivals) = (fitting.next(), fitting.next().is_some());
    let declared = first.or(all.max_by_key(|list| list.len()))?;
    let rest = Some(declared.last()?).filter(|it| it.is_rest).into_iter();
    let parameters = declared.iter().chain(rest.cycle()).take(MOST_OPERANDS);
    let parameters = parameters.map(|parameter| {
        let written = parameter.type_name.as_deref();
        let value_type = written.filter(|_| !parameter.is_rest).and_then(simplified);
        let name = &parameter.name;
        (name.clone(), Term::named(name, value_type))
    });
    Some(Resolved {
        parameters: parameters.collect(),
        fits: first.is_some(),
        has_rivals,
    })
}

fn takes(parameters: &[Parameter], arguments: usize) -> bool {
    parameters.iter().filter(|it| !it.is_optional).count() <= arguments
        && (arguments <= parameters.len() || parameters.iter().any(|it| it.is_rest))
}

/// The callee as the top level of the file would name it: `Map.set` for `map.set`, if `map` is a `Map`.
fn dotted_name(view: &View<'_>) -> Option<String> {
    let (mut node, mut names) = (view.callee()?.without_parentheses(), Vec::new());
    while let Some((object, property)) = term::dotted(node).filter(|_| names.len() < MOST_MEMBERS) {
        names.push(property.text().into_owned());
        node = object.without_parentheses();
    }
    let class = || view.anchor.enclosing(Role::CLASS);
    names.push(match node.kind() {
        "ThisExpression" => class()?.name()?.to_owned(),
        "Super" => class()?.child("superClass")?.text().into_owned(),
        "Identifier" => top_level_name(view, node)?,
        _ => return None,
    });
    // The `call` of `f.call(this, x)` is no member of a declaration.
    let names = names.into_iter().skip(view.shift).rev();
    Some(Vec::from_iter(names).join("."))
}

/// A name itself, or for a local variable its type.
fn top_level_name(view: &View<'_>, name: Node<'_>) -> Option<String> {
    let (file, term) = (view.anchor.file(), Term::of(name));
    let mut declarations = view.index.declarations.of(&term, view.hole, view.hole);
    match declarations.find(|known| known.kind != ASSIGNED && known.scope != file.span()) {
        None => Some(name.text().into_owned()),
        Some(local) => written_type(view, local, &name.text()).or_else(|| {
            let value = file.node(local.value?)?;
            let class = value.child("callee")?.text();
            (value.kind() == "NewExpression").then(|| class.into_owned())
        }),
    }
}

/// The `T` of `name: T`.
fn written_type(view: &View<'_>, declaration: &Declaration, name: &str) -> Option<String> {
    let is_annotated = matches!(declaration.kind, "parameter" | "variable");
    let tokens = is_annotated.then(|| view.anchor.file().tokens_from(declaration.span.start))?;
    let mut tokens = tokens.take(4).filter(|token| token.text != "?");
    let is_named = tokens.next()?.text == name && tokens.next()?.text == ":";
    let found = tokens.next()?;
    (is_named && found.kind == TokenKind::Identifier).then(|| found.text.to_owned())
}

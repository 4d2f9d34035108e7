//! The callee and each operand: its name, what is inside it, and what the file says of it.

use repairkit_core::{Node, Role};

use super::declarations::ASSIGNED;
use super::factors::{Factors, magnitude, mark};
use super::term::{self, Likeness, Term};
use super::view::View;

/// How many mentions of a name are looked at on each side of the site.
const REACH: usize = 6;
const MOST_MEMBERS: usize = 3;

pub(super) fn write(view: &View<'_>, out: &mut Factors) {
    write_callee(view, out);
    for (number, (node, operand)) in view.operands.iter().enumerate() {
        out.start(format_args!("operand:{number}"));
        write_form(*node, out);
        write_type(&view.typed(operand, view.hole), out);
        if view.site.operands()[number].node != Some(node.id()) {
            mark!(out, "parenthesized");
        }
        write_inside(number, *node, out);
        write_history(view, number, operand, out);
        write_parameter(view, number, out);
    }
}

/// An expression in one token, with how it resembles the operands.
pub(super) fn write_outline(view: &View<'_>, node: Node<'_>, out: &mut Factors) {
    write_form(node, out);
    let sides: Vec<_> = match node.has(Role::BINARY) {
        true => node.children().map(Term::of).collect(),
        false => vec![Term::of(node)],
    };
    for (side, term) in sides.iter().enumerate() {
        for (number, (_, operand)) in view.operands.iter().enumerate().take(2) {
            let likeness = operand.likeness(term);
            if likeness > Likeness::Form {
                mark!(out, "side{side}:{number}:{likeness:?}");
            }
        }
    }
}

/// Says which operands have this name, or parts of it.
pub(super) fn write_resemblance(view: &View<'_>, name: &str, out: &mut Factors) {
    let named = Term::named(name, None);
    for (number, (_, operand)) in view.operands.iter().enumerate() {
        if operand.name == named.name {
            mark!(out, "is:{number}");
        } else if operand.overlap(&named) > 0 {
            mark!(out, "resembles:{number}");
        }
    }
}

fn write_callee(view: &View<'_>, out: &mut Factors) {
    let Some(callee) = view.callee() else {
        return;
    };
    if let Some(base) = term::base(callee) {
        out.start("base");
        write_outline(view, base, out);
        write_type(&view.typed(&Term::of(base), view.hole), out);
    }
    let is_new = view.site.as_call().is_some_and(|call| call.is_new);
    out.start(if is_new { "new" } else { "callee" });
    if let Some(name) = term::name(callee) {
        out.name(&name.text());
        write_resemblance(view, &name.text(), out);
    }
}

fn write_form(node: Node<'_>, out: &mut Factors) {
    mark!(out, "{}", node.kind());
    if let Some(symbol) = term::symbol(node) {
        mark!(out, "with:{symbol}");
    }
    if !node.is_leaf() {
        mark!(out, "size:{}", magnitude(node.subtree().len() / 2));
    }
    match term::name(node) {
        Some(name) if name.kind() == "Literal" => out.literal(&name.text()),
        Some(name) => out.name(&name.text()),
        None => {}
    }
}

/// Both sides of a binary expression, or the object and the index or first argument.
fn write_inside(number: usize, node: Node<'_>, out: &mut Factors) {
    if node.has(Role::BINARY) {
        for side in node.children() {
            out.start(format_args!("inside:{number}:{}", side.field()));
            write_form(side.without_parentheses(), out);
        }
        return;
    }
    let inner = match node.kind() {
        "CallExpression" | "NewExpression" => node.child("arguments"),
        "MemberExpression" if term::dotted(node).is_none() => node.child("property"),
        _ => None,
    };
    let base = term::base(node).and_then(term::name);
    if base.is_none() && inner.is_none() {
        return;
    }
    out.start(format_args!("inside:{number}"));
    if let Some(base) = base {
        out.parts(&base.text());
    }
    if let Some(inner) = inner {
        mark!(out, "given:{}", inner.kind());
        if let Some(name) = term::name(inner) {
            out.word("[", &name.text());
        }
    }
}

/// How the operand was declared, and what else is done with its name.
fn write_history(view: &View<'_>, number: usize, operand: &Term, out: &mut Factors) {
    let (file, hole) = (view.anchor.file(), view.hole);
    let Some(name) = operand.name.filter(|_| operand.kind != "Literal") else {
        return;
    };
    out.start(format_args!("history:{number}"));
    let declarations = || view.index.declarations.of(operand, hole, hole);
    if let Some(declaration) = declarations().find(|known| known.kind != ASSIGNED) {
        mark!(out, "declared:{}", declaration.kind);
    }
    if let Some(value) = declarations().find_map(|known| file.node(known.value?)) {
        let value = value.without_parentheses();
        mark!(out, "from:{}", term::symbol_or_kind(value));
        if let Some(name) = term::name(value) {
            out.word("=", &name.text());
        }
    }
    let (mut usages, mut members) = (Vec::new(), Vec::new());
    for mention in view.index.mentions(name, hole, REACH) {
        usages.push(mention.usage);
        members.extend(mention.member.and_then(|id| Some(file.node(id)?.text())));
    }
    mark!(out, "mentions:{}", magnitude(usages.len()));
    usages.sort_unstable();
    usages.dedup();
    usages.iter().for_each(|usage| mark!(out, "is:{usage}"));
    members.dedup();
    (members.iter().take(MOST_MEMBERS)).for_each(|member| out.word(".", member));
}

/// The parameter that the argument is passed as, and which arguments resemble it.
fn write_parameter(view: &View<'_>, number: usize, out: &mut Factors) {
    let Some((name, parameter)) = view.parameter(number) else {
        return;
    };
    out.start(format_args!("parameter:{number}"));
    out.name(name);
    write_resemblance(view, name, out);
    write_type(parameter, out);
}

fn write_type(term: &Term, out: &mut Factors) {
    if let Some(value_type) = term.value_type {
        mark!(out, "type:{value_type}");
    }
}

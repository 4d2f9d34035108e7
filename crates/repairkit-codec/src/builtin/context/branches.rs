//! What depends on a condition: whether each branch leaves, and what it does with the operands.

use repairkit_core::{Node, Role, Span, TokenKind};

use super::factors::{Factors, magnitude, mark};
use super::term::{self, Key};
use super::view::View;

/// How many operators may lie between a site and the test that it is part of.
const LEVELS: usize = 6;
const MOST_NAMES: usize = 3;
/// How many statements on each side of the site's own count as near it.
const NEAR_STATEMENTS: usize = 2;

pub(super) fn write(view: &View<'_>, out: &mut Factors) {
    let (mut guarded, mut is_negated) = (None, false);
    for (parent, child) in view.above().take(LEVELS) {
        match (parent.kind(), child.field()) {
            ("LogicalExpression", "left") => guarded = guarded.or(parent.child("right")),
            ("LogicalExpression", _) => {}
            ("UnaryExpression", _) => is_negated = !is_negated,
            (_, "test") => {
                write_branches(view, parent, is_negated, out);
                break;
            }
            _ => break,
        }
    }
    out.start("near");
    if let Some(guarded) = guarded {
        write_usages(view, "guarded", guarded.span(), out);
    }
    if let Some(statement) = view.anchor.enclosing(Role::STATEMENT) {
        let earlier = statement.parent().map_or(0, |block| block.span().start);
        write_usages(view, "earlier", Span::new(earlier, view.hole.start), out);
        if let Some((next, span)) = following(statement) {
            write_statement("next", next, out);
            write_usages(view, "later", span, out);
        }
    }
}

fn write_branches(view: &View<'_>, holder: Node<'_>, is_negated: bool, out: &mut Factors) {
    for branch in holder.children() {
        let topic = match branch.field() {
            "consequent" | "body" => "then",
            "alternate" => "else",
            "init" | "update" => branch.field(),
            _ => continue,
        };
        out.start(format_args!("{topic}:{}", holder.kind()));
        if is_negated {
            mark!(out, "negated");
        }
        if holder.field() == "alternate" {
            mark!(out, "chained");
        }
        let size = magnitude(branch.subtree().len() / 3);
        mark!(out, "{topic}:size:{size}");
        let last = match branch.kind() {
            "BlockStatement" => branch.children().take(50).last(),
            _ => Some(branch),
        };
        if let Some(last) = last {
            write_statement(topic, last, out);
        }
        write_usages(view, topic, branch.span(), out);
    }
}

/// A statement's kind, and the kind and name of its expression.
fn write_statement(topic: &str, statement: Node<'_>, out: &mut Factors) {
    mark!(out, "{topic}:{}", statement.kind());
    let mut value = match statement.kind() {
        "ExpressionStatement" | "ReturnStatement" | "ThrowStatement" => statement.children().next(),
        "VariableDeclaration" => statement
            .children()
            .next()
            .and_then(|declarator| declarator.child("init")),
        "IfStatement" => statement.child("test"),
        _ => Some(statement).filter(|node| !node.has(Role::STATEMENT)),
    };
    if let Some(inner) = value {
        mark!(out, "{topic}:of:{}", term::symbol_or_kind(inner));
        if inner.kind() == "AssignmentExpression" {
            value = inner.child("right");
        }
    }
    match value.and_then(term::name) {
        Some(name) if name.kind() == "Literal" => out.literal(&name.text()),
        Some(name) => out.parts(&name.text()),
        None => {}
    }
}

/// What the code in `span`, nearest to the site, does with each operand and the site's other names.
fn write_usages(view: &View<'_>, topic: &str, span: Span, out: &mut Factors) {
    let mut write = |subject: &str, name: Key| {
        let mentions = view.index.mentions_in(name, span);
        let nearest = match span.end <= view.hole.start {
            true => mentions.last(),
            false => mentions.first(),
        };
        if let Some(mention) = nearest {
            mark!(out, "{topic}:{subject}:{}", mention.usage);
        }
    };
    let own = |number: usize| view.operands.get(number)?.1.name;
    for (subject, name) in [("left", own(0)), ("right", own(1))] {
        name.into_iter().for_each(|name| write(subject, name));
    }
    let tokens = view.site.tokens().into_iter().flatten().take(24);
    let names = tokens.filter(|token| token.kind == TokenKind::Identifier);
    let others = names.map(|token| term::key(token.text));
    let others = others.filter(|&name| Some(name) != own(0) && Some(name) != own(1));
    for name in others.take(MOST_NAMES) {
        write("other", name);
    }
}

/// The statement after this one, and the span of the next few.
fn following(statement: Node<'_>) -> Option<(Node<'_>, Span)> {
    let (file, block) = (statement.file(), statement.parent()?);
    let after = |node: Node<'_>| {
        let mut rest = file.tokens(Span::new(node.span().end, block.span().end));
        let mut upwards = file.covering(rest.next()?.span).upwards();
        upwards.find(|node| node.parent().is_some_and(|up| up.id() == block.id()))
    };
    let next = after(statement)?;
    let near = std::iter::successors(Some(next), |&node| after(node)).take(NEAR_STATEMENTS);
    Some((next, Span::new(next.span().start, near.last()?.span().end)))
}

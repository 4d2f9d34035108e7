//! Rules that change when something happens.

use repairkit_core::{Edit, Node, Role, Span, TokenKind};

use super::expressions::operator;
use super::names::nearest_variables;
use super::{Line, in_turn};

const PRIMITIVES: [&str; 8] = [
    "int", "long", "short", "byte", "char", "float", "double", "boolean",
];
/// How many variables in scope a condition is extended with.
const TESTED: usize = 5;

pub(super) fn negations(line: &Line<'_>) -> Vec<Edit> {
    let signs = line.tokens.iter().filter(|it| matches!(it.text, "!" | "-"));
    let is_prefix = |span: Span| line.file.covering(span).span().start == span.start;
    let removed = signs
        .filter(|it| is_prefix(it.span))
        .map(|it| Edit::new(it.span, ""));
    let plain = tests(line)
        .into_iter()
        .filter(|it| operator(*it).is_none() && !it.text().starts_with('!'));
    let added = plain.map(|node| match node.kind() {
        "instanceof_expression" => Edit::new(node.span(), format!("!({})", node.text())),
        _ => Edit::new(node.span(), format!("!{}", node.text())),
    });
    removed.chain(added).collect()
}

/// What the line takes a member of is checked first.
pub(super) fn guards(line: &Line<'_>) -> Vec<Edit> {
    let is_receiver = |it: &&Node<'_>| {
        let is_name = it.text().starts_with(char::is_uppercase) || it.text() == "this";
        matches!(it.field(), "object" | "array") && !is_name
    };
    let semantics = line.file.semantics();
    in_turn(line.nodes.iter().filter(is_receiver).map(|receiver| {
        let [present, absent] = semantics.null_checks(&receiver.text());
        let (mut edits, end) = (Vec::new(), receiver.span().end);
        if semantics.has_token("?.") && line.file.slice(Span::new(end, end + 1)) == "." {
            edits.push(Edit::new(Span::new(end, end), "?"));
        }
        for test in tests(line)
            .iter()
            .filter(|it| it.span().contains(receiver.span()))
        {
            edits.push(joined(*test, &present, "&&", true));
            edits.push(joined(*test, &absent, "||", true));
        }
        let statement = receiver.enclosing(Role::STATEMENT);
        let plain = statement.filter(|it| it.kind().to_lowercase().starts_with("expression"));
        edits.extend(plain.map(|it| {
            Edit::new(
                Span::new(it.span().start, it.span().start),
                format!("if ({present}) "),
            )
        }));
        edits
    }))
}

/// A condition also asks about a variable in scope.
pub(super) fn conditions(line: &Line<'_>) -> Vec<Edit> {
    let whole: Vec<_> = line
        .nodes
        .iter()
        .copied()
        .filter(|it| is_condition(*it))
        .collect();
    let mut variables = nearest_variables(line);
    variables.retain(|it| {
        it.type_name
            .as_deref()
            .is_none_or(|it| it == "boolean" || !PRIMITIVES.contains(&it))
    });
    let mut edits = Vec::new();
    for variable in variables.into_iter().take(TESTED) {
        let asked = match variable.type_name.as_deref() {
            Some("boolean") => [variable.text.clone(), format!("!{}", variable.text)],
            _ => line.file.semantics().null_checks(&variable.text),
        };
        for condition in whole.iter().map(|it| it.without_parentheses()) {
            for (question, by) in asked.iter().flat_map(|it| [(it, "&&"), (it, "||")]) {
                edits.push(joined(condition, question, by, false));
            }
        }
    }
    edits
}

/// The line's conditions, and their parts between `&&` and `||`.
fn tests<'a>(line: &Line<'a>) -> Vec<Node<'a>> {
    let is_test = |node: &Node<'_>| {
        let is_returned = || {
            node.parent()
                .is_some_and(|it| it.kind().to_lowercase().starts_with("return"))
        };
        is_condition(*node)
            || matches!(node.parent().and_then(operator), Some("&&" | "||"))
            || is_returned()
    };
    let has_name = |node: &Node<'_>| node.tokens().any(|it| it.kind == TokenKind::Identifier);
    let tests = line.nodes.iter().copied().filter(is_test).filter(has_name);
    tests.map(Node::without_parentheses).collect()
}

fn is_condition(node: Node<'_>) -> bool {
    matches!(node.field(), "test" | "condition")
}

fn joined(test: Node<'_>, question: &str, by: &str, comes_first: bool) -> Edit {
    let old = match (operator(test), by) {
        (Some("||"), "&&") => format!("({})", test.text()),
        _ => test.text().into(),
    };
    let [left, right] = if comes_first {
        [question, &old]
    } else {
        [&old, question]
    };
    let text = match (test.parent().and_then(operator), by) {
        (Some("&&"), "||") => format!("({left} || {right})"),
        _ => format!("{left} {by} {right}"),
    };
    Edit::new(test.span(), text)
}

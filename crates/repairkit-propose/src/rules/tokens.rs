//! Rules that put one fixed token for another.

use repairkit_core::{Edit, Role, Span, TokenKind};

use super::expressions::is_call;
use super::{Line, in_turn};

/// Each can stand for another of its row, the nearest first.
const OPERATORS: [&[&str]; 10] = [
    &["<", "<=", "==", "!=", ">=", ">"],
    &["==", "===", "!==", "!="],
    &["&&", "||", "??"],
    &["+", "-", "*", "/", "%"],
    &["=", "+=", "-=", "*=", "/="],
    &["&", "|", "^"],
    &["&=", "|=", "^=", "="],
    &["<<", ">>", ">>>"],
    &["++", "--"],
    &["===", "<=", ">="],
];
const WORDS: [&[&str]; 7] = [
    &["true", "false"],
    &["break", "continue", "return"],
    &["if", "while"],
    &["int", "long", "double", "float"],
    &["const", "let", "var"],
    &["null", "undefined"],
    &["min", "max"],
];
/// Those of them that the language is asked about.
const UNCOMMON: [&str; 6] = ["===", "!==", "??", "undefined", "let", "const"];

pub(super) fn operators(line: &Line<'_>) -> Vec<Edit> {
    exchanges(line, &OPERATORS, |span| {
        let kind = line.file.covering(span).kind().to_lowercase();
        ["binary", "logical", "assignment", "update"]
            .iter()
            .any(|it| kind.starts_with(it))
    })
}

/// Opposite words, and whole numbers off by one or set to the commonest.
pub(super) fn literals(line: &Line<'_>) -> Vec<Edit> {
    let numbers = line
        .tokens
        .iter()
        .filter(|it| it.kind == TokenKind::Number)
        .filter_map(|token| {
            let number = i64::from(token.text.parse::<u32>().ok()?);
            let others =
                [number + 1, number - 1, 0, 1].map(|it| Edit::new(token.span, it.to_string()));
            Some(others.into())
        });
    in_turn(numbers.chain([exchanges(line, &WORDS, |_| true)]))
}

/// `await`, `return` and `this.`, put in or taken out.
pub(super) fn keywords(line: &Line<'_>) -> Vec<Edit> {
    let before = |span: Span, word: &str| Edit::new(Span::new(span.start, span.start), word);
    let mut edits = Vec::new();
    for node in &line.nodes {
        let function = node.parent().and_then(|it| it.enclosing(Role::FUNCTION));
        let is_async = function.is_some_and(|it| it.tokens().take(3).any(|it| it.text == "async"));
        if is_async
            && is_call(*node)
            && node
                .parent()
                .is_some_and(|it| it.kind() != "AwaitExpression")
        {
            edits.push(match node.field() {
                "object" | "callee" => Edit::new(node.span(), format!("(await {})", node.text())),
                _ => before(node.span(), "await "),
            });
        }
        if matches!(node.kind(), "ExpressionStatement" | "expression_statement") {
            edits.push(before(node.span(), "return "));
        }
    }
    for (place, token) in line.tokens.iter().enumerate() {
        let length = match (token.text, line.text(place, 1)) {
            ("await" | "return" | "new", _) => 1,
            ("this", ".") => 2,
            _ => 0,
        };
        if let Some(next) = line.tokens.get(place + length).filter(|_| length > 0) {
            edits.push(Edit::new(Span::new(token.span.start, next.span.start), ""));
        }
        let is_member = || line.scope.named(token.text).any(|it| it.is_member());
        if token.kind == TokenKind::Identifier && !line.follows_dot(place) && is_member() {
            edits.push(before(token.span, "this."));
        }
    }
    edits
}

fn exchanges(line: &Line<'_>, rows: &[&[&str]], applies: impl Fn(Span) -> bool) -> Vec<Edit> {
    in_turn(line.tokens.iter().map(|token| {
        let mut others = Vec::new();
        for row in rows {
            if let Some(own) = row.iter().position(|it| *it == token.text) {
                others.extend(
                    row.iter()
                        .enumerate()
                        .map(|(place, it)| (own.abs_diff(place), *it)),
                );
            }
        }
        let exists = |other| !UNCOMMON.contains(&other) || line.file.semantics().has_token(other);
        others.retain(|&(distance, other)| distance > 0 && exists(other));
        others.sort_by_key(|(distance, _)| *distance);
        let others = others.into_iter().filter(|_| applies(token.span));
        others.map(|(_, it)| Edit::new(token.span, it)).collect()
    }))
}

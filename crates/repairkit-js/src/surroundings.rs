//! What JavaScript's grammar demands of an expression where it stands.

use repairkit_core::{Node, Operator, Role, Slot, Span, Surroundings, TokenKind, TokenRef};

/// `as` and `satisfies` bind like this operator.
pub(crate) const CAST: Operator = Operator::InstanceOf;

/// The first five would begin a declaration or a block. The rest would continue a statement
/// before them that has no semicolon.
const MISREAD_AS_STATEMENT: &[&str] = &[
    "{", "function", "class", "let", "async", "(", "[", "`", "+", "-", "/", "<",
];

pub(crate) fn of(node: Node<'_>) -> Surroundings {
    let mut around = Surroundings::default();
    around.slot = slot(node).unwrap_or_default();
    around.forbids_in = forbids_in(node);
    around.cannot_begin_with = cannot_begin_with(node);
    // `a + b++` ends before a line that starts with `(`, but `b++ + a` does not.
    let is_last = node.parent().map(|parent| parent.span().end) == Some(node.span().end);
    let ends_in_update = || node.text().ends_with(['+', '-']);
    around.is_ambiguous = is_last && ends_in_update() && !is_ended(node);
    around
}

/// A binary expression's operator, and where it is written.
pub(crate) fn operator_of(node: Node<'_>) -> Option<(Operator, Span)> {
    let mut sides = node.has(Role::BINARY).then(|| node.children())?;
    let gap = Span::new(sides.next()?.span().end, sides.next()?.span().start);
    let text = node.file().slice(gap);
    let symbol = text.trim_ascii_start();
    if let Some(operator) = Operator::from_symbol(symbol.trim_ascii_end()) {
        let start = gap.end - symbol.len() as u32;
        let end = start + operator.symbol().len() as u32;
        return Some((operator, Span::new(start, end)));
    }
    // A comment lies between the operands.
    let token = node.file().tokens(gap).next()?;
    Some((Operator::from_symbol(token.text)?, token.span))
}

/// Whether what follows would end any expression that stood here.
pub(crate) fn is_ended(node: Node<'_>) -> bool {
    let (file, end) = (node.file(), node.span().end);
    let is_separator = |text: &str| text.starts_with([')', ']', '}', ',', ';', ':']);
    let ends = |next: TokenRef| match next.kind {
        TokenKind::Identifier | TokenKind::Keyword => {
            !matches!(next.text, "in" | "instanceof" | "as" | "satisfies")
        }
        _ => is_separator(next.text),
    };
    is_separator(&file.slice(Span::new(end, end + 1)))
        || file.tokens_from(end).next().is_none_or(ends)
}

/// Whether the node stands in the first part of a `for` head, outside any bracket.
pub(crate) fn forbids_in(mut node: Node<'_>) -> bool {
    while let Some(parent) = node.parent() {
        match parent.kind() {
            "ForStatement" | "ForInStatement" => return matches!(node.field(), "init" | "left"),
            "BinaryExpression"
            | "LogicalExpression"
            | "ConditionalExpression"
            | "AssignmentExpression"
            | "SequenceExpression"
            | "YieldExpression"
            | "ArrowFunctionExpression"
            | "TSAsExpression"
            | "TSSatisfiesExpression"
            | "VariableDeclarator"
            | "VariableDeclaration" => node = parent,
            _ => return false,
        }
    }
    false
}

pub(crate) fn cannot_begin_with(mut node: Node<'_>) -> &'static [&'static str] {
    while let Some(parent) = node.parent() {
        match (parent.kind(), node.field()) {
            ("ExpressionStatement", _) if follows_open_statement(parent) => {
                return MISREAD_AS_STATEMENT;
            }
            ("ExpressionStatement", _) => return &MISREAD_AS_STATEMENT[..5],
            ("ArrowFunctionExpression", "body") => return &["{"],
            ("ExportDefaultDeclaration", _) => return &["function", "class", "async"],
            ("ForStatement", "init") => return &["let"],
            _ if parent.span().start == node.span().start => node = parent,
            _ => break,
        }
    }
    &[]
}

fn slot(node: Node<'_>) -> Option<Slot> {
    let parent = node.parent()?;
    if matches!(parent.kind(), "TSAsExpression" | "TSSatisfiesExpression") {
        return Some(Slot::LeftOf(CAST));
    }
    let (operator, _) = operator_of(parent)?;
    Some(Slot::beside(operator, node.field() == "left"))
}

/// Whether only a line break ends the statement before this one.
fn follows_open_statement(statement: Node<'_>) -> bool {
    let file = statement.file();
    let is_in_list = matches!(
        statement.parent().map_or("", Node::kind),
        "Program" | "BlockStatement" | "SwitchCase" | "StaticBlock" | "TSModuleBlock"
    );
    let ends_statement = |last: TokenRef<'_>| match last.text {
        ";" | "{" | ":" => true,
        "}" => {
            let mut closed = file.covering(last.span).upwards();
            let owner = closed.find(|node| !node.has(Role::FUNCTION_BODY));
            owner.is_some_and(|owner| {
                owner.has(Role::STATEMENT) && !owner.kind().starts_with("Export")
            })
        }
        _ => false,
    };
    let previous = || file.token_before(statement.span().start);
    is_in_list && !previous().is_none_or(ends_statement)
}

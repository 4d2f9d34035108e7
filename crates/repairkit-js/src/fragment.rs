//! Parsing only the expression that an edit falls in.
//!
//! An expression between delimiters, such as an argument or a condition, can be replaced by any
//! other without changing how the rest of the file is read. Whenever that is in doubt this module
//! gives up, and the whole file is parsed.

use repairkit_core::{Edit, Node, ParsedFile, Role, Span};
use swc_common::Spanned;
use swc_ecma_ast::{Expr, Module};

use crate::dialect::{Dialect, ORIGIN};
use crate::lower::Lowering;
use crate::stack::guarded;
use crate::surroundings::{cannot_begin_with, forbids_in, is_ended};

/// Where these are allowed depends on more than the stand-in function shows.
const CONTEXT_WORDS: [&str; 10] = [
    "await",
    "yield",
    "super",
    "arguments",
    "target",
    "import",
    "#",
    "use strict",
    "-->",
    "</script",
];

/// How many ever larger expressions are tried. The smallest fails when an edit adds an argument.
const ATTEMPTS: usize = 3;

pub(crate) fn overlay(file: &ParsedFile, edit: &Edit) -> Option<ParsedFile> {
    let edit = edit.trimmed(file)?;
    let deepest = file.covering(edit.span);
    deepest
        .upwards()
        .filter(|&node| is_delimited(node))
        .take(ATTEMPTS)
        .find_map(|node| replace(node, &edit))
}

fn is_delimited(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else {
        return false;
    };
    match (parent.kind(), node.field()) {
        ("ParenthesizedExpression", _) => node.has(Role::CALL | Role::BINARY),
        ("Property", "value") => parent.parent().map(Node::kind) == Some("ObjectExpression"),
        ("MemberExpression", "property") => node.span().end < parent.span().end,
        ("ArrowFunctionExpression", "body") => node.kind() != "BlockStatement",
        ("ForStatement", "init") => node.kind() != "VariableDeclaration",
        ("ConditionalExpression", _) => false,
        (_, "arguments" | "expressions" | "test" | "update" | "discriminant" | "initializer")
        | ("ExpressionStatement" | "ReturnStatement" | "ThrowStatement" | "SpreadElement", _)
        | ("ArrayExpression" | "JSXExpressionContainer", _)
        | (
            "AssignmentExpression" | "AssignmentPattern" | "ForInStatement" | "ForOfStatement",
            "right",
        )
        | ("VariableDeclarator", "init")
        | ("PropertyDefinition", "value") => true,
        _ => false,
    }
}

fn replace(node: Node<'_>, edit: &Edit) -> Option<ParsedFile> {
    let (file, start) = (node.file(), node.span().start);
    let old = node.text();
    let text = edit.apply_at(&old, start).ok()?;
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '\\');
    let before = Span::new(start.saturating_sub(1), start);
    let touches_word = text.starts_with(is_word) && file.slice(before).ends_with(is_word);
    let is_new_start = |start: &&str| text.starts_with(start) && !old.starts_with(start);
    let is_new_word = |word: &&str| text.contains(word) && !old.contains(word);
    // A class's fields do not take `await` and `yield` from the function around the class.
    let pauses_in_class = || {
        let scope = |above: &Node<'_>| above.has(Role::FUNCTION | Role::CLASS);
        (text.contains("await") || text.contains("yield"))
            && (node.ancestors().find(scope)).is_some_and(|scope| scope.has(Role::CLASS))
    };
    if CONTEXT_WORDS.iter().any(is_new_word)
        || cannot_begin_with(node).iter().any(is_new_start)
        || touches_word
        || pauses_in_class()
        || !is_ended(node)
    {
        return None;
    }

    let opening = stand_in(node, &text);
    let wrapped = [opening, &text, "\n)}"].concat();
    let origin = ORIGIN + opening.len() as u32;
    let role = if node.has(Role::FUNCTION_BODY) {
        Role::FUNCTION_BODY
    } else {
        Role::NONE
    };
    let depth = node.ancestors().count() - 1;
    let (tokens, tree) = guarded(wrapped.len(), |guard| {
        let mut parser = Dialect::of_parsed(file).parser(&wrapped, guard);
        // What is valid in a module is valid in a script too, and means the same.
        let module = parser.parse_module().ok()?;
        let expr = expression_in(&module).filter(|_| parser.take_errors().is_empty())?;
        let fills_text =
            (expr.span().lo.0, expr.span().hi.0) == (origin, origin + text.len() as u32);
        if !fills_text || (expr.is_seq() && node.kind() != "SequenceExpression") {
            return None;
        }
        let (tree, names) =
            Lowering::new(origin, text.len(), guard).fragment(expr, node.field(), role, depth);
        Some((parser.input().iter().tokens(&text, origin, &names), tree))
    })
    .ok()??;
    let mut words = tokens.iter().map(|token| text.get(token.span.range()));
    let has_in = words.any(|word| word == Some("in"));
    (!has_in || !forbids_in(node)).then(|| ParsedFile::overlay(node, text, tokens, tree))
}

/// The start of a function in which `await` and `yield` mean what they do at the node.
fn stand_in(node: Node<'_>, text: &str) -> &'static str {
    let head_has = |word| {
        let function = node.ancestors().find(|above| above.has(Role::FUNCTION));
        let tokens = function
            .into_iter()
            .flat_map(|function| function.tokens().texts());
        let mut head = tokens.take_while(|token| !matches!(*token, "(" | "=>"));
        head.any(|token| token == word)
    };
    match (
        text.contains("await") && head_has("async"),
        text.contains("yield") && head_has("*"),
    ) {
        (false, false) => "function _(){(",
        (false, true) => "function*_(){(",
        (true, false) => "async function _(){(",
        (true, true) => "async function*_(){(",
    }
}

fn expression_in(module: &Module) -> Option<&Expr> {
    let function = module.body.first()?.as_stmt()?.as_decl()?.as_fn_decl()?;
    let statement = function.function.body.as_ref()?.stmts.first()?;
    Some(&statement.as_expr()?.expr.as_paren()?.expr)
}

//! Reducing an expression to one name, a kind and a type.

use repairkit_core::{Binding, Node, Operand, OperandKind, Role, ValueType};
use swc_ecma_ast::{Expr, Lit};
use swc_ecma_parser::Parser;

use crate::dialect::Dialect;
use crate::surroundings::{CAST, operator_of};

/// A literal's value is cut to this many characters.
const LONGEST_NAME: usize = 200;

pub(crate) fn of(node: Node<'_>) -> Operand {
    let mut operand = named(node);
    operand.span = Some(node.span());
    operand.node = Some(node.id());
    operand.binding = match node.kind() {
        "UnaryExpression" | "AwaitExpression" | "TSTypeAssertion" => Binding::Prefix,
        "TSAsExpression" | "TSSatisfiesExpression" => Binding::Operator(CAST),
        "PrivateIdentifier" => Binding::Fixed,
        _ => operator_of(node).map_or(Binding::Tight, |(operator, _)| Binding::Operator(operator)),
    };
    operand
}

/// The object and the property of `a.b`, and nothing for `a[b]`.
pub(crate) fn dotted(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut children = (node.kind() == "MemberExpression").then(|| node.children())?;
    let (object, property) = (children.next()?, children.next()?);
    (property.span().end == node.span().end).then_some((object, property))
}

/// Whether a node has the value of its only child.
pub(crate) fn is_transparent(node: Node<'_>) -> bool {
    node.has(Role::PARENTHESES) || node.kind() == "ChainExpression" || node.kind().starts_with("TS")
}

fn named(mut node: Node<'_>) -> Operand {
    let mut is_optional = false;
    // `a[i]`, `a(x)` and `a++` borrow the name of `a`, but not its type.
    let mut is_borrowed = false;
    let mut operand = loop {
        match node.kind() {
            "Identifier" | "PrivateIdentifier" => break Operand::identifier(node.text()),
            "Literal" => break literal(&node.text()),
            "ThisExpression" => break Operand::literal("this", ValueType::Object),
            "MemberExpression" | "CallExpression" | "UpdateExpression" => is_borrowed = true,
            "ChainExpression" => is_optional = true,
            _ if is_transparent(node) => {}
            _ => break unnamed(node, is_borrowed),
        }
        let property = dotted(node).map(|(_, property)| property);
        match property.or_else(|| node.children().next()) {
            Some(inner) => node = inner,
            None => break unnamed(node, true),
        }
    };
    if is_borrowed {
        operand.value_type = ValueType::Unknown;
    }
    operand.is_optional = is_optional;
    operand
}

fn unnamed(node: Node<'_>, is_borrowed: bool) -> Operand {
    let mut operand = match node.kind() {
        "Super" => Operand::identifier("super"),
        "Import" => Operand::identifier("import"),
        _ if is_borrowed => Operand::identifier("<expr>"),
        _ if node.has(Role::FUNCTION | Role::CLASS) => {
            Operand::literal("<function>", ValueType::Function)
        }
        "ObjectExpression" => Operand::literal("<object>", ValueType::Object),
        "ArrayExpression" => Operand::literal("<array>", ValueType::Object),
        _ => Operand::identifier("<expr>"),
    };
    operand.is_named = false;
    operand
}

/// A literal, named as JavaScript's `String(value)` would name it.
fn literal(text: &str) -> Operand {
    let is_plain_integer = || {
        text.len() <= 15
            && text.bytes().all(|b| b.is_ascii_digit())
            && (text == "0" || !text.starts_with('0'))
    };
    let value_type = match text.as_bytes().first() {
        Some(b'"' | b'\'') => ValueType::String,
        Some(b'/') => ValueType::Regex,
        Some(b't' | b'f') => ValueType::Boolean,
        Some(b'n') => ValueType::Null,
        _ => ValueType::Number,
    };
    let mut name = match value_type {
        ValueType::String if text.contains('\\') => evaluated(text),
        ValueType::String => text.get(1..text.len() - 1).unwrap_or("").to_owned(),
        ValueType::Number if !is_plain_integer() => number(text),
        _ => text.to_owned(),
    };
    if name.len() > LONGEST_NAME
        && let Some((cut, _)) = name.char_indices().nth(LONGEST_NAME)
    {
        name.truncate(cut);
    }
    Operand::new(name, OperandKind::Literal, value_type)
}

/// Rust's reading of a number is JavaScript's too, unless it is legacy octal.
fn number(text: &str) -> String {
    match (text.as_bytes(), text.parse::<f64>()) {
        ([b'0', b'0'..=b'9', ..], _) | (_, Err(_)) => evaluated(text),
        (_, Ok(value)) => ryu_js::Buffer::new().format(value).to_owned(),
    }
}

/// Has swc work out escapes and number formats. A lone surrogate becomes U+FFFD.
fn evaluated(text: &str) -> String {
    let mut parser = Parser::new_from(Dialect::JavaScript.lexer(text));
    match parser.parse_expr().as_deref() {
        Ok(Expr::Lit(Lit::Str(string))) => string.value.to_string_lossy().into_owned(),
        Ok(Expr::Lit(Lit::Num(number))) => ryu_js::Buffer::new().format(number.value).to_owned(),
        Ok(Expr::Lit(Lit::BigInt(integer))) => integer.value.to_string(),
        _ => text.to_owned(),
    }
}

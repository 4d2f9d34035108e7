//! proptest strategies for awkward sites.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use repairkit_core::{
    Operand, OperandKind, Operator, Role, Sample, Site, SiteKind, TokenKind, ValueType,
};

use super::laws::Case;
use super::syntax::{Blueprint, CallHead, Expression, Head, Syntax};

/// Names that spell markers, that differ only in case or underscores, or that split oddly.
const NAMES: &[&str] = &[
    "a",
    "b",
    "A",
    "a_a",
    "a_in_a",
    "_",
    "__",
    "$",
    "rowCount",
    "row_count",
    "rowcount",
    "x1",
    "x_1",
    "x11",
    "XMLHttp",
    "größe",
    "名前",
    "undefined",
    "Var_1",
    "Var_2",
    "Method_1",
    "String_1",
    "Number_1",
    "String",
    "Number",
    "toString",
    "ID",
    "LIT",
    "arg0",
    "unknown",
    "number",
    "left",
    "Identifier",
    "Literal",
];

/// Names that a careless format would write alike.
const LOOKALIKES: &[[&str; 2]] = &[
    ["a", "A"],
    ["rowCount", "rowcount"],
    ["x1", "x2"],
    ["größe", "grüße"],
    ["a", "a_in_a"],
    [
        "the_first_of_two_long_names_a",
        "the_first_of_two_long_names_b",
    ],
];

/// String literals as written, with their values.
const STRINGS: &[(&str, &str)] = &[
    ("''", ""),
    ("' '", " "),
    ("'a'", "a"),
    ("\"a\"", "a"),
    ("'a b'", "a b"),
    ("'1'", "1"),
    ("'a , b'", "a , b"),
    ("','", ","),
    ("')'", ")"),
    ("'+'", "+"),
    (r#"'it\'s "so"'"#, "it's \"so\""),
    (r"'a\r\nb'", "a\r\nb"),
    (r"'\ud800'", "\u{fffd}"),
    (r"'\udc00'", "\u{fffd}"),
    (r"'\\'", "\\"),
    (r"'\\<unk>'", "\\<unk>"),
    ("'<unk>'", "<unk>"),
    ("'</s>'", "</s>"),
    ("'<pad>'", "<pad>"),
    ("'<START_BUG>'", "<START_BUG>"),
    ("'<CAMEL>'", "<CAMEL>"),
    ("'<array>'", "<array>"),
    ("'Var_1'", "Var_1"),
];

/// Other literals as written, with their token, value and type.
const LITERALS: &[(&str, TokenKind, &str, ValueType)] = &[
    ("0", TokenKind::Number, "0", ValueType::Number),
    ("1", TokenKind::Number, "1", ValueType::Number),
    ("1.0", TokenKind::Number, "1", ValueType::Number),
    ("16", TokenKind::Number, "16", ValueType::Number),
    ("0x10", TokenKind::Number, "16", ValueType::Number),
    ("1e21", TokenKind::Number, "1e+21", ValueType::Number),
    ("true", TokenKind::Keyword, "true", ValueType::Boolean),
    ("null", TokenKind::Keyword, "null", ValueType::Null),
    ("/a, B_/g", TokenKind::Regex, "/a, B_/g", ValueType::Regex),
];

/// Sites of one kind with awkward names, literals and spacing, each with a fix that swaps two
/// operands or changes the operator. Most have JavaScript source, tokens and a tree; some calls and
/// binary expressions have names alone.
pub(super) fn cases(kind: SiteKind) -> impl Strategy<Value = Case> {
    let change = (
        any::<(Index, Index)>(),
        prop::option::of(select(Operator::ALL)),
    );
    let is_names_only = prop::bool::weighted(0.2);
    (blueprint(kind), change, is_names_only).prop_filter_map(
        "the blueprint gives no site",
        move |(buggy, (places, operator), is_names_only)| {
            let mut fixed = buggy.clone();
            let (bug, must_differ) = match (&mut fixed.head, operator) {
                (Head::Binary(old), Some(new)) => {
                    ("wrong-operator", std::mem::replace(old, new) != new)
                }
                _ => {
                    let count = fixed.operands.len();
                    let first = places.0.index(count);
                    let second = (first + 1 + places.1.index(count - 1)) % count;
                    fixed.operands.swap(first, second);
                    let [first, second] = [first, second].map(|at| letters(&fixed.operands[at]));
                    ("swap", first.zip(second).is_some_and(|(a, b)| a != b))
                }
            };
            let (buggy, fixed) = match kind {
                SiteKind::Call | SiteKind::Binary if is_names_only => (
                    Site::from_shape(buggy.shape()?),
                    Site::from_shape(fixed.shape()?),
                ),
                _ => (buggy.mutant_of(&fixed, kind)?, fixed.site(kind)?),
            };
            Some(Case {
                sample: Sample::new("awkward", bug, buggy, fixed),
                must_differ,
            })
        },
    )
}

/// The letters and digits of an identifier.
fn letters(part: &Expression) -> Option<String> {
    let is_identifier = matches!(part.syntax, Syntax::Node { kind, .. } if kind == "Identifier");
    let name = part.operand.name.chars();
    is_identifier.then(|| name.filter(|c| c.is_alphanumeric()).collect())
}

pub(super) fn blueprint(kind: SiteKind) -> impl Strategy<Value = Blueprint> {
    let call_head = (prop::option::of(name()), name(), prop::bool::weighted(0.2)).prop_map(
        |(base, callee, is_new)| CallHead {
            base,
            callee,
            is_new,
        },
    );
    let call = (call_head.prop_map(Head::Call), operands(2..5));
    let binary = (select(Operator::ALL).prop_map(Head::Binary), operands(2..3));
    let (parts, gaps): (_, &'static [&'static str]) = match kind {
        SiteKind::Call => (call.boxed(), &[" ", "", " /* , */ ", "\r\n\t"]),
        SiteKind::Binary => (binary.boxed(), &[" ", "  ", " /* + */ ", "\r\n\t"]),
        _ => (prop_oneof![call, binary].boxed(), &[" "]),
    };
    let preambles = &["\n  ", "\u{feff}// größe\r\n\t"][..];
    (parts, select(gaps), select(preambles)).prop_map(|((head, operands), gap, preamble)| {
        Blueprint {
            head,
            operands,
            gap,
            preamble,
        }
    })
}

/// Operands, of which the first two are now and then equal, or nearly so.
fn operands(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Expression>> {
    let twins = prop_oneof![
        1 => expression().prop_map(|twin| [twin.clone(), twin]),
        2 => select(LOOKALIKES).prop_map(|names| names.map(identifier)),
    ];
    let operands = prop::collection::vec(expression(), count);
    (operands, prop::option::weighted(0.3, twins)).prop_map(|(mut operands, twins)| {
        if let Some(twins) = twins {
            operands[..2].clone_from_slice(&twins);
        }
        operands
    })
}

fn identifier(name: &str) -> Expression {
    Expression {
        syntax: Syntax::identifier(name),
        operand: Operand::identifier(name),
    }
}

fn name() -> impl Strategy<Value = String> {
    let pieces = &["a", "B", "get", "ID", "_", "1", "in"][..];
    let compound = prop::collection::vec(select(pieces), 1..4)
        .prop_map(|pieces| format!("v{}", pieces.concat()));
    prop_oneof![3 => select(NAMES).prop_map(String::from), 1 => compound]
}

fn expression() -> impl Strategy<Value = Expression> {
    let of = |syntax, operand| Expression { syntax, operand };
    let literal = move |(text, token, value, value_type): (&str, _, &str, _)| {
        let syntax = Syntax::leaf("Literal", token, text);
        of(syntax, Operand::literal(value, value_type))
    };
    let this = of(
        Syntax::leaf("ThisExpression", TokenKind::Keyword, "this"),
        Operand::literal("this", ValueType::Object),
    );
    let bare = prop_oneof![
        8 => name().prop_map(|name| identifier(&name)),
        5 => select(STRINGS).prop_map(move |(text, value)| literal((text, TokenKind::String, value, ValueType::String))),
        2 => select(LITERALS).prop_map(literal),
        2 => (name(), select(&["x", "a"][..])).prop_map(move |(object, name)| of(Syntax::member(&object, name), Operand::identifier(name))),
        1 => Just(this),
        1 => prop::option::of(name()).prop_map(array),
    ];
    (bare, prop::bool::weighted(0.1))
        .prop_map(|(inner, wraps)| if wraps { parenthesized(inner) } else { inner })
}

fn array(element: Option<String>) -> Expression {
    let mut parts = vec![Syntax::mark("[")];
    parts.extend(element.map(|name| Syntax::identifier(&name).at("elements")));
    parts.push(Syntax::mark("]"));
    let mut operand = Operand::new("<array>", OperandKind::Literal, ValueType::Object);
    operand.is_named = false;
    Expression {
        syntax: Syntax::node("ArrayExpression", Role::NONE, parts),
        operand,
    }
}

fn parenthesized(inner: Expression) -> Expression {
    let [open, close] = ["(", ")"].map(Syntax::mark);
    let parts = [open, inner.syntax.at("expression"), close];
    Expression {
        syntax: Syntax::node("ParenthesizedExpression", Role::PARENTHESES, parts),
        operand: inner.operand,
    }
}

//! Probes that call `__covProbe(NUMBER)` where that function exists, and do nothing elsewhere.
//!
//! Each is whole in itself and in the syntax of ES3, so a function still works once it is bundled,
//! or turned into text and run in another process. Jest lets a mock's factory use names that start with `__cov`.

use repairkit_core::{Node, ParsedFile, Probed, Probes, Role, Span};

/// Statements that run nothing where they stand.
const DECLARATIONS: [&str; 11] = [
    "BlockStatement",
    "EmptyStatement",
    "FunctionDeclaration",
    "ImportDeclaration",
    "ExportAllDeclaration",
    "TSImportEqualsDeclaration",
    "TSInterfaceDeclaration",
    "TSModuleDeclaration",
    "TSNamespaceExportDeclaration",
    "TSTypeAliasDeclaration",
    "Invalid",
];
const TYPESCRIPT: [&str; 4] = ["ts", "cts", "mts", "tsx"];

pub(crate) fn insert(file: &ParsedFile, first: u32, watched: &[u32]) -> Option<Probed> {
    let path = file.path();
    let stem = path.file_stem()?.to_string_lossy();
    if stem.ends_with(".d") {
        return None;
    }
    let mut probes = Probes::new(file, first, watched);
    for node in file.root().subtree().skip(1) {
        let hit = format!(
            "typeof __covProbe=='function'&&__covProbe({})",
            probes.arguments(node)
        );
        let (span, parent) = (node.span(), node.parent()?);
        let is_branch = matches!(
            (parent.kind(), node.field()),
            ("LogicalExpression", "right") | ("ConditionalExpression", "consequent" | "alternate")
        );
        if node.has(Role::FUNCTION_BODY) && node.kind() == "BlockStatement" {
            let preamble = node.children().take_while(|child| must_lead(*child));
            let entry = preamble
                .last()
                .map_or(span.start + 1, |last| last.span().end);
            probes.add(
                parent.span(),
                Span::new(entry, entry),
                format!(";{hit};"),
                "",
            );
        } else if node.has(Role::FUNCTION_BODY) {
            probes.add(parent.span(), span, format!("({hit},"), ")");
        } else if is_branch && node.starts_below_parent() {
            probes.add(span, span, format!("({hit},"), ")");
        } else if node.has(Role::STATEMENT) && is_executed(node) && !must_lead(node) {
            match parent.kind() {
                "Program" | "BlockStatement" | "SwitchCase" | "StaticBlock" => {
                    probes.add(span, span, format!("{hit};"), "");
                }
                // A label must stay with its loop, and a namespace may be only for types.
                "LabeledStatement" | "TSModuleBlock" => {}
                _ if node.starts_below_parent() => probes.add(span, span, format!("{{{hit};"), "}"),
                _ => {}
            }
        }
    }
    let is_typed = TYPESCRIPT
        .iter()
        .any(|name| path.extension() == Some(name.as_ref()));
    probes.finish(if is_typed {
        "declare var __covProbe: any;\n"
    } else {
        ""
    })
}

fn is_executed(statement: Node<'_>) -> bool {
    let inner = match statement.kind() {
        "ExportNamedDeclaration" | "ExportDefaultDeclaration" => statement.child("declaration"),
        _ => Some(statement),
    };
    let is_ambient = statement
        .tokens()
        .take(2)
        .any(|token| token.text == "declare");
    !is_ambient && inner.is_some_and(|inner| !DECLARATIONS.contains(&inner.kind()))
}

/// A directive such as `"use strict"`, or the `super()` that older TypeScript wants first.
fn must_lead(statement: Node<'_>) -> bool {
    let is_leading = |expression: Node| {
        expression.kind() == "Literal"
            || (expression.child("callee")).is_some_and(|callee| callee.kind() == "Super")
    };
    statement.kind() == "ExpressionStatement" && statement.children().any(is_leading)
}

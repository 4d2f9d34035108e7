//! A candidate as a piece of JavaScript that can be chosen at run time.

use std::cmp::Reverse;
use std::iter::once;
use std::path::Path;

use repairkit_core::semantic::Scope;
use repairkit_core::{Edit, FrontEnd, Node, ParsedFile, Role, Site, SourceFile, Span};
use repairkit_patch::Patch;

const EXTENSIONS: [&str; 8] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];
/// Each variant repeats its slot, so longer ones would make the file slow to compile.
const LONGEST_SLOT: u32 = 1000;
/// What a project's compiler may not know, or allows only in some functions.
const RISKY_SYNTAX: [&str; 9] = [
    "?.", "??", "||=", "&&=", "**", "...", "async", "await", "yield",
];
/// What the parser lets pass where it is not allowed.
const STRAY_SYNTAX: [&str; 2] = ["super", "? ."];

/// A patch as other code for one expression or statement, which is its slot.
#[derive(Debug)]
pub(super) struct Variant {
    pub file: ParsedFile,
    pub slot: Slot,
    pub code: String,
    /// Whether it brings syntax, such as a type, that its file is not known to compile with.
    pub is_risky: bool,
}

/// Outer ones sort before those inside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    start: u32,
    end: Reverse<u32>,
    pub is_expression: bool,
}

impl Variant {
    /// `None` if the patch changes what cannot be chosen at run time, such as a declared name.
    pub fn new(patch: &Patch, file: &ParsedFile, front_end: &dyn FrontEnd) -> Option<Self> {
        let extension = file.path().extension()?;
        EXTENSIONS.iter().find(|known| extension == **known)?;
        let variant = |span, is_expression, code| {
            Self::at(file, Slot::new(span, is_expression), code, front_end)
        };
        if patch.end_line() < patch.line() {
            return variant(gap_before(file, patch.line())?, false, patch.new_line());
        }
        let edit = patch.edit().trimmed(file)?;
        // An edit of whole lines reaches into the space around its statement.
        let edit = without_margins(&edit, file);
        let inner = file.covering(edit.span);
        // Further out, a slot would take in declarations, whose clashes the parser does not report.
        let statement = inner.enclosing(Role::STATEMENT)?.span();
        let is_near = |node: &Node| {
            statement.contains(node.span())
                && node.span().len() <= LONGEST_SLOT
                && !node.has(Role::FUNCTION)
        };
        (once(inner).chain(inner.ancestors()).take_while(is_near))
            .filter(|node| is_value(*node) || is_plain_statement(*node))
            .find_map(|node| {
                let code = edit.apply_at(&node.text(), node.span().start).ok()?;
                variant(node.span(), is_value(node), code)
            })
    }

    fn at(file: &ParsedFile, slot: Slot, code: String, front_end: &dyn FrontEnd) -> Option<Self> {
        let parse = |path: &Path, code: &str| {
            let code = if slot.is_expression {
                &format!("a ? {code}\n: b")
            } else {
                code
            };
            let text = format!("class A extends B {{ async *c() {{ for (;;) {{ {code}\n}} }} }}");
            front_end.parse(SourceFile::new(path, text).ok()?).ok()
        };
        let (old, untyped) = (file.slice(slot.span()), Path::new("untyped.js"));
        let plain = parse(untyped, &code);
        let brings = |syntax: &[&str]| {
            syntax
                .iter()
                .any(|text| code.contains(text) && !old.contains(text))
        };
        let is_risky = brings(&RISKY_SYNTAX) || plain.is_none() && parse(untyped, &old).is_some();
        let parsed = plain.or_else(|| parse(file.path(), &code))?;
        let scope = Scope::at(file, slot.span());
        let mut nodes = parsed.root().subtree();
        (!brings(&STRAY_SYNTAX) && !nodes.any(|node| breaks_schema(node, &scope))).then(|| Self {
            file: file.clone(),
            slot,
            code,
            is_risky,
        })
    }
}

impl Slot {
    fn new(span: Span, is_expression: bool) -> Self {
        Self {
            start: span.start,
            end: Reverse(span.end),
            is_expression,
        }
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.end.0)
    }
}

fn without_margins(edit: &Edit, file: &ParsedFile) -> Edit {
    let old = file.slice(edit.span);
    if !edit.replacement.trim().is_empty() || old.trim().is_empty() {
        return edit.clone();
    }
    let start = edit.span.end - old.trim_start().len() as u32;
    Edit::new(Span::new(start, start + old.trim().len() as u32), "")
}

/// The place where a line starts, if a statement may stand there.
fn gap_before(file: &ParsedFile, line: u32) -> Option<Span> {
    let start = Site::line(file, line).ok()?.tokens()?.next()?.span.start;
    let inner = file.covering(Span::new(start, start + 1));
    let is_block = |node: Node| matches!(node.kind(), "BlockStatement" | "SwitchCase");
    let starts_statement = |node: Node| {
        node.span().start == start
            && node.has(Role::STATEMENT)
            && node.parent().is_some_and(is_block)
    };
    let ends_block = inner.kind() == "BlockStatement" && inner.span().end == start + 1;
    (ends_block || once(inner).chain(inner.ancestors()).any(starts_statement))
        .then_some(Span::new(start, start))
}

/// Whether any expression in parentheses means there what it does without them.
fn is_value(node: Node) -> bool {
    let parent = node.parent().map_or("", Node::kind);
    let is_in_pattern = || node.ancestors().nth(1).map(Node::kind) == Some("ObjectPattern");
    !matches!(node.kind(), "SpreadElement" | "BlockStatement")
        && match (parent, node.field()) {
            ("Property", "value") => !is_in_pattern(),
            ("ConditionalExpression", field) => field != "test",
            ("ArrayExpression" | "ReturnStatement" | "ThrowStatement", _)
            | ("AssignmentExpression" | "AssignmentPattern", "right")
            | ("ForInStatement" | "ForOfStatement", "right")
            | ("VariableDeclarator", "init")
            | ("ArrowFunctionExpression", "body")
            | (_, "arguments" | "test" | "update" | "discriminant") => true,
            _ => false,
        }
}

/// Whether a statement means the same inside a block.
fn is_plain_statement(node: Node) -> bool {
    node.has(Role::STATEMENT)
        && !node.kind().ends_with("Declaration")
        && node.kind() != "BlockStatement"
        && node.parent().map(Node::kind) != Some("LabeledStatement")
}

/// Whether a node of a variant parses, and yet may keep a compiler from taking the whole file.
fn breaks_schema(node: Node, scope: &Scope) -> bool {
    let target = node
        .children()
        .next()
        .filter(|child| child.kind() == "Identifier");
    match node.kind() {
        // Babel 6 refuses this, where Node throws once it runs.
        "AssignmentExpression" | "UpdateExpression" => {
            target.is_some_and(|name| scope.is_constant(&name.text()))
        }
        // With only the two blocks of `Variant::at` around it, it would be hidden in the switch's block.
        "VariableDeclaration" => {
            node.has(Role::STATEMENT)
                && node
                    .ancestors()
                    .filter(|above| above.kind() == "BlockStatement")
                    .count()
                    == 2
        }
        // The parser lets `{ a = 1 }` and a missing semicolon pass.
        "ObjectExpression" => node.children().any(|property| {
            property
                .tokens()
                .nth(1)
                .is_some_and(|token| token.text == "=")
        }),
        "ForStatement" => {
            let end = node.child("body").map_or(0, |body| body.span().start);
            node.tokens()
                .filter(|token| token.span.end <= end && token.text == ";")
                .count()
                != 2
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use repairkit_js::JavaScript;

    use super::*;

    fn variant(old: &str, new: &str) -> Option<Variant> {
        let text = format!("function f(a, b) {{\n  const c = 1;\n  {old}\n}}\n");
        let file = JavaScript
            .parse(SourceFile::new("a.ts", text).unwrap())
            .unwrap();
        let edit = match new.strip_prefix('+') {
            Some(inserted) => file.source().replace_lines(3..3, inserted),
            None if new.is_empty() => file.source().replace_lines(3..4, new),
            None => file.source().replace_lines(3..4, &format!("  {new}")),
        };
        Variant::new(
            &Patch::new(file.source(), edit.unwrap()).unwrap(),
            &file,
            &JavaScript,
        )
    }

    #[test]
    fn the_slot_is_the_smallest_that_keeps_the_meaning() {
        for (old, new, slot, code) in [
            (
                "let d = a + b * c;",
                "let d = a + b || c;",
                "a + b * c",
                "a + b || c",
            ),
            ("g(a, b);", "g(a, b.c);", "b", "b.c"),
            ("g(a);", "g(a, b);", "g(a);", "g(a, b);"),
            ("a.g();", "b.g();", "a.g();", "b.g();"),
            ("if (a) { g(); }", "if (!a) { g(); }", "a", "!a"),
            (
                "return { a: b };",
                "return { c: b };",
                "{ a: b }",
                "{ c: b }",
            ),
            ("g(a);", "", "g(a);", ""),
            ("let d = a;", "+if (!a) return;", "", "if (!a) return;"),
        ] {
            let found = variant(old, new).unwrap();
            assert_eq!(
                (&*found.file.slice(found.slot.span()), found.code.trim()),
                (slot, code)
            );
            assert!(!found.is_risky);
        }
    }

    #[test]
    fn some_changes_cannot_be_switched() {
        for (old, new) in [
            ("let d = a;", "let e = a;"),
            ("let d = a;", "let d = a, e = b;"),
            ("let { d: e } = a;", "let { d: g } = a;"),
            ("a = b;", "var a = b;"),
            ("if (a) { let d = a; }", "if (a) { let d, d = a; }"),
            ("g((d) => d);", "g((d, d) => d);"),
            ("g({ a: b });", "g({ a = b });"),
            ("a = b;", "c = b;"),
            ("g(a);", "super(a);"),
            ("for (; a; a--) g();", "for (a; a--) g();"),
        ] {
            assert!(variant(old, new).is_none(), "{new}");
        }
    }

    #[test]
    fn newer_syntax_and_types_are_risky() {
        for new in ["g(a?.b);", "g(a.b as any);", "g(await a.b);"] {
            assert!(variant("g(a.b);", new).unwrap().is_risky, "{new}");
        }
    }
}

//! Parses an edited method or field on its own, instead of its whole file.

use repairkit_core::{Edit, MAX_FILE_BYTES, Node, ParsedFile, Role, Span};

use crate::grammar::PARSER;

/// The edited file, if the edit stays within one member and leaves it a member of the same kind.
pub(crate) fn reparse(file: &ParsedFile, edit: &Edit) -> Option<ParsedFile> {
    // Recovery from an error can depend on text far away.
    let has_errors = file.root().subtree().any(|node| node.has(Role::ERROR));
    if has_errors || edit.resize(file.span()).len() as usize > MAX_FILE_BYTES {
        return None;
    }
    let inner = file.covering(edit.span);
    let member = std::iter::once(inner)
        .chain(inner.ancestors())
        .find(is_member)?;
    let text = edit.apply_at(&member.text(), member.span().start).ok()?;

    const BEFORE: &str = "class A{";
    let wrapped = format!("{BEFORE}{text}}}");
    let within = Span::new(BEFORE.len() as u32, wrapped.len() as u32 - 1);
    let (tokens, tree) = PARSER.fragment(&wrapped, within, member.kind())?;
    Some(ParsedFile::overlay(member, text, tokens, tree))
}

/// These kinds read the same in every body that can hold them.
fn is_member(node: &Node<'_>) -> bool {
    matches!(
        node.kind(),
        "method_declaration" | "constructor_declaration" | "field_declaration"
    ) && node.parent().is_some_and(|body| body.kind() != "program")
}

//! Parses an edited method or field on its own, instead of its whole file.

use repairkit_core::{Edit, MAX_FILE_BYTES, Node, ParsedFile, Role, SourceFile, Span};

use crate::grammar::PARSER;
use crate::strict::violations;

struct HasErrors(bool);

/// The edited file, if the edit stays within one member and leaves it a member of the same kind.
pub(crate) fn reparse(file: &ParsedFile, edit: &Edit) -> Option<ParsedFile> {
    // Recovery from an error can depend on text far away.
    let has_errors = file.memo(|file| HasErrors(has_errors(file.root()))).0;
    if has_errors || edit.resize(file.span()).len() as usize > MAX_FILE_BYTES {
        return None;
    }
    let (member, text) = edited(file, edit, is_member)?;

    const BEFORE: &str = "class A{";
    let wrapped = format!("{BEFORE}{text}}}");
    let within = Span::new(BEFORE.len() as u32, wrapped.len() as u32 - 1);
    let (tokens, tree) = PARSER.fragment(&wrapped, within, member.kind())?;
    Some(ParsedFile::overlay(member, text, tokens, tree))
}

/// Whether an edit within a member that parses leaves it so, whatever errors the rest of the file has.
pub(crate) fn check(file: &ParsedFile, edit: &Edit) -> Option<bool> {
    let (member, text) =
        edited(file, edit, can_stand_alone).filter(|&(member, _)| !has_errors(member))?;
    let class = member.enclosing(Role::CLASS).and_then(Node::name);
    let wrapped = format!("class {}{{{text}\n}}", class.unwrap_or("A"));
    let parsed = PARSER.parse_clean(SourceFile::new(file.path(), wrapped).ok()?);
    Some(parsed.is_some_and(|file| violations(file.root()) <= violations(member)))
}

/// The member that holds an edit, and its text once that is made.
fn edited<'a>(
    file: &'a ParsedFile,
    edit: &Edit,
    is_member: fn(&Node) -> bool,
) -> Option<(Node<'a>, String)> {
    let edit = edit.trimmed(file)?;
    let member = file.covering(edit.span).upwards().find(is_member)?;
    let text = edit.apply_at(&member.text(), member.span().start).ok()?;
    Some((member, text))
}

fn has_errors(node: Node<'_>) -> bool {
    node.subtree().any(|part| part.has(Role::ERROR))
}

/// These are valid in a class wherever they are valid, though they may be of another kind there.
fn can_stand_alone(node: &Node<'_>) -> bool {
    match node.kind() {
        "lambda_expression" | "enum_constant" | "annotation_type_element_declaration" => false,
        _ => node.has(Role::FUNCTION | Role::FIELD),
    }
}

/// These kinds read the same in every body that can hold them.
fn is_member(node: &Node<'_>) -> bool {
    matches!(
        node.kind(),
        "method_declaration" | "constructor_declaration" | "field_declaration"
    ) && node.parent().is_some_and(|body| body.kind() != "program")
}

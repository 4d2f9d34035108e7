//! Flattens tree-sitter's tree in one walk, without recursion.

use repairkit_core::{Role, Span, Token, TokenKind, Tree, TreeBuilder};
use tree_sitter::Node;

use crate::grammar::{Grammar, Tables};

/// The tokens and tree of `root`, which is taken to span `within`. Spans count from there.
pub(crate) fn flatten<G: Grammar>(
    grammar: &Tables,
    root: Node<'_>,
    text: &str,
    within: Span,
) -> (Vec<Token>, Tree) {
    let text = &text[within.range()];
    let span_of = |node: Node<'_>| {
        let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
        Span::new(start - within.start, end - within.start)
    };
    let mut tokens = Vec::new();
    let mut tree = TreeBuilder::with_capacity(root.descendant_count() * 2 / 3);
    let mut open = vec![grammar.kind(root.kind_id())];
    let whole = Span::new(0, within.len());
    tree.open(open[0].name, "", open[0].role, whole);

    let mut cursor = root.walk();
    let mut more = cursor.goto_first_child();
    while more {
        let node = cursor.node();
        let (kind, span) = (grammar.kind(node.kind_id()), span_of(node));
        let mut is_leaf = true;
        if span.is_empty() && node.is_missing() {
            tree.leaf(kind.name, "", Role::ERROR, span);
        } else if kind.is_node {
            let field = grammar.field(cursor.field_id());
            let mut role = G::role_in(kind, field, &open);
            is_leaf = kind.token == Some(TokenKind::String) || !cursor.goto_first_child();
            if is_leaf {
                if node.has_error() {
                    role = role | Role::ERROR;
                }
                tree.leaf(kind.name, field, role, span);
            } else {
                tree.open(kind.name, field, role, span);
                open.push(kind);
            }
        }
        if is_leaf {
            if let Some(kind) = kind.token.filter(|_| !span.is_empty()) {
                tokens.push(Token { kind, span });
            }
            while more && !cursor.goto_next_sibling() {
                cursor.goto_parent();
                tree.close();
                open.pop();
                more = !open.is_empty();
            }
        }
    }
    G::correct_tokens(&mut tokens, text);
    (tokens, tree.finish())
}

//! Where a site stands: its function, the nodes above it, and the words of its statement.

use repairkit_core::{Node, Role, Span, TokenKind, TokenRef};

use super::factors::{Factors, mark};
use super::operands::{write_outline, write_resemblance};
use super::term;
use super::view::View;

const LEVELS: usize = 3;
const WORDS_BEFORE: usize = 3;
const WORDS_AFTER: usize = 3;
/// Of a run of punctuation.
const MOST_SIGNS: usize = 3;

pub(super) fn write_place(view: &View<'_>, out: &mut Factors) {
    out.start("function");
    let function = view.anchor.enclosing(Role::FUNCTION);
    out.parts(function.and_then(Node::name).unwrap_or_default());

    out.start("place");
    let parent = view.anchor.parent();
    if parent.is_some_and(|parent| parent.has(Role::PARENTHESES)) {
        mark!(out, "parenthesized");
    }
    for (level, (parent, child)) in (1..=LEVELS).zip(view.above()) {
        mark!(out, "up{level}:{}.{}", parent.kind(), child.field());
        if let Some(symbol) = term::symbol(parent) {
            mark!(out, "up{level}:{symbol}:{}", child.field());
        }
    }

    let mut above = (view.above().take(LEVELS)).take_while(|(up, _)| !up.has(Role::STATEMENT));
    if let Some((parent, child)) = above.clone().next()
        && parent.has(Role::BINARY)
        && let Some(sibling) = parent.children().find(|side| side.id() != child.id())
    {
        out.start("sibling");
        write_outline(view, sibling.without_parentheses(), out);
    }
    if let Some((name, child)) = above.find_map(|(parent, child)| receiver(parent, child)) {
        out.start("for");
        mark!(out, "for:{}", child.field());
        out.name(&name.text());
        write_resemblance(view, &name.text(), out);
    }
}

pub(super) fn write_words_before(view: &View<'_>, out: &mut Factors) {
    let span = Span::new(statement(view).start, view.hole.start);
    let tokens = view.anchor.file().tokens(span).rev();
    for (number, word) in words(tokens, WORDS_BEFORE).iter().enumerate().rev() {
        write_word(view, format_args!("before:{number}"), word, out);
    }
}

pub(super) fn write_words_after(view: &View<'_>, out: &mut Factors) {
    let span = Span::new(view.hole.end, statement(view).end);
    let tokens = view.anchor.file().tokens(span);
    for (number, word) in words(tokens, WORDS_AFTER).iter().enumerate() {
        write_word(view, format_args!("after:{number}"), word, out);
    }
}

/// The name of what a value is assigned to, passed to or an index of.
fn receiver<'a>(parent: Node<'a>, child: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
    let receives = matches!(
        (parent.kind(), child.field()),
        (_, "arguments")
            | ("AssignmentExpression" | "AssignmentPattern", "right")
            | ("VariableDeclarator", "init")
            | ("Property" | "PropertyDefinition", "value")
            | ("MemberExpression", "property")
    );
    let name = term::name(parent.children().next().filter(|_| receives)?)?;
    Some((name, child))
}

fn statement(view: &View<'_>) -> Span {
    let statement = view.anchor.enclosing(Role::STATEMENT | Role::FIELD);
    statement.map_or(view.hole, Node::span)
}

/// A word, with the punctuation on its side towards the site. A statement can end in punctuation.
#[derive(Default)]
struct Word<'a> {
    signs: Vec<&'a str>,
    token: Option<TokenRef<'a>>,
}

fn words<'a>(tokens: impl Iterator<Item = TokenRef<'a>>, most: usize) -> Vec<Word<'a>> {
    let (mut words, mut word) = (Vec::new(), Word::default());
    for token in tokens.take(most * 2 * MOST_SIGNS) {
        if token.kind != TokenKind::Punctuation {
            word.token = Some(token);
            words.push(std::mem::take(&mut word));
            if words.len() == most {
                break;
            }
        } else if word.signs.len() < MOST_SIGNS {
            word.signs.push(token.text);
        }
    }
    words.extend((!word.signs.is_empty()).then_some(word));
    words
}

fn write_word(view: &View<'_>, topic: std::fmt::Arguments<'_>, word: &Word<'_>, out: &mut Factors) {
    out.start(topic);
    for (number, sign) in word.signs.iter().enumerate() {
        mark!(out, "sign{number}:{sign}");
    }
    let Some(TokenRef { kind, text, .. }) = word.token else {
        return;
    };
    match kind {
        TokenKind::Keyword => mark!(out, "keyword:{text}"),
        TokenKind::Identifier => {
            out.parts(text);
            write_resemblance(view, text, out);
        }
        TokenKind::Number | TokenKind::String => out.literal(text),
        _ => mark!(out, "text"),
    }
}

//! Another member: a sibling in a standard class, or one that the file uses.

use repairkit_core::{Edit, TokenKind};

use super::Draft;
use super::ingredients::{Ingredient, Place, distinct};
use super::types::fits;

/// How many of the file's members are tried in one place: the nearest, and the most alike in spelling.
const TRIED: usize = 15;

pub(super) fn drafts(place: &Place) -> Vec<Draft> {
    let (file, mut drafts) = (place.file, Vec::new());
    let used = place.donors.iter().filter_map(|&(distance, node)| {
        let (_, name) = super::types::member_of(node)?;
        let form = if crate::rules::is_call(node) {
            "call"
        } else {
            "value"
        };
        Some(Ingredient {
            text: name.into(),
            ..place.borrowed(distance, node, form)
        })
    });
    let used = distinct(
        used.take(if place.tokens.is_empty() {
            0
        } else {
            usize::MAX
        }),
        400,
    );
    for token in place
        .tokens
        .iter()
        .filter(|token| token.kind == TokenKind::Identifier)
    {
        let node = file.covering(token.span);
        let receiver = node
            .parent()
            .and_then(|parent| parent.child("object"))
            .filter(|object| object.id() != node.id());
        let family = receiver.map_or(String::new(), |receiver| place.family(receiver));
        for (class, groups) in place.library.siblings {
            let groups = groups.split(',').map(str::split_whitespace);
            let own = groups.filter(|group| group.clone().any(|name| name == token.text));
            let is_typed =
                *class == family || receiver.is_some_and(|receiver| receiver.text() == *class);
            let template = if is_typed { "typed-sibling" } else { "sibling" };
            let others = own
                .flatten()
                .filter(|_| fits(class, &family) || class.starts_with(char::is_uppercase));
            drafts.extend(others.map(|name| Draft::plain(template, Edit::new(token.span, name))));
        }
        let is_called = file
            .tokens_from(token.span.end)
            .next()
            .is_some_and(|next| next.text == "(");
        let fitting = used.iter().filter(|member| {
            (member.form == "call") == is_called && (is_called || receiver.is_some())
        });
        let mut fitting = Vec::from_iter(fitting);
        let mut farther = fitting.split_off(fitting.len().min(TRIED));
        farther.sort_by_cached_key(|member| {
            (-1e3 * strsim::sorensen_dice(&member.text, token.text)) as i32
        });
        for member in fitting.into_iter().chain(farther.into_iter().take(TRIED)) {
            drafts.push(Draft::new(
                "member",
                Edit::new(token.span, &*member.text),
                member,
            ));
        }
    }
    drafts
}

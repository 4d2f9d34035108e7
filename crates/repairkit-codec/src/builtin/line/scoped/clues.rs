//! What the ranker is told about each name that the source could show.

use repairkit_core::TokenKind;
use repairkit_core::semantic::{Kind, Name};
use rustc_hash::FxHashSet;

use super::view::View;
use crate::builtin::line::names::{Evidence, flag, is_constant, is_name};

pub(super) const CLUES: usize = 44;

pub(super) struct Candidate<'a> {
    pub text: &'a str,
    /// Its number in the index, unless only another file has it.
    pub word: Option<usize>,
    pub clues: [f32; CLUES],
}

/// The file's names and literals and the members of the line's names, without those that are `shown`.
pub(super) fn candidates<'a>(view: &'a View<'_>, shown: &FxHashSet<String>) -> Vec<Candidate<'a>> {
    let words = &view.index.words;
    let in_file = (words.iter().enumerate())
        .filter(|(_, word)| is_name(word.kind))
        .map(|(number, word)| (word.text, word.kind, Some(number)));
    let texts: FxHashSet<&str> = words.iter().map(|it| it.text).collect();
    let members = view.members.iter().map(|member| member.name.text.as_str());
    let elsewhere = members.filter(|text| !texts.contains(text));
    (in_file.chain(elsewhere.map(|text| (text, TokenKind::Identifier, None))))
        .filter(|(text, ..)| !shown.contains(*text))
        .map(|(text, kind, word)| Candidate {
            text,
            word,
            clues: clues(view, text, kind, word),
        })
        .collect()
}

fn clues(view: &View<'_>, text: &str, kind: TokenKind, word: Option<usize>) -> [f32; CLUES] {
    let (line, unseen) = (&view.names, Evidence::default());
    let seen = word.map_or(&unseen, |word| &view.evidence[word]);
    let (name, member) = (view.scope.visible(text), view.member(text));
    let is = |kind| name.is_some_and(|name| name.kind == kind);
    let is_inner = is(Kind::Local) || is(Kind::Parameter);
    let is_unused = (name.zip(word)).is_some_and(|(name, word)| match is_inner {
        true => view.is_unused(name, word),
        false => seen.count == 1,
    });
    let is_foreign = |name: &Name| matches!(name.kind, Kind::Local | Kind::Parameter);
    let type_name = name
        .or(member.map(|it| &it.name))
        .and_then(|name| name.type_name.as_ref());
    let is_used_member = word.is_some_and(|word| view.used_members.contains(&word));
    let is_of_receiver = member.is_some_and(|it| it.is_of_receiver);
    let (likeness, ends_alike) = line.likeness(text);
    let (is_string, is_number) = (kind == TokenKind::String, kind == TokenKind::Number);
    [
        (seen.count as f32).ln_1p() / 2.0,
        (seen.distance.unwrap_or(0) as f32).ln_1p() / 4.0,
        (seen.in_method as f32).ln_1p(),
        seen.similar_line,
        seen.similar_line.sqrt(),
        seen.beside,
        likeness,
        likeness * likeness,
        likeness * flag(is_of_receiver || is_used_member),
        likeness * flag(name.is_some()),
        likeness * flag(is_string),
        flag(ends_alike),
        flag(word.is_none()),
        flag(word.is_none() && is_of_receiver),
        flag(is_of_receiver),
        flag(is_of_receiver && !view.strangers.is_empty()),
        flag(member.is_some()),
        flag(is_used_member),
        flag(is(Kind::Local)),
        flag(is(Kind::Parameter)),
        flag(is(Kind::Global)),
        flag(is(Kind::Field)),
        flag(is(Kind::Function)),
        flag(is(Kind::Class)),
        flag(is(Kind::Import)),
        flag(is_unused),
        flag(is_unused && is_inner),
        flag(is_unused && is(Kind::Import)),
        flag(name.is_none() && view.scope.named(text).any(is_foreign)),
        flag(type_name.is_some_and(|written| view.types.contains(written))),
        flag(seen.same_before),
        flag(seen.same_after),
        flag(seen.same_between),
        flag(seen.is_called),
        flag(seen.stands_alone),
        flag(seen.stands_alone && line.is_header),
        flag(seen.is_imported && name.is_none()),
        flag(is_string),
        flag(is_string && line.has_string),
        flag(is_number),
        flag(is_number && line.has_number),
        flag(is_constant(text)),
        flag(is_constant(text) && line.has_constant),
        flag(text.starts_with(char::is_uppercase)),
    ]
}

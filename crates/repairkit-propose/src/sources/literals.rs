//! Other strings and numbers, and small changes to regular expressions.

use std::rc::Rc;

use repairkit_core::{Edit, Span, TokenKind, TokenRef};

use super::Draft;
use super::ingredients::{Ingredient, Place, distinct};
use crate::words::{is_string, words};

const LONGEST_STRING: usize = 80;
/// Each piece of a pattern, with what it is often mistaken for.
const PIECES: [(&str, &[&str]); 11] = [
    ("+", &["*", "+?", ""]),
    ("*", &["+", "*?", "?"]),
    ("?", &["", "*"]),
    ("^", &[""]),
    ("$", &[""]),
    (".", &["\\.", "[\\s\\S]"]),
    (" ", &["\\s", "\\s+", "\\s*"]),
    ("\\n", &["\\r?\\n"]),
    ("\\s", &["\\s+", "\\s*"]),
    ("\\d", &["\\d+", "\\w"]),
    ("a-z", &["a-zA-Z", "a-z0-9"]),
];
/// The methods of Java that take a pattern as a string.
const TAKE_PATTERNS: [&str; 5] = ["split", "matches", "replaceAll", "replaceFirst", "compile"];

pub(super) fn drafts(place: &Place) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for (index, &token) in place.tokens.iter().enumerate() {
        let callee = index.checked_sub(2).map(|index| place.tokens[index].text);
        let mut add = |template, found: Vec<Rc<Ingredient>>| {
            drafts.extend(
                found
                    .iter()
                    .map(|found| Draft::new(template, Edit::new(token.span, &*found.text), found)),
            );
        };
        match token.kind {
            TokenKind::Number => add("number", numbers(place, token)),
            TokenKind::String => add("string", strings_in_reach(place)),
            _ => {}
        }
        if matches!(token.kind, TokenKind::String | TokenKind::Text) {
            drafts.extend(as_expected(place, token).map(|edit| Draft::plain("as-expected", edit)));
        }
        if token.kind == TokenKind::Regex
            || token.kind == TokenKind::String
                && place.is_typed
                && callee.is_some_and(|name| TAKE_PATTERNS.contains(&name))
        {
            drafts.extend(patterns(place, token));
        }
    }
    drafts
}

/// The words of the failing test, and of what it expected.
fn words_of_failure<'a>(place: &Place<'a>) -> impl Iterator<Item = &'a str> {
    let texts = [&place.evidence.expected, &place.evidence.test];
    texts.into_iter().flatten().flat_map(|text| words(text))
}

fn of_failure(text: String) -> Ingredient {
    Ingredient {
        text,
        origin: "failure",
        uses: 1,
        ..Ingredient::default()
    }
}

/// Those of the failing test, and then the nearest of the file.
pub(super) fn strings_in_reach(place: &Place) -> Vec<Rc<Ingredient>> {
    let is_short = |text: &&str| is_string(text) && text.len() <= LONGEST_STRING;
    let tested = words_of_failure(place)
        .filter(is_short)
        .map(|text| match text.contains('"') {
            false if !place.is_typed && !text.contains('\\') => {
                of_failure(place.quoted_alike(text))
            }
            _ => of_failure(text.into()),
        });
    let own = place.donors.iter().filter(|(distance, node)| {
        *distance > 0 && node.tokens().len() == 1 && is_short(&&*node.text())
    });
    let own = own.map(|&(distance, node)| place.borrowed(distance, node, "as-is"));
    [distinct(tested, 12), distinct(own, 25)].concat()
}

/// Besides those of the test and the file, the number that is off by as much as the result, or by the same factor.
fn numbers(place: &Place, token: TokenRef) -> Vec<Rc<Ingredient>> {
    let is_number = |text: &&str| text.starts_with(|first: char| first.is_ascii_digit());
    let read = |text: Option<&str>| text?.trim().parse::<f64>().ok();
    let (expected, actual) = (
        place.evidence.expected.as_deref(),
        place.evidence.actual.as_deref(),
    );
    let moved = match [Some(token.text), expected, actual].map(read) {
        [Some(own), Some(expected), Some(actual)] => {
            vec![
                own + (expected - actual),
                own - (expected - actual),
                own * expected / actual,
                own * actual / expected,
            ]
        }
        _ => Vec::new(),
    };
    let moved = moved.into_iter().map(|number| (number * 1e6).round() / 1e6);
    // A number of many digits is a coincidence.
    let moved = moved
        .filter(|number| number.is_finite() && *number >= 0.0)
        .map(|number| number.to_string());
    let moved = moved.filter(|text| text.trim_matches(['0', '.']).len() <= token.text.len() + 1);
    let tested = moved.chain(words_of_failure(place).filter(is_number).map(String::from));
    let own = place
        .donors
        .iter()
        .filter(|(_, node)| node.is_leaf() && is_number(&&*node.text()));
    let own = own.map(|&(distance, node)| place.borrowed(distance, node, "as-is"));
    let scaled = read(Some(token.text)).into_iter().flat_map(|own| {
        [
            own * 10.0,
            own / 10.0,
            own * 2.0,
            own / 2.0,
            own + 2.0,
            own - 2.0,
        ]
    });
    let scaled = scaled
        .filter(|number| number.fract() == 0.0 && *number > 0.0)
        .map(|number| number.to_string());
    let widened = [".0", "L"]
        .into_iter()
        .filter(|_| place.is_typed && token.text.parse::<u64>().is_ok());
    let near = (scaled.map(|text| ("scaled", text)))
        .chain(widened.map(|form| (form, [token.text, form].concat())));
    let near = near.map(|(form, text)| Ingredient {
        text,
        origin: "library",
        form,
        ..Ingredient::default()
    });
    [
        distinct(tested.map(of_failure), 10),
        distinct(own, 12),
        distinct(near, 8),
    ]
    .concat()
}

/// Changes a string as the actual value would have to change, if it holds the part that differs or its neighbours.
fn as_expected(place: &Place, token: TokenRef) -> Option<Edit> {
    let [expected, actual] = [&place.evidence.expected, &place.evidence.actual].map(|value| {
        // JUnit puts brackets round the part that differs, and others quote the whole.
        let text = value.as_deref()?;
        Some(if is_string(text) {
            &text[1..text.floor_char_boundary(text.len() - 1)]
        } else {
            text
        })
    });
    let (expected, actual) = (expected?, actual?);
    let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    };
    let head = same(&mut actual.chars().zip(expected.chars()));
    let tail = same(
        &mut actual[head..]
            .chars()
            .rev()
            .zip(expected[head..].chars().rev()),
    );
    let (end, mut new) = (actual.len() - tail, &expected[head..expected.len() - tail]);
    let mut old = &actual[head..end];
    if old.starts_with('[') && new.starts_with('[') {
        (old, new) = (&old[1..], &new[1..]);
    }
    let quote = usize::from(token.kind == TokenKind::String);
    let text = token.text.get(quote..token.text.len() - quote)?;
    let shared = |at: usize| {
        let before = same(
            &mut text[..at]
                .chars()
                .rev()
                .zip(actual[..head].trim_end_matches('[').chars().rev()),
        );
        let after = same(
            &mut text[at + old.len()..]
                .chars()
                .zip(actual[end..].trim_start_matches(']').chars()),
        );
        // All of the string must have been printed, or a good part of it.
        let printed = before + old.len() + after;
        (printed == text.len() || printed >= 6).then_some((printed, at))
    };
    let (_, at) = text
        .match_indices(old)
        .filter_map(|found| shared(found.0))
        .max()?;
    let start = token.span.start + (quote + at) as u32;
    let escaped = new.replace('\\', "\\\\").replace('\n', "\\n");
    let escaped = escaped.replace(&token.text[..1], &format!("\\{}", &token.text[..1]));
    (new.len() <= LONGEST_STRING && old != new).then(|| {
        Edit::new(
            Span::new(start, start + old.len() as u32),
            if quote == 1 { &*escaped } else { new },
        )
    })
}

fn patterns(place: &Place, token: TokenRef) -> Vec<Draft> {
    let is_literal = token.kind == TokenKind::Regex;
    let end = token.text.rfind(&token.text[..1]).unwrap_or_default();
    let Some(body) = token.text.get(1..end) else {
        return Vec::new();
    };
    let written = |piece: &str| {
        if is_literal {
            piece.into()
        } else {
            piece.replace('\\', "\\\\")
        }
    };
    let mut drafts = Vec::new();
    let mut add = |template, at: usize, length: usize, new: &str| {
        let start = token.span.start + at as u32;
        drafts.push(Draft::plain(
            template,
            Edit::new(Span::new(start, start + length as u32), written(new)),
        ));
    };
    for flag in ["g", "i", "m", "s", "u"].into_iter().filter(|_| is_literal) {
        match token.text[end..].find(flag) {
            Some(at) => add("flag", end + at, 1, ""),
            None => add("flag", token.text.len(), 0, flag),
        }
    }
    add("anchor", 1, 0, if body.starts_with('^') { "" } else { "^" });
    add("anchor", end, 0, if body.ends_with('$') { "" } else { "$" });
    for (piece, others) in PIECES {
        let piece = written(piece);
        let unescaped = body
            .match_indices(&piece)
            .filter(|found| !body[..found.0].ends_with('\\'));
        for (at, _) in unescaped.take(4) {
            others
                .iter()
                .for_each(|other| add("piece", at + 1, piece.len(), other));
        }
    }
    let mut signs = Vec::from_iter(
        words_of_failure(place)
            .filter(|word| is_string(word))
            .flat_map(|word| word[1..].chars().rev().skip(1)),
    );
    signs.extend(['-', '_', '.']);
    signs.retain(|sign| sign.is_ascii_punctuation() && !"[]\\/\"^".contains(*sign));
    signs.sort_unstable();
    signs.dedup();
    for (at, _) in body
        .match_indices([']', ')'])
        .filter(|found| !body[..found.0].ends_with('\\'))
        .take(4)
    {
        for sign in signs.iter().filter(|_| body[at..].starts_with(']')) {
            add("class", at + 1, 0, sign.encode_utf8(&mut [0; 4]));
        }
        for quantifier in ["+", "?"]
            .iter()
            .filter(|_| !body[at + 1..].starts_with(['+', '*', '?', '{']))
        {
            add("piece", at + 2, 0, quantifier);
        }
    }
    drafts
}

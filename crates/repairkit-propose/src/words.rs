//! A rough lexer for pieces of code in the family of C, which is far faster than parsing a candidate.

use std::iter::from_fn;

/// The longest first.
const OPERATORS: [&str; 24] = [
    "===", "!==", ">>>", "...", "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "=>", "->", "::",
    "++", "--", "+=", "-=", "*=", "/=", "|=", "&=", "<<",
];
/// Binary operators, from those that bind least.
const LEVELS: [&[&str]; 8] = [
    &["?", "=", "=>", "->", "+=", "-="],
    &["||", "??"],
    &["&&"],
    &["|", "^", "&"],
    &["==", "!=", "===", "!=="],
    &["<", "<=", ">", ">=", "instanceof", "in", "as"],
    &["+", "-", "<<", ">>>"],
    &["*", "/", "%"],
];
const OPPOSITES: [[&str; 2]; 4] = [["==", "!="], ["===", "!=="], ["<", ">="], [">", "<="]];
/// The [`tightness`] of `!a` and of a cast.
pub(crate) const PREFIX: usize = LEVELS.len();
/// That of a name, a member or a call.
pub(crate) const PRIMARY: usize = PREFIX + 1;

/// The names, literals and operators of some code, without its comments.
pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    from_fn(move || {
        loop {
            rest = rest.trim_start();
            let end = match rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => break,
            };
            rest = rest[2..].split_once(end).map_or("", |halves| halves.1);
        }
        let first = rest.chars().next()?;
        let length = match first {
            '"' | '\'' => quoted_length(rest, first),
            _ if is_in_name(first) => rest.find(|next| !is_in_name(next)).or(Some(rest.len())),
            _ => (OPERATORS
                .iter()
                .find(|operator| rest.starts_with(**operator)))
            .map(|it| it.len()),
        };
        let word;
        (word, rest) = rest.split_at(length.unwrap_or(first.len_utf8()));
        Some(word)
    })
}

fn quoted_length(code: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let mut inside = code
        .char_indices()
        .skip(1)
        .take_while(|(_, next)| *next != '\n');
    let closing = inside.find(|&(_, next)| {
        let was_escaped = std::mem::replace(&mut is_escaped, next == '\\');
        is_escaped &= !was_escaped;
        next == quote && !was_escaped
    });
    Some(closing?.0 + 1)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub(crate) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| is_in_name(first) && !first.is_ascii_digit())
}

pub(crate) fn is_string(word: &str) -> bool {
    word.len() > 1 && word.starts_with(['"', '\''])
}

/// The parts of a name or a string, in lower case: `max` and `length` for `maxLength`.
pub(crate) fn parts(word: &str) -> Vec<String> {
    let (mut all, mut previous) = (Vec::<String>::new(), ' ');
    for character in word.chars() {
        if character.is_alphabetic() {
            if !previous.is_alphabetic() || character.is_uppercase() && previous.is_lowercase() {
                all.push(String::new());
            }
            all.last_mut()
                .into_iter()
                .for_each(|part| part.extend(character.to_lowercase()));
        }
        previous = character;
    }
    all
}

/// The binary operators of an expression that lie in no brackets, each with its level.
fn outer_operators(expression: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut depth, mut follows_operand) = (0, false);
    words(expression).filter_map(move |word| {
        depth +=
            i32::from(matches!(word, "(" | "[" | "{")) - i32::from(matches!(word, ")" | "]" | "}"));
        let level = LEVELS.iter().position(|level| level.contains(&word));
        let is_binary = std::mem::replace(&mut follows_operand, level.is_none()) && depth == 0;
        Some((level.filter(|_| is_binary)?, word))
    })
}

/// How tightly a binary operator binds.
pub(crate) fn level(operator: &str) -> usize {
    (LEVELS.iter().position(|level| level.contains(&operator))).unwrap_or(PREFIX - 2)
}

/// How tightly an expression holds together.
pub(crate) fn tightness(expression: &str) -> usize {
    let is_cast = expression.starts_with('(') && expression.contains(") ");
    let has_prefix = ["!", "-", "+", "~", "typeof ", "await ", "{"]
        .iter()
        .any(|prefix| expression.starts_with(prefix));
    let loosest = outer_operators(expression).map(|operator| operator.0).min();
    loosest.unwrap_or(if has_prefix || is_cast {
        PREFIX
    } else {
        PRIMARY
    })
}

/// An expression, in parentheses unless it is at least this tight.
pub(crate) fn at_least(needed: usize, expression: &str) -> String {
    match needed == 0 || tightness(expression) >= needed {
        true => expression.into(),
        false => format!("({expression})"),
    }
}

/// The opposite of a condition, as a person would write it.
pub(crate) fn negated(condition: &str) -> String {
    let outer = Vec::from_iter(outer_operators(condition));
    let loosest = outer.iter().min_by_key(|operator| operator.0);
    let flipped = loosest.and_then(|&(level, operator)| {
        let pair = OPPOSITES.iter().find(|pair| pair.contains(&operator))?;
        let is_alone = outer.iter().filter(|other| other.0 == level).count() == 1;
        let start = operator.as_ptr().addr() - condition.as_ptr().addr();
        let (before, after) = (&condition[..start], &condition[start + operator.len()..]);
        is_alone.then(|| [before, pair[usize::from(pair[0] == operator)], after].concat())
    });
    match condition.strip_prefix('!') {
        Some(inner) if outer.is_empty() => inner.into(),
        _ => flipped.unwrap_or_else(|| format!("!{}", at_least(PREFIX, condition))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_whole_and_comments_are_gone() {
        let code = r#"a?.b !== 'it\'s' /* c */ + "\\" // d"#;
        let expected = ["a", "?.", "b", "!==", r"'it\'s'", "+", r#""\\""#];
        assert_eq!(Vec::from_iter(words(code)), expected);
        assert_eq!(Vec::from_iter(words("é'")), ["é", "'"]);
    }

    #[test]
    fn a_negation_keeps_the_meaning() {
        for (condition, expected) in [
            ("a.b(c < d)", "!a.b(c < d)"),
            ("!a", "a"),
            ("!a && b", "!(!a && b)"),
            ("a + 1 < -b", "a + 1 >= -b"),
            ("a === b || c", "!(a === b || c)"),
            ("a < b == c", "a < b != c"),
            ("a instanceof B", "!(a instanceof B)"),
        ] {
            assert_eq!(negated(condition), expected);
        }
    }
}

//! How tokens are spelled.
//!
//! A token is any string, even an empty one or one with spaces. Source text that spells a marker
//! gets a backslash in front, and so does text that starts with a backslash. So the string literal
//! `"<unk>"` is the token `\<unk>`, and is never taken for the marker `<unk>`.
//!
//! ```
//! use repairkit_codec::token;
//!
//! let tokens = [token::escape("<unk>"), "+".into(), token::escape("a b")];
//! assert_eq!(tokens[0], r"\<unk>");
//! assert_eq!(token::readable(&tokens), "<unk> + a b");
//!
//! let line = token::to_line(&tokens);
//! assert_eq!(line, r"\\<unk> + a\sb");
//! assert_eq!(token::from_line(&line), tokens);
//! ```

use std::fmt::Write;

use repairkit_core::Operator;

/// The token for source text: the text itself, unless it has the form `<…>` or starts with a backslash.
pub fn escape(text: &str) -> String {
    let is_bracketed = text.len() > 2 && text.starts_with('<') && text.ends_with('>');
    if is_bracketed || text.starts_with('\\') {
        ["\\", text].concat()
    } else {
        text.to_owned()
    }
}

/// The source text that a token stands for.
pub fn unescape(token: &str) -> &str {
    token.strip_prefix('\\').unwrap_or(token)
}

/// Tokens joined by spaces without their escapes, as papers print them. This cannot be undone.
pub fn readable(tokens: &[impl AsRef<str>]) -> String {
    tokens
        .iter()
        .map(|token| unescape(token.as_ref()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Tokens as one line of parallel text, in which spaces only separate tokens.
///
/// A backslash is written `\\`, a space `\s`, an empty token `\e`, and any other white space or
/// control character, or a byte-order mark, as `\u{…}`.
pub fn to_line(tokens: &[impl AsRef<str>]) -> String {
    let mut line = String::new();
    for token in tokens.iter().map(AsRef::as_ref) {
        if token.is_empty() {
            line.push_str(r"\e");
        }
        for character in token.chars() {
            match character {
                '\\' => line.push_str(r"\\"),
                ' ' => line.push_str(r"\s"),
                c if c.is_whitespace() || c.is_control() || c == '\u{feff}' => {
                    let _ = write!(line, "{}", c.escape_unicode());
                }
                c => line.push(c),
            }
        }
        line.push(' ');
    }
    line.pop();
    line
}

/// Undoes [`to_line`]. A backslash that starts no escape stands for itself.
pub fn from_line(line: &str) -> Vec<String> {
    line.split_whitespace().map(read_escapes).collect()
}

/// As [`escape`], for a name that stands among the markers of the built-in formats.
pub(crate) fn escape_word(word: &str) -> String {
    let is_placeholder = || {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        stem.len() < word.len() && matches!(stem, "Var_" | "Method_" | "String_" | "Number_")
    };
    let is_marker = matches!(
        word,
        "ID" | "LIT" | "String" | "Number" | "new" | "(" | ")" | "," | "."
    ) || Operator::from_symbol(word).is_some()
        || is_placeholder();
    if is_marker {
        ["\\", word].concat()
    } else {
        escape(word)
    }
}

fn read_escapes(mut rest: &str) -> String {
    let mut token = String::with_capacity(rest.len());
    while let Some((before, escape)) = rest.split_once('\\') {
        token.push_str(before);
        let (character, after) = read_escape(escape).unwrap_or((Some('\\'), escape));
        token.extend(character);
        rest = after;
    }
    token + rest
}

/// What follows a backslash stands for, and the text after it.
fn read_escape(text: &str) -> Option<(Option<char>, &str)> {
    match text.split_at_checked(1)? {
        ("\\", after) => Some((Some('\\'), after)),
        ("s", after) => Some((Some(' '), after)),
        ("e", after) => Some((None, after)),
        ("u", after) => {
            let after = after.strip_prefix('{')?;
            let digits = after.bytes().take(7).position(|byte| byte == b'}')?;
            let code = u32::from_str_radix(&after[..digits], 16).ok()?;
            Some((Some(char::from_u32(code)?), &after[digits + 1..]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_spells_a_marker_is_escaped() {
        for word in [
            "<unk>",
            "</s>",
            "<START_BUG>",
            "<CAMEL>",
            "ID",
            "Var_1",
            "String",
            "in",
            ",",
            r"\ID",
        ] {
            assert_eq!(escape_word(word), format!("\\{word}"));
        }
        for word in ["id", "Var_", "Var_x", "<>", "<b", ""] {
            assert_eq!(escape_word(word), word);
        }
        assert_eq!(escape("String"), "String");
    }

    #[test]
    fn a_stray_backslash_is_kept() {
        assert_eq!(
            from_line(" \\n  a\\ \\u{zz}\r\n"),
            [r"\n", r"a\", r"\u{zz}"]
        );
    }

    proptest! {
        #[test]
        fn a_line_gives_its_tokens_back(tokens in prop::collection::vec(r"[\\ seu{}0a\n\t\u{a0}\u{feff}é]{0,6}", 0..5)) {
            let line = to_line(&tokens);
            prop_assert_eq!(line.split_whitespace().count(), tokens.len());
            prop_assert_eq!(from_line(&line), tokens);
        }
    }
}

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
//! ```

use repairkit_core::Operator;

/// Starts each piece of a split token but its first, as in WordPiece: `row ##Count`.
pub const CONTINUATION: &str = "##";

/// The token for source text: the text itself, unless it has the form `<…>` or starts with a backslash.
pub fn escape(text: &str) -> String {
    if is_bracketed(text) || text.starts_with('\\') {
        ["\\", text].concat()
    } else {
        text.to_owned()
    }
}

/// Whether it has the form of a marker.
pub(crate) fn is_bracketed(text: &str) -> bool {
    text.len() > 2 && text.starts_with('<') && text.ends_with('>')
}

/// The source text that a token stands for.
pub fn unescape(token: &str) -> &str {
    token.strip_prefix('\\').unwrap_or(token)
}

/// Tokens joined by spaces without their escapes, as papers print them. This cannot be undone.
pub fn readable(tokens: &[impl AsRef<str>]) -> String {
    Vec::from_iter(tokens.iter().map(|token| unescape(token.as_ref()))).join(" ")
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

/// The tokens for the pieces of one text. `spell` escapes the first.
pub(crate) fn of_pieces(pieces: &[String], spell: fn(&str) -> String) -> Vec<String> {
    let token = |(place, piece): (usize, &String)| match place {
        0 if piece.starts_with(CONTINUATION) => ["\\", piece].concat(),
        0 => spell(piece),
        _ => [CONTINUATION, piece].concat(),
    };
    pieces.iter().enumerate().map(token).collect()
}

#[cfg(test)]
mod tests {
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
}

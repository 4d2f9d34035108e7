//! The spacing of JSX, whose `<`, `>` and `/` are not operators.

use std::path::Path;

const EXTENSIONS: [&str; 5] = ["js", "jsx", "mjs", "cjs", "tsx"];

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    /// Braces in a tag or among children.
    Code,
    /// Any other braces.
    Braces,
    Tag,
    Children,
}

/// For each token of a line, the gap that JSX wants before it, if it wants one.
pub(super) fn gaps(path: &Path, tokens: &[&str]) -> Vec<Option<&'static str>> {
    let extension = path.extension().unwrap_or_default();
    if !EXTENSIONS.iter().any(|known| extension == *known) {
        return Vec::new();
    }
    let (mut open, mut is_closing) = (Vec::new(), false);
    let (mut previous_opens_code, mut previous_opens_children) = (false, false);
    let gap = |(at, &token): (usize, &&str)| {
        let previous = at.checked_sub(1).map_or("", |at| tokens[at]);
        let inside = open.last().copied();
        let is_first_child = std::mem::take(&mut previous_opens_children);
        let gap = match (inside, previous, token) {
            (_, _, "</") | (Some(Inside::Code), _, "}") => Some(""),
            // Text comes without the spaces around it, so a word is guessed to have them.
            (Some(Inside::Children), ..) => {
                let is_apart = previous
                    .ends_with(|c: char| c.is_alphanumeric() || ":,".contains(c))
                    || token.starts_with(char::is_alphanumeric);
                Some(if is_apart && !is_first_child { " " } else { "" })
            }
            (Some(Inside::Tag), "<" | "</" | "/" | "=" | "." | ":", _) => Some(""),
            (Some(Inside::Tag), _, ">" | "=" | "." | ":") => Some(""),
            (Some(Inside::Tag), ..) => Some(" "),
            _ => previous_opens_code.then_some(""),
        };
        let is_markup = matches!(inside, Some(Inside::Tag | Inside::Children));
        let starts_value = matches!(
            previous,
            "" | "(" | "[" | "{" | "," | "=" | "=>" | "?" | ":" | "&&" | "||" | "??" | "return"
        );
        previous_opens_code = is_markup && token == "{";
        match token {
            "{" if is_markup => open.push(Inside::Code),
            _ if token == "{" || !is_markup && token.ends_with("${") => open.push(Inside::Braces),
            "}" => _ = open.pop(),
            "<" | "</" if is_markup || starts_value || token == "</" => {
                is_closing = token == "</";
                open.push(Inside::Tag);
            }
            ">" if inside == Some(Inside::Tag) => {
                open.pop();
                if std::mem::take(&mut is_closing) {
                    open.pop_if(|inside| *inside == Inside::Children);
                } else if previous != "/" {
                    open.push(Inside::Children);
                    previous_opens_children = true;
                }
            }
            _ => {}
        }
        gap
    };
    tokens.iter().enumerate().map(gap).collect()
}

//! Names and literals as they are spelt.

pub(super) fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

/// A name cut at changes of case, around digits and at anything else: `parse`, `HTML`, `Tag`, `2`.
pub(super) fn parts(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut characters = name.char_indices().peekable();
        let (_, mut before) = characters.next()?;
        let mut end = name.len();
        while let Some((offset, current)) = characters.next() {
            let lower_follows = characters.peek().is_some_and(|next| next.1.is_lowercase());
            if !current.is_alphanumeric()
                || before.is_numeric() != current.is_numeric()
                || current.is_uppercase() && (before.is_lowercase() || lower_follows)
            {
                end = offset;
                break;
            }
            before = current;
        }
        let (part, rest) = name.split_at(end);
        name = rest;
        Some(part)
    })
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn names_are_cut_at_case_digits_and_punctuation() {
        assert!(parts("parseHTMLTag2").eq(["parse", "HTML", "Tag", "2"]));
        assert!(parts("_MAX_SIZE$").eq(["MAX", "SIZE"]));
        assert!(parts("größeÄnderung").eq(["größe", "Änderung"]));
        assert_eq!(parts("<=").count(), 0);
    }
}

//! A name or a short string as its parts in lower case, each after a marker that says how it is written.
//!
//! `getMaxRows` is `get <+Aa> max <+Aa> rows`, and `'NO_ROWS'` is `<'AA> no <+_AA> rows`. A marker
//! holds `+` if it goes on with a word, then what stands before the part, then the part's case.

use crate::Error;

const CASES: [&str; 3] = ["aa", "Aa", "AA"];
const QUOTES: [char; 2] = ['\'', '"'];
/// A longer word is too unlikely to be guessed, and stays one token.
const MAX_PARTS: usize = 4;

/// Each run of letters or of digits in a word, split at its humps, with what stands before it.
pub(super) fn parts(word: &str) -> Vec<(&str, &str)> {
    let bytes = word.as_bytes();
    let goes_on = |at: usize| {
        let (before, here) = (bytes[at - 1], bytes[at]);
        let lower_follows = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        let is_hump = here.is_ascii_uppercase() && (before.is_ascii_lowercase() || lower_follows);
        here.is_ascii_alphanumeric() && before.is_ascii_digit() == here.is_ascii_digit() && !is_hump
    };
    let (mut parts, mut done) = (Vec::new(), 0);
    while let Some(start) = (done..bytes.len()).find(|&at| bytes[at].is_ascii_alphanumeric()) {
        let end = (start + 1..bytes.len()).find(|&at| !goes_on(at));
        let end = end.unwrap_or(bytes.len());
        parts.push((&word[done..start], &word[start..end]));
        done = end;
    }
    parts
}

/// The tokens that spell a word, unless it is its own spelling or has none.
pub(super) fn spell(word: &str) -> Option<Vec<String>> {
    let opens = |c: char| c.is_ascii_alphabetic() || "_$#".contains(c) || QUOTES.contains(&c);
    let parts = parts(Some(word).filter(|word| word.starts_with(opens))?);
    if parts.len() > MAX_PARTS {
        return None;
    }
    let mut tokens = Vec::new();
    for (index, (before, part)) in parts.into_iter().enumerate() {
        let lower = part.to_ascii_lowercase();
        let case = CASES.into_iter().find(|case| cased(&lower, case) == part)?;
        let joins = if index > 0 { "+" } else { "" };
        if before.len() > 2 {
            return None;
        } else if (joins, before, case) != ("", "", "aa") {
            tokens.push(format!("<{joins}{before}{case}>"));
        }
        tokens.push(lower);
    }
    (tokens.len() > 1 && join(&tokens).is_ok_and(|words| words == [word])).then_some(tokens)
}

/// The tokens with each spelled word put together.
pub(super) fn join(tokens: &[String]) -> Result<Vec<String>, Error> {
    let is_part =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    // Each word, and the quote that is yet to close it if it can go on.
    let mut words = Vec::<(String, Option<&str>)>::new();
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        let Some((joins, before, case)) = marker(token) else {
            words.push((token.clone(), is_part(token).then_some("")));
            continue;
        };
        let stray =
            || Error::Undecodable(format!("{token} does not stand between parts of a name"));
        let part = tokens
            .next()
            .filter(|part| is_part(part))
            .ok_or_else(stray)?;
        let text = [before, &cased(part, case)].concat();
        if joins {
            let open = words.last_mut().filter(|(_, closing)| closing.is_some());
            open.ok_or_else(stray)?.0.push_str(&text);
        } else {
            let quote = if before.starts_with(QUOTES) { 1 } else { 0 };
            words.push((text, Some(&before[..quote])));
        }
    }
    let closed = |(word, closing): (String, Option<&str>)| word + closing.unwrap_or_default();
    Ok(words.into_iter().map(closed).collect())
}

/// Whether a marker goes on with a word, what it puts before its part, and the part's case.
fn marker(token: &str) -> Option<(bool, &str, &'static str)> {
    let inner = token.strip_prefix('<')?.strip_suffix('>')?;
    let case = CASES.into_iter().find(|case| inner.ends_with(case))?;
    let head = &inner[..inner.len() - case.len()];
    let before = head.strip_prefix('+').unwrap_or(head);
    let is_plain = |byte: u8| byte == b' ' || byte.is_ascii_punctuation() && byte != b'\\';
    (before.bytes().all(is_plain)).then_some((before.len() < head.len(), before, case))
}

fn cased(part: &str, case: &str) -> String {
    match case {
        "AA" => part.to_ascii_uppercase(),
        "Aa" => part[..1].to_ascii_uppercase() + &part[1..],
        _ => part.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_short_strings_are_spelled_from_lower_case_parts() {
        for (word, spelling) in [
            ("getMaxRows", "get|<+Aa>|max|<+Aa>|rows"),
            ("parseHTMLTag2", "parse|<+AA>|html|<+Aa>|tag|<+aa>|2"),
            ("MAX_ROWS", "<AA>|max|<+_AA>|rows"),
            ("_size", "<_aa>|size"),
            ("'no rows'", "<'aa>|no|<+ aa>|rows"),
            ("\"a+b\"", "<\"aa>|a|<++aa>|b"),
        ] {
            assert_eq!(spell(word).unwrap().join("|"), spelling);
        }
        for whole in [
            "size",
            "0x1F",
            "''",
            "'done!'",
            "größe",
            "aBbCcDdEe",
            "<NL>",
            "@3",
            r"'a\nb'",
        ] {
            assert_eq!(spell(whole), None, "{whole}");
        }
    }

    #[test]
    fn a_marker_needs_a_part_on_each_side() {
        for tokens in [
            "get <+Aa>",
            "<+Aa> max",
            "@1 <+Aa> max",
            "get <+Aa> (",
            "get <+Aa> <unk>",
        ] {
            let tokens: Vec<_> = tokens.split(' ').map(String::from).collect();
            assert!(join(&tokens).is_err(), "{tokens:?}");
        }
    }
}

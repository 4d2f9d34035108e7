//! Whether text is the code of a line or a hunk, told without a parser.

use std::ops::Range;

use repairkit_core::{ParsedFile, Shape, Site, TokenRef};

use super::offside::Levels;
use super::rows::{code_rows, rows};
use super::spacing::{fuse, is_infix};

/// Whether `text`, in the place of `buggy`, is the code of `fixed` token for token, whatever its
/// spacing and comments.
pub(crate) fn reads_as(text: &str, buggy: &Site, fixed: &Site) -> bool {
    let reads = || match buggy.shape() {
        Shape::Hunk(lines) => reads_as_hunk(text, buggy.file()?, lines.clone(), fixed),
        _ => Some(gaps(text, fixed.tokens()?, skip_in_line).is_some()),
    };
    reads() == Some(true)
}

fn reads_as_hunk(text: &str, file: &ParsedFile, lines: Range<u32>, fixed: &Site) -> Option<bool> {
    let (fixed_file, fixed_lines) = (fixed.file()?, fixed.lines()?);
    let levels = Levels::before(file, lines.start);
    let mut levels = levels.zip(Levels::before(fixed_file, fixed_lines.start));
    let own = rows(file, lines.clone()).filter(|row| !file.starts_in_comment(row.number));
    let own = own.map(|row| row.trail.trim());
    let comments = Comments {
        opener: if levels.is_some() { "#" } else { "//" },
        own: own.filter(|comment| !comment.is_empty()).collect(),
    };
    let text = match file.starts_in_comment(lines.start) {
        true => after_comment(text),
        false => text,
    };
    let wanted: Vec<_> = code_rows(fixed_file, fixed_lines).collect();
    let tokens = wanted.iter().flat_map(|row| row.tokens.iter().copied());
    let mut gaps = gaps(text, tokens, |text, token| comments.skip(text, token))?.into_iter();

    let mut previous = None;
    for row in &wanted {
        for (index, (token, gap)) in row.tokens.iter().zip(&mut gaps).enumerate() {
            let breaks_differ = gap.contains('\n') != (index == 0);
            let matters = |left| levels.is_some() || !is_break_idle(left, token.text);
            if breaks_differ && previous.is_some_and(matters) {
                return Some(false);
            }
            if let Some((found, wanted)) = levels.as_mut().filter(|_| index == 0)
                && found.enter(gap.rsplit('\n').next()?) != wanted.enter(row.indent)
            {
                return Some(false);
            }
            previous = Some(token.text);
        }
    }
    Some(true)
}

/// Whether a line break between two tokens can neither end a statement nor be needed to.
fn is_break_idle(left: &str, right: &str) -> bool {
    matches!(left, ";" | "," | "(" | "[" | "{" | "." | ":")
        || is_infix(left)
        || matches!(
            right,
            ";" | "," | ")" | "]" | "}" | "." | ":" | "?" | "&&" | "||"
        )
        || matches!(
            (left, right),
            (")" | "else" | "try" | "finally" | "do", "{") | ("}", "else" | "catch" | "finally")
        )
}

/// What stands before each token, if the text is these tokens and what `skip` passes over.
fn gaps<'a, 'b>(
    mut text: &'a str,
    tokens: impl Iterator<Item = TokenRef<'b>>,
    skip: impl Fn(&'a str, Option<&str>) -> &'a str,
) -> Option<Vec<&'a str>> {
    let (mut gaps, mut previous) = (Vec::new(), None::<TokenRef<'_>>);
    for token in tokens {
        let here = skip(text, Some(token.text));
        let gap = &text[..text.len() - here.len()];
        if let Some(previous) = previous.replace(token) {
            let lost_its_gap = gap.is_empty() && previous.span.end < token.span.start;
            let closes_twice = previous.text == ">" && token.text == ">";
            if lost_its_gap && !closes_twice && fuse(previous.text, token.text) {
                return None;
            }
        }
        gaps.push(gap);
        text = here.strip_prefix(token.text)?;
    }
    skip(text, None).is_empty().then_some(gaps)
}

/// The text after white space and comments, or from where `token` starts.
fn skip_in_line<'a>(mut text: &'a str, token: Option<&str>) -> &'a str {
    let token = token.unwrap_or("\n");
    while !text.starts_with(token) || text.starts_with("/*") && token == "/" {
        let comment = || Some(text.strip_prefix("/*")?.split_once("*/")?.1);
        match text.strip_prefix(char::is_whitespace).or_else(comment) {
            Some(after) => text = after,
            None => break,
        }
    }
    text
}

/// How a hunk's comments are known.
struct Comments<'a> {
    /// What starts one that runs to the end of the line.
    opener: &'static str,
    /// Those that the hunk already has, which serve for any language.
    own: Vec<&'a str>,
}

impl Comments<'_> {
    /// As [`skip_in_line`].
    fn skip<'a>(&self, mut text: &'a str, token: Option<&str>) -> &'a str {
        loop {
            let found = token.filter(|token| text.starts_with(token));
            // `/` is not the start of a comment, but the text of a template can be.
            let opens = |opener| {
                text.starts_with(opener) && !found.is_some_and(|token| token.starts_with(opener))
            };
            let end_of_line = || text.find('\n').unwrap_or(text.len());
            text = match text.strip_prefix(char::is_whitespace) {
                _ if opens("/*") => after_comment(&text[2..]),
                _ if opens(self.opener) => &text[end_of_line()..],
                _ if found.is_some() => return text,
                Some(after) => after,
                None if self.own.contains(&text[..end_of_line()].trim_end()) => {
                    &text[end_of_line()..]
                }
                None => return text,
            };
        }
    }
}

/// What follows the open comment, which may end after the hunk does.
fn after_comment(text: &str) -> &str {
    text.split_once("*/").map_or("", |(_, after)| after)
}

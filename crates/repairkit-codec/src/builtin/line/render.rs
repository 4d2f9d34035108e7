//! From a line's new tokens to its new text.

use repairkit_core::{Edit, Site};

use super::spacing::{self, Part};
use super::{Line, diff};
use crate::{Decoded, Error, Patch};

/// The patch that gives the line these tokens. What is unchanged keeps its spacing, and every
/// comment stays. The indentation and a trailing comment lie outside the site.
pub(super) fn patch(line: &Line<'_>, new: &[&str]) -> Result<Decoded, Error> {
    let Some(last) = new.last() else {
        return Err(Error::Undecodable("the line would be empty".to_owned()));
    };
    let (old, file) = (line.texts(), line.file.source().text());
    let gap_after = |i: usize| match line.tokens.get(i..i + 2) {
        Some([left, right]) => &file[left.span.end as usize..right.span.start as usize],
        _ => "",
    };
    let mut origins = vec![None; new.len()];
    for (i, j) in diff::kept(&old, new) {
        origins[j] = Some(i);
    }
    let (old_parts, new_parts) = (spacing::parts(&old), spacing::parts(new));

    let mut text = String::with_capacity(line.span.len() as usize + 16);
    let mut gaps_done = 0;
    for (j, token) in new.iter().enumerate() {
        let (left, right) = (j.checked_sub(1).and_then(|j| origins[j]), origins[j]);
        let gaps_due = right.or(left.map(|i| i + 1)).unwrap_or(0).max(gaps_done);
        let passed = std::mem::replace(&mut gaps_done, gaps_due)..gaps_due;
        if j == 0 {
            push_comments(&mut text, passed.map(gap_after));
        } else if let Some(i) = left.filter(|i| right == Some(i + 1)) {
            let is_now_infix = (old_parts[i], new_parts[j - 1]) == (Part::Prefix, Part::Infix);
            text.push_str(match gap_after(i) {
                "" if is_now_infix => " ",
                gap => gap,
            });
        } else {
            // A token that takes the place of one like it takes its spacing too.
            let pair = (new_parts[j - 1], new_parts[j]);
            let is_like = |&i: &usize| match old_parts.get(i..i + 2) {
                Some(&[left, right]) => spacing::are_alike((left, right), pair),
                _ => false,
            };
            let like =
                (left.filter(is_like)).or(right.and_then(|i| i.checked_sub(1)).filter(is_like));
            let closes_twice = pair == (Part::CloseAngle, Part::CloseAngle);
            let must_part = !closes_twice && spacing::fuse(new[j - 1], token);
            let own_gap = like.filter(|&i| passed == (i..i + 1)).map(gap_after);
            if let Some(gap) =
                own_gap.filter(|gap| !gap.is_empty() && !spacing::fuse(new[j - 1], gap))
            {
                text.push_str(gap);
            } else if !push_comments(&mut text, passed.map(gap_after)) {
                text.push_str(
                    match like.map(gap_after).filter(|gap| gap.trim().is_empty()) {
                        Some(gap) if !gap.is_empty() || !must_part => gap,
                        _ if must_part || spacing::is_spaced(pair.0, pair.1) => " ",
                        _ => "",
                    },
                );
            }
        }
        text.push_str(token);
    }
    if push_comments(&mut text, (gaps_done..old.len()).map(gap_after)) {
        text.pop();
    } else if Some(last) != old.last() && spacing::fuse(last, &file[line.span.end as usize..]) {
        text.push(' ');
    }
    Ok(Decoded::Patch(Patch::new(Edit::new(line.span, text))))
}

/// Whether `text` is the code of `line`, token for token, whatever its spacing and comments.
pub(crate) fn reads_as(text: &str, line: &Site) -> bool {
    let Ok(line) = Line::of(line) else {
        return false;
    };
    let mut rest = text;
    for (index, token) in line.tokens.iter().enumerate() {
        let here = skip_to(rest, token.text);
        if let Some(previous) = index.checked_sub(1).map(|index| line.tokens[index]) {
            let lost_its_gap = here.len() == rest.len() && previous.span.end < token.span.start;
            let closes_twice = previous.text == ">" && token.text == ">";
            if lost_its_gap && !closes_twice && spacing::fuse(previous.text, token.text) {
                return false;
            }
        }
        match here.strip_prefix(token.text) {
            Some(after) => rest = after,
            None => return false,
        }
    }
    skip_to(rest, "\n").is_empty()
}

/// The text after white space and comments, or from where `token` starts.
fn skip_to<'a>(mut text: &'a str, token: &str) -> &'a str {
    while !text.starts_with(token) || text.starts_with("/*") && token == "/" {
        let comment = || Some(text.strip_prefix("/*")?.split_once("*/")?.1);
        match text.strip_prefix(char::is_whitespace).or_else(comment) {
            Some(after) => text = after,
            None => break,
        }
    }
    text
}

/// Writes the comments in the gaps with a space on each side, and says whether there were any.
fn push_comments<'a>(text: &mut String, gaps: impl Iterator<Item = &'a str>) -> bool {
    let length = text.len();
    for comment in gaps.map(str::trim).filter(|gap| !gap.is_empty()) {
        if !text.is_empty() && !text.ends_with(' ') {
            text.push(' ');
        }
        text.push_str(comment);
        text.push(' ');
    }
    text.len() > length
}

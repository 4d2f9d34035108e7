//! From a line's new tokens to its new text.

use repairkit_core::{ParsedFile, TokenRef};

use super::diff;
use crate::lines::spacing::{self, Part};

/// The text of `new` in the place of a line's tokens. What is unchanged keeps its spacing, and
/// every comment between them stays. `gaps` may say what belongs before each new token, where convention does not.
pub(super) fn text(
    file: &ParsedFile,
    tokens: &[TokenRef<'_>],
    new: &[&str],
    gaps: &[Option<&str>],
) -> String {
    let old: Vec<_> = tokens.iter().map(|token| token.text).collect();
    let file = file.source().text();
    let gap_after = |i: usize| match tokens.get(i..i + 2) {
        Some([left, right]) => &file[left.span.end as usize..right.span.start as usize],
        _ => "",
    };
    let mut origins = vec![None; new.len()];
    for (i, j) in diff::kept(&old, new) {
        origins[j] = Some(i);
    }
    let (old_parts, new_parts) = (spacing::parts(&old), spacing::parts(new));

    let mut text = String::with_capacity(128);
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
        } else if let Some(&Some(gap)) = gaps.get(j).filter(|_| !spacing::fuse(new[j - 1], token)) {
            if !push_comments(&mut text, passed.map(gap_after)) {
                text.push_str(gap);
            }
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
                let spaces = like.map(gap_after).filter(|gap| gap.trim().is_empty());
                text.push_str(match spaces {
                    Some(gap) if !gap.is_empty() || !must_part => gap,
                    _ if must_part || spacing::is_spaced(pair.0, pair.1) => " ",
                    _ => "",
                });
            }
        }
        text.push_str(token);
    }
    if push_comments(&mut text, (gaps_done..old.len()).map(gap_after)) {
        text.pop();
    } else if let Some((last, old_last)) = new.last().zip(tokens.last())
        && *last != old_last.text
        && spacing::fuse(last, &file[old_last.span.end as usize..])
    {
        text.push(' ');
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

//! From a hunk's new words to its new text.

use std::ops::Range;

use repairkit_core::{Edit, ParsedFile, TokenRef};

use super::indent::Indenter;
use super::{diff, render, tags};
use crate::Error;
use crate::lines::offside::Levels;
use crate::lines::rows::{BREAK, Row, is_layout, rows};

/// The edit that gives whole lines these words.
///
/// A new line that is like an old one is that line, edited: it keeps its spacing and comments, and
/// moves only if its nesting changes. Lines without code stay.
pub(super) fn hunk(file: &ParsedFile, lines: Range<u32>, words: &[&str]) -> Result<Edit, Error> {
    let all: Vec<_> = rows(file, lines.clone()).collect();
    let old: Vec<_> = all.iter().filter(|row| !row.tokens.is_empty()).collect();
    let new = split(words)?;
    let old_tokens: Vec<_> = old.iter().map(|row| row.texts()).collect();
    let new_tokens: Vec<_> = new.iter().map(|line| line.tokens).collect();
    let origins = diff::origins(&old_tokens, &new_tokens);
    let indents = indents(file, lines.clone(), &old, &new, &origins)?;

    let mut out = Output {
        file,
        rest: &all,
        end: lines.end,
        lines: Vec::new(),
    };
    for (at, (line, indent)) in new.iter().zip(&indents).enumerate() {
        match origins[at].map(|origin| old[origin]) {
            Some(row) => out.edit(row, indent, line.tokens),
            None => {
                let next = origins[at..].iter().flatten().next();
                let limit = next.map_or(lines.end, |&origin| old[origin].number);
                out.insert(limit, indent, line.tokens)?;
            }
        }
    }
    out.pass_to(lines.end, None);
    replacement(file, lines, &all, &out.lines)
}

struct NewLine<'a> {
    /// Its indents and dedents.
    moves: &'a [&'a str],
    tokens: &'a [&'a str],
}

fn split<'a>(words: &'a [&'a str]) -> Result<Vec<NewLine<'a>>, Error> {
    let line = |words: &'a [&'a str]| {
        let (moves, tokens) =
            words.split_at(words.iter().take_while(|word| is_layout(word)).count());
        let is_blank = tokens.iter().all(|token| token.trim().is_empty());
        if is_blank || tokens.iter().any(|token| is_layout(token)) {
            return Err(Error::undecodable(
                "indentation must stand before a line's code",
            ));
        }
        Ok(NewLine { moves, tokens })
    };
    let lines = words.split(|word| *word == BREAK);
    lines.filter(|words| !words.is_empty()).map(line).collect()
}

/// The indentation of each new line.
fn indents(
    file: &ParsedFile,
    lines: Range<u32>,
    old: &[&Row<'_>],
    new: &[NewLine<'_>],
    origins: &[Option<usize>],
) -> Result<Vec<String>, Error> {
    let mut levels = Levels::before(file, lines.start);
    let mut indenter = Indenter::before(file, lines);
    // An old line stays as far from where it is expected as it was, which keeps any alignment.
    let (mut old_levels, mut old_indenter) = (levels.clone(), indenter.clone());
    let mut was_expected = Vec::new();
    for row in old {
        was_expected.push(match &mut old_levels {
            Some(levels) => {
                let (before, moves) = (levels.clone(), levels.enter(row.indent));
                let indent = before.after(&moves, &indenter.unit);
                (indent.unwrap_or_default(), moves)
            }
            None => (old_indenter.expected(&row.texts()), Vec::new()),
        });
        old_indenter.follow(row.indent, &row.texts());
    }

    let mut indents = Vec::new();
    for (line, origin) in new.iter().zip(origins) {
        let expected = match &levels {
            Some(levels) => levels.after(line.moves, &indenter.unit),
            None if line.moves.is_empty() => Some(indenter.expected(line.tokens)),
            None => None,
        };
        let expected =
            expected.ok_or_else(|| Error::undecodable("a line cannot be indented that way"))?;
        let indent = match origin.map(|origin| (old[origin], &was_expected[origin])) {
            Some((row, (was, moves))) if *was == expected && moves == line.moves => {
                row.indent.into()
            }
            Some((row, _)) if levels.is_none() && is_fixed(file, row) => row.indent.into(),
            Some((row, (was, _))) if levels.is_none() => shifted(row.indent, was, &expected),
            _ => expected,
        };
        if let Some(levels) = &mut levels {
            levels.enter(&indent);
        }
        indenter.follow(&indent, line.tokens);
        indents.push(indent);
    }
    Ok(indents)
}

/// Whether a line's indentation is the text of a string or of a comment.
fn is_fixed(file: &ParsedFile, row: &Row<'_>) -> bool {
    row.is_in_token || file.starts_in_comment(row.number)
}

/// `indent`, moved as far as `to` is from `from`.
fn shifted(indent: &str, from: &str, to: &str) -> String {
    match (indent.strip_prefix(from), from.strip_prefix(indent)) {
        (Some(more), _) => [to, more].concat(),
        (_, Some(less)) => to.strip_suffix(less).unwrap_or(to).to_owned(),
        _ => to.to_owned(),
    }
}

/// Writes the new lines while it passes the old.
struct Output<'a> {
    file: &'a ParsedFile,
    rest: &'a [Row<'a>],
    /// The number of the line after the hunk.
    end: u32,
    lines: Vec<String>,
}

impl Output<'_> {
    fn edit(&mut self, row: &Row<'_>, indent: &str, tokens: &[&str]) {
        self.pass_to(row.number, Some((row.indent, indent)));
        self.rest = &self.rest[1..];
        let code = self.code(&row.tokens, tokens);
        self.lines
            .push([indent, row.lead, &code, row.trail].concat());
    }

    /// Writes a line that is all new, somewhere before the old line `limit`.
    fn insert(&mut self, limit: u32, indent: &str, tokens: &[&str]) -> Result<(), Error> {
        // If it replaces a line, it goes under that line's comments.
        let replaced = self.rest.iter().find(|row| !row.tokens.is_empty());
        let next = self.rest.first().map_or(self.end, |row| row.number);
        let replaced = replaced.map(|row| row.number).filter(|&line| line < limit);
        let mut places = replaced.unwrap_or(next)..=limit;
        let place = places.find(|&line| !self.file.starts_in_comment(line));
        let in_comment = || Error::undecodable("a new line would be inside a comment");
        self.pass_to(place.ok_or_else(in_comment)?, None);
        self.lines.push([indent, &self.code(&[], tokens)].concat());
        Ok(())
    }

    fn code(&self, old: &[TokenRef<'_>], new: &[&str]) -> String {
        render::text(self.file, old, new, &tags::gaps(self.file.path(), new))
    }

    /// Deletes the code before an old line. Lines of comments stay, and move as that line does.
    fn pass_to(&mut self, line: u32, shift: Option<(&str, &str)>) {
        while let Some((row, rest)) = self.rest.split_first().filter(|(row, _)| row.number < line) {
            self.rest = rest;
            let is_in_comment = |line| self.file.starts_in_comment(line);
            if row.tokens.is_empty() {
                let shift = shift.filter(|(from, to)| from != to && !row.trail.is_empty());
                self.lines.push(match shift {
                    Some((from, to)) => shifted(row.indent, from, to) + row.trail,
                    None => row.text.to_owned(),
                });
            } else if is_in_comment(row.number) || is_in_comment(row.number + 1) {
                // A deleted line takes its comments with it, unless one is part of a longer one.
                let comments = [row.indent, row.lead, row.trail.trim_start()].concat();
                self.lines.push(comments.trim_end().to_owned());
            }
        }
    }
}

/// An edit of the whole hunk, in which unchanged lines at either end keep even their endings.
fn replacement(
    file: &ParsedFile,
    lines: Range<u32>,
    old: &[Row<'_>],
    new: &[String],
) -> Result<Edit, Error> {
    let is_same = |(old, new): &(&Row<'_>, &String)| old.text == *new;
    let head = old.iter().zip(new).take_while(is_same).count();
    let backwards = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = backwards.take_while(is_same).count();
    let text: String = (new[head..new.len() - tail].iter())
        .flat_map(|line| [line, "\n"])
        .collect();
    let changed = lines.start + head as u32..lines.end - tail as u32;
    let widened = || {
        let span = file.source().lines_span(lines).ok()?;
        let edit = file.source().replace_lines(changed, &text).ok()?;
        let whole = edit.apply_at(&file.slice(span), span.start).ok()?;
        Some(Edit::new(span, whole))
    };
    widened().ok_or_else(|| Error::undecodable("the hunk lies outside its file"))
}

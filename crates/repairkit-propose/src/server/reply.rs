//! Finding the replacement in what a chat model writes.

use std::cmp::Reverse;

use repairkit_core::{EditCheck, Site};

use super::blocks::{self, Block, Delimiter, is_filled};
use super::prompt::{MARKERS, window};
use crate::functions::reply::indentation;
use crate::{Candidate, Fingerprint, Request};

/// How many code blocks of a reply, and places for each end of the replacement, are tried.
const GUESSES: usize = 4;

/// Reads the replies to one request.
pub(super) struct Replies<'a> {
    request: &'a Request<'a>,
    /// The lines that the model was shown and that are not blank, nearest to the request's first.
    before: Vec<&'a str>,
    after: Vec<&'a str>,
    parses: EditCheck<'a>,
}

impl<'a> Replies<'a> {
    pub fn to(request: &'a Request<'a>) -> Self {
        let (before, after) = window(request);
        Self {
            request,
            before: before.into_iter().rev().filter(is_filled).collect(),
            after: after.into_iter().filter(is_filled).collect(),
            parses: request.front_end().edit_check(request.file().source()),
        }
    }

    /// The first replacement in a reply that parses and changes the code. A model often quotes the
    /// bug before its fix.
    pub fn read(&self, reply: &str, is_cut_off: bool) -> Option<String> {
        let (file, front_end) = (self.request.file(), self.request.front_end());
        let code_after = |text: &str| {
            let edit = self.request.edit(&Candidate::new(text))?;
            (self.parses)(&edit).then(|| Fingerprint::after(file, &edit, front_end))?
        };
        let replacement = |block: &Block| {
            let readings = self.readings(
                &block.lines,
                is_cut_off && block.delimiter != Delimiter::Fenced,
            );
            let (code, text) = readings.into_iter().find_map(|lines| {
                let text = self.with_comment(indented(lines, self.indentation()));
                Some((code_after(&text)?, text))
            })?;
            // A comment such as "no change is needed" must not delete the lines.
            let is_comment = !text.is_empty() && code_after("").as_ref() == Some(&code);
            (code != Fingerprint::of(file) && !is_comment).then_some(text)
        };
        let answer = blocks::answer(reply);
        let mut found = blocks::blocks(&answer);
        found.retain(|block| block.delimiter != Delimiter::Sentence || self.ends_alike(block));
        found.iter().take(GUESSES).find_map(replacement)
    }

    /// Whether a block ends in the same punctuation as the request's code, as whole lines would.
    fn ends_alike(&self, block: &Block) -> bool {
        let (file, lines) = (self.request.file(), self.request.lines());
        let span = file.source().lines_span(lines).unwrap_or_default();
        let last = file.tokens(span).next_back();
        let last = last.map_or("", |token| &file.source().text()[token.span.range()]);
        let ends_so = |line: &&str| line.trim_end().ends_with(last);
        ![";", ",", "{", "}"].contains(&last) || block.lines.last().is_some_and(ends_so)
    }

    /// The parts of a block that may be the replacement, without as much echoed context as can be.
    /// Only parsing tells whether a `}` is an echo or the fix's own, so there are several.
    fn readings<'b>(&self, block: &'b [&'b str], is_cut_off: bool) -> Vec<&'b [&'b str]> {
        let marker = |marker| block.iter().position(|line| line.trim() == marker);
        let [open, close] = MARKERS.map(marker);
        let block = &block[..close.unwrap_or(block.len())];
        let block = open.and_then(|at| block.get(at + 1..)).unwrap_or(block);
        let block = without_blank_ends(block);
        let reversed: Vec<_> = block.iter().rev().copied().collect();
        let mut readings = Vec::new();
        for start in echoes(block, &self.before) {
            for cut in echoes(&reversed, &self.after) {
                // Code that was cut off may parse, and still lack its last statements.
                if is_cut_off && cut == 0 && close.is_none() {
                    continue;
                }
                let lines = block.get(start..block.len() - cut).map(without_blank_ends);
                // A lone copy of a neighbour is a fix. It takes both neighbours to show a deletion.
                let may_delete = block.is_empty() || start > 0 && cut > 0;
                readings.extend(lines.filter(|lines| !lines.is_empty() || may_delete));
            }
        }
        readings
    }

    /// That of the request's lines or, for an insertion, of the deeper of its neighbours.
    fn indentation(&self) -> &str {
        let neighbours = self.before.first().into_iter().chain(self.after.first());
        let deeper = neighbours
            .map(|line| indentation(line))
            .max_by_key(|it| it.len());
        let own = self.request.text().lines().find(is_filled);
        own.map(indentation).or(deeper).unwrap_or_default()
    }

    /// Gives a single line back the trailing comment that a model left out.
    fn with_comment(&self, text: String) -> String {
        let (file, lines) = (self.request.file(), self.request.lines());
        let comment = || {
            let code = Site::line(file, lines.start).ok()?.span()?;
            let end = file.source().line_span(lines.start)?.end;
            let comment = file.source().text().get(code.end as usize..end as usize)?;
            let opening: String = comment.trim_start().chars().take(2).collect();
            let is_one_line = lines.len() == 1 && text.lines().count() == 1;
            (is_one_line && !text.contains(opening.trim_end())).then_some(comment.trim_end())
        };
        [&text, comment().unwrap_or_default()].concat()
    }
}

/// How many first lines of a block may echo the context, longest echo first, and then zero.
fn echoes(block: &[&str], context: &[&str]) -> Vec<usize> {
    let echo_length = |count: usize| {
        let mut lines = block[..count]
            .iter()
            .copied()
            .rev()
            .filter(is_filled)
            .peekable();
        let mut is_same = |known: &&&str| lines.next_if(|line| is_echo(line, known)).is_some();
        let echo: Vec<_> = context.iter().take_while(|line| is_same(line)).collect();
        // Closing brackets in the middle of a block match by chance.
        let has_words = echo.iter().any(|line| line.contains(char::is_alphanumeric));
        (!echo.is_empty() && (has_words || lines.peek().is_none())).then_some(echo.len())
    };
    let ends = (1..=block.len()).filter(|count| is_filled(&block[count - 1]));
    let mut found: Vec<_> = ends
        .filter_map(|count| Some((echo_length(count)?, count)))
        .collect();
    found.sort_by_key(|(length, _)| Reverse(*length));
    let counts = found.into_iter().map(|(_, count)| count);
    counts.take(GUESSES).chain([0]).collect()
}

/// Models often leave out a trailing comment.
fn is_echo(line: &str, known: &str) -> bool {
    let is_comment = |rest: &str| {
        ["//", "/*", "#"]
            .iter()
            .any(|mark| rest.trim_start().starts_with(mark))
    };
    let rest = known.trim().strip_prefix(line.trim());
    rest.is_some_and(|rest| rest.is_empty() || is_comment(rest))
}

/// Shifts the lines so that the first has the wanted indentation.
fn indented(lines: &[&str], wanted: &str) -> String {
    let Some((first, rest)) = lines.split_first() else {
        return String::new();
    };
    let found = indentation(first);
    // Trimming a reply takes the indentation from its first line alone.
    let keeps_its_own = |line: &&str| !is_filled(line) || line.starts_with(wanted);
    let is_in_place = found == wanted || found.is_empty() && rest.iter().all(keeps_its_own);
    let mut text = [wanted, first.trim_start()].concat();
    for line in rest {
        text.push('\n');
        if is_in_place || !is_filled(line) {
            text += line;
            continue;
        }
        let shared = found.len().min(indentation(line).len());
        text += &wanted[..wanted.len().saturating_sub(found.len() - shared)];
        text += &line[shared..];
    }
    text
}

fn without_blank_ends<'b>(lines: &'b [&'b str]) -> &'b [&'b str] {
    let start = lines.iter().position(is_filled).unwrap_or(0);
    &lines[start..lines.iter().rposition(is_filled).map_or(0, |at| at + 1)]
}

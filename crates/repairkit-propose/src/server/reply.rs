//! Finding the replacement in what a chat model writes.

use std::cmp::Reverse;

use repairkit_core::{EditCheck, Site};

use super::prompt::{MARKERS, window};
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
        let (mut blocks, unclosed) = code_blocks(reply);
        let whole = blocks.len();
        blocks.extend(unclosed);
        blocks
            .iter()
            .enumerate()
            .take(GUESSES)
            .find_map(|(index, block)| {
                let readings = self.readings(block, is_cut_off && index >= whole);
                let (text, edit) = readings.into_iter().find_map(|lines| {
                    let text = self.with_comment(indented(lines, self.indentation()));
                    let edit = self.request.edit(&Candidate::new(&text))?;
                    (self.parses)(&edit).then_some((text, edit))
                })?;
                (Fingerprint::after(file, &edit, front_end)? != Fingerprint::of(file))
                    .then_some(text)
            })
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
            .map(|it| indentation(it))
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

/// The blocks between fences, and then those with no fence at their end.
fn code_blocks(reply: &str) -> (Vec<Vec<&str>>, Vec<Vec<&str>>) {
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let (mut blocks, mut open) = (Vec::new(), None::<(bool, Vec<&str>)>);
    for line in reply.lines() {
        let code = line.trim_end().strip_suffix("```");
        match (&mut open, line.trim().split_once("```")) {
            (None, Some((_, rest))) => match rest.split_once("```") {
                Some((code, _)) => blocks.push(vec![code]),
                None => open = Some((rest.trim() == "diff", Vec::new())),
            },
            (None, None) => {}
            (Some((is_diff, lines)), _) => {
                let line = code.unwrap_or(line);
                lines.extend(if *is_diff { new_side(line) } else { Some(line) });
                blocks.extend(open.take_if(|_| code.is_some()).map(|(_, lines)| lines));
            }
        }
    }
    let mut unclosed = match open {
        Some((_, lines)) => vec![lines],
        None if blocks.is_empty() => unfenced(reply),
        None => Vec::new(),
    };
    // Only a block that is plainly empty deletes.
    unclosed.retain(|lines| lines.iter().any(is_filled));
    (blocks, unclosed)
}

/// The whole text, what follows a sentence that ends with a colon, and the last inline code.
fn unfenced(reply: &str) -> Vec<Vec<&str>> {
    let mut guesses = Vec::new();
    // JavaScript would take a line in backquotes for a template literal.
    if !reply.trim_start().starts_with('`') {
        guesses.push(reply);
    }
    let first_line = reply.trim_start().split_once('\n');
    guesses.extend(
        first_line
            .filter(|it| it.0.trim_end().ends_with(':'))
            .map(|it| it.1),
    );
    guesses.extend(reply.split('`').skip(1).step_by(2).last());
    guesses.iter().map(|it| it.lines().collect()).collect()
}

/// What a line of a diff leaves in the new file.
fn new_side(line: &str) -> Option<&str> {
    let is_dropped = ["-", "+++", "@@"].iter().any(|it| line.starts_with(it));
    (!is_dropped).then(|| line.strip_prefix(['+', ' ']).unwrap_or(line))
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
        let mut is_same = |known: &&&str| lines.next_if(|it| it.trim() == known.trim()).is_some();
        let echo: Vec<_> = context.iter().take_while(|it| is_same(it)).collect();
        // Closing brackets in the middle of a block match by chance.
        let has_words = echo.iter().any(|line| line.contains(char::is_alphanumeric));
        (!echo.is_empty() && (has_words || lines.peek().is_none())).then_some(echo.len())
    };
    let ends = (1..=block.len()).filter(|count| is_filled(&block[count - 1]));
    let mut found: Vec<_> = ends.filter_map(|it| Some((echo_length(it)?, it))).collect();
    found.sort_by_key(|(length, _)| Reverse(*length));
    let counts = found.into_iter().map(|(_, count)| count);
    counts.take(GUESSES).chain([0]).collect()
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

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn without_blank_ends<'b>(lines: &'b [&'b str]) -> &'b [&'b str] {
    let start = lines.iter().position(is_filled).unwrap_or(0);
    &lines[start..lines.iter().rposition(is_filled).map_or(0, |at| at + 1)]
}

fn is_filled(line: &&str) -> bool {
    !line.trim().is_empty()
}

//! The parts of a chat model's reply that are code.

use super::prompt::MARKERS;

const FENCE: &str = "```";

/// Some lines of a reply.
pub(super) struct Block<'a> {
    pub lines: Vec<&'a str>,
    pub delimiter: Delimiter,
}

/// What stands around a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    Fenced,
    /// It runs to the reply's end.
    Open,
    /// Backquotes within a sentence, which as often hold a mere mention.
    Sentence,
}

/// The reply without the model's reasoning, and with one spelling of a fence.
pub(super) fn answer(reply: &str) -> String {
    let answer = reply.rsplit("</think>").next().unwrap_or(reply);
    let answer = answer.split("<think>").next().unwrap_or(answer);
    answer.replace("````", FENCE).replace("~~~", FENCE)
}

/// The fenced blocks of an [`answer`] or, if it has no fence, what else may be code.
pub(super) fn blocks(answer: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut open) = (Vec::new(), None::<(bool, Vec<&str>)>);
    for line in answer.lines() {
        let code = line.trim_end().strip_suffix(FENCE);
        match (&mut open, line.trim().split_once(FENCE)) {
            (None, Some((_, rest))) => match rest.split_once(FENCE) {
                Some((code, _)) => blocks.push(Block::new([code], Delimiter::Fenced)),
                None => open = Some((rest.trim() == "diff", Vec::new())),
            },
            (None, None) => {}
            (Some((is_diff, lines)), _) => {
                let line = code.unwrap_or(line);
                lines.extend(if *is_diff { new_side(line) } else { Some(line) });
                let closed = open.take_if(|_| code.is_some());
                blocks.extend(closed.map(|(_, lines)| Block::new(lines, Delimiter::Fenced)));
            }
        }
    }
    match open {
        Some((_, lines)) => blocks.push(Block::new(lines, Delimiter::Open)),
        None if blocks.is_empty() => blocks = unfenced(answer),
        None => {}
    }
    // Only a block that is plainly empty deletes.
    blocks
        .retain(|block| block.delimiter == Delimiter::Fenced || block.lines.iter().any(is_filled));
    blocks
}

pub(super) fn is_filled(line: &&str) -> bool {
    !line.trim().is_empty()
}

impl<'a> Block<'a> {
    /// A marker at either end of a line becomes a line of its own.
    fn new(lines: impl IntoIterator<Item = &'a str>, delimiter: Delimiter) -> Self {
        let [open, close] = MARKERS;
        let split = |line: &'a str| {
            let opened = line.trim_start().strip_prefix(open);
            let rest = opened.unwrap_or(line);
            let closed = rest.trim_end().strip_suffix(close);
            let code = closed.unwrap_or(rest);
            [opened.map(|_| open), Some(code), closed.map(|_| close)]
        };
        Self {
            lines: lines.into_iter().flat_map(split).flatten().collect(),
            delimiter,
        }
    }
}

/// The whole text, what follows an opening that ends with a colon, and the last inline code.
fn unfenced(answer: &str) -> Vec<Block<'_>> {
    let text = answer.trim();
    let opening = (text.split_once('\n')).filter(|(first, _)| first.trim_end().ends_with(':'));
    // JavaScript would take `Fix:` for a label, and a line in backquotes for a template literal.
    let is_prose = opening.is_some() && text.starts_with(char::is_uppercase);
    let whole = (!is_prose && !text.starts_with('`')).then_some(answer);
    let inline = text.split('`').skip(1).step_by(2).last();
    let is_alone = inline == Some(text.trim_matches('`'));
    let guesses = [
        (whole, Delimiter::Open),
        (opening.map(|(_, rest)| rest), Delimiter::Open),
        (
            inline,
            if is_alone {
                Delimiter::Open
            } else {
                Delimiter::Sentence
            },
        ),
    ];
    // It would also take a reply such as `Sorry` for a variable.
    let is_code = |code: &&str| !code.trim().chars().all(char::is_alphanumeric);
    let block = |(code, delimiter): (Option<_>, _)| {
        Some(Block::new(code.filter(is_code)?.lines(), delimiter))
    };
    guesses.into_iter().filter_map(block).collect()
}

/// What a line of a diff leaves in the new file.
fn new_side(line: &str) -> Option<&str> {
    let is_dropped = ["-", "+++", "@@"].iter().any(|mark| line.starts_with(mark));
    (!is_dropped).then(|| line.strip_prefix(['+', ' ']).unwrap_or(line))
}

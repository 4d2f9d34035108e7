//! The tokens around a line as numbers, line by line.

use std::ops::Range;

use repairkit_core::{Span, TokenKind, TokenRef};
use rustc_hash::FxHashMap;

use crate::lines::rows::Line;

/// Tokens further from the line than this are ignored, which bounds the time for a huge file.
const REACH: usize = 10_000;

#[derive(Default)]
pub(super) struct Index<'a> {
    /// The distinct tokens, in order of appearance.
    pub words: Vec<Word<'a>>,
    /// The word of each token.
    pub tokens: Vec<usize>,
    /// Where each token starts in the file.
    pub offsets: Vec<u32>,
    /// The tokens of each line that has some.
    pub lines: Vec<Range<usize>>,
    /// The tokens of the line itself.
    pub own: Range<usize>,
    /// Their bytes.
    pub span: Span,
}

pub(super) struct Word<'a> {
    pub text: &'a str,
    pub kind: TokenKind,
    /// How many lines hold it.
    pub lines: u32,
    last_line: usize,
}

impl<'a> Index<'a> {
    pub fn new(line: &Line<'a>) -> Self {
        let (file, text) = (line.file, line.file.source().text().as_bytes());
        let outside = |start, end| file.tokens(Span::new(start, end));
        let mut before = outside(0, line.span.start);
        if let Some(excess) = before.len().checked_sub(REACH + 1) {
            before.nth(excess);
        }
        let after = outside(line.span.end, file.span().end).take(REACH);
        let own = line.tokens.iter().copied().take(REACH);

        let mut index = Self {
            span: line.span,
            ..Self::default()
        };
        let (mut numbers, mut previous) = (FxHashMap::default(), None);
        let tokens = before.chain(own).chain(after);
        for token in tokens.filter(|token| !token.text.is_empty()) {
            let start = token.span.start as usize;
            if previous.is_none_or(|previous| text[previous..start].contains(&b'\n')) {
                index.lines.push(index.tokens.len()..index.tokens.len());
            }
            previous = Some(start);
            let next = index.words.len();
            index.push(token, *numbers.entry(token.text).or_insert(next));
        }
        index.own = index.places(line.span);
        index
    }

    /// The word of the token at a place.
    pub fn word(&self, place: usize) -> &Word<'a> {
        &self.words[self.tokens[place]]
    }

    /// The token at an offset from a place, or `""`.
    pub fn text(&self, place: usize, offset: isize) -> &'a str {
        let word = (place.checked_add_signed(offset)).and_then(|at| self.tokens.get(at));
        word.map_or("", |&word| self.words[word].text)
    }

    /// The tokens that start in a span.
    pub fn places(&self, span: Span) -> Range<usize> {
        let place = |offset| self.offsets.partition_point(|&start| start < offset);
        place(span.start)..place(span.end)
    }

    /// How many tokens lie between a token and the line.
    pub fn distance(&self, place: usize) -> usize {
        (self.own.start.saturating_sub(place)).max(place.saturating_sub(self.own.end))
    }

    /// For each line, from 0 to 1: the words it shares with this one over the words in either, each
    /// weighted by its rarity in the file.
    pub fn similarities(&self) -> Vec<f32> {
        let lines = self.lines.len() as f32 + 1.0;
        let rarity = |word: &Word<'_>| (lines / word.lines as f32).ln();
        let rarities: Vec<f32> = self.words.iter().map(rarity).collect();
        let mut is_own = vec![false; self.words.len()];
        let mut own_weight = 0.0;
        for &word in &self.tokens[self.own.clone()] {
            if !std::mem::replace(&mut is_own[word], true) {
                own_weight += rarities[word];
            }
        }
        let mut seen_in = vec![usize::MAX; self.words.len()];
        let similarity = |(number, line): (usize, &Range<usize>)| {
            let (mut shared, mut other) = (0.0, 0.0);
            for &word in &self.tokens[line.clone()] {
                match is_own[word] {
                    _ if std::mem::replace(&mut seen_in[word], number) == number => {}
                    true => shared += rarities[word],
                    false => other += rarities[word],
                }
            }
            shared / (own_weight + other)
        };
        self.lines.iter().enumerate().map(similarity).collect()
    }

    /// The most similar lines that differ from this one and from each other. The nearer wins a tie.
    pub fn most_similar(
        &self,
        similarities: &[f32],
        count: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let mut chosen = vec![self.own.clone()];
        let words = |line: &Range<usize>| &self.tokens[line.clone()];
        for _ in 0..count {
            let best = (self.lines.iter().zip(similarities))
                .filter(|(line, score)| {
                    let is_own = self.own.start <= line.start && line.end <= self.own.end;
                    **score > 0.0 && !is_own && chosen.iter().all(|c| words(c) != words(line))
                })
                .max_by(|(a, x), (b, y)| {
                    let nearer = || self.distance(b.start).cmp(&self.distance(a.start));
                    x.total_cmp(y).then_with(nearer)
                });
            chosen.extend(best.map(|(line, _)| line.clone()));
        }
        chosen.into_iter().skip(1)
    }

    fn push(&mut self, token: TokenRef<'a>, word: usize) {
        if word == self.words.len() {
            self.words.push(Word {
                text: token.text,
                kind: token.kind,
                lines: 0,
                last_line: 0,
            });
        }
        let (entry, line) = (&mut self.words[word], self.lines.len());
        entry.lines += u32::from(std::mem::replace(&mut entry.last_line, line) != line);
        self.tokens.push(word);
        self.offsets.push(token.span.start);
        self.lines[line - 1].end += 1;
    }
}

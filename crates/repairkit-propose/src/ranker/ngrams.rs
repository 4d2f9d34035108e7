//! Where a file has each short sequence of words.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use repairkit_core::{ParsedFile, Span};
use rustc_hash::FxBuildHasher;

use crate::words::words;

pub(super) const LONGEST: usize = 4;

/// The hashes of the sequences, each with a line that has it, in order.
pub(super) struct Ngrams(Vec<(u64, u32)>);

/// How a sequence occurs outside some lines.
#[derive(Clone, Copy, Default)]
pub(super) struct Occurrences {
    pub count: usize,
    /// In lines, to the nearest above and below.
    pub above: Option<u32>,
    pub below: Option<u32>,
}

impl Ngrams {
    pub fn of(file: &ParsedFile) -> Self {
        let mut all = Vec::new();
        for line in 1..=file.source().line_count() {
            let span = file.source().line_span(line).unwrap_or_default();
            let mut tokens = file.tokens(span).map(|token| token.span);
            let Some(first) = tokens.next() else {
                continue;
            };
            let code = file.slice(Span::new(
                first.start,
                tokens.next_back().unwrap_or(first).end,
            ));
            let hashes = hashes(words(&code));
            let sequences = (1..=LONGEST).flat_map(|length| hashes.windows(length));
            all.extend(
                sequences
                    .chain([&hashes[..]])
                    .map(|sequence| (hash(sequence), line)),
            );
        }
        all.sort_unstable();
        all.dedup();
        Self(all)
    }

    pub fn outside(&self, lines: &Range<u32>, sequence: &[u64]) -> Occurrences {
        let key = hash(sequence);
        let rest = &self.0[self.0.partition_point(|entry| entry.0 < key)..];
        if rest.first().is_none_or(|entry| entry.0 != key) {
            return Occurrences::default();
        }
        let own = &rest[..rest.partition_point(|entry| entry.0 == key)];
        let [start, end] =
            [lines.start, lines.end].map(|line| own.partition_point(|entry| entry.1 < line));
        Occurrences {
            count: own.len() - (end - start),
            above: own[..start].last().map(|entry| lines.start - entry.1),
            below: own.get(end).map(|entry| entry.1 + 1 - lines.end),
        }
    }
}

impl Occurrences {
    pub fn nearest(self) -> Option<u32> {
        self.above.into_iter().chain(self.below).min()
    }
}

/// One for each word, between two that stand for the ends of the line.
pub(super) fn hashes<'a>(words: impl Iterator<Item = &'a str>) -> Vec<u64> {
    [0].into_iter().chain(words.map(hash)).chain([0]).collect()
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

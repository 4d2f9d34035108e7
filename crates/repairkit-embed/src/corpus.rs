//! Sentences as token numbers.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Error;

/// Longer sentences are cut, so that threads can share them.
const MAX_SENTENCE: usize = 10_000;

#[derive(Default)]
pub(crate) struct Corpus {
    /// The vocabulary, most frequent first.
    pub tokens: Vec<String>,
    pub counts: Vec<u64>,
    /// All sentences, end to end, as indices into `tokens`.
    pub words: Vec<u32>,
    /// Where in `words` each sentence lies.
    pub sentences: Vec<Range<usize>>,
}

impl Corpus {
    pub fn new(
        sentences: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
        min_count: u64,
    ) -> Result<Self, Error> {
        let mut numbers = FxHashMap::<String, u32>::default();
        let mut corpus = Self::default();
        for sentence in sentences {
            let start = corpus.words.len();
            for token in sentence {
                let token = token.as_ref();
                let number = numbers.get(token).copied().unwrap_or_else(|| {
                    let number = corpus.tokens.len() as u32;
                    numbers.insert(token.to_owned(), number);
                    corpus.tokens.push(token.to_owned());
                    corpus.counts.push(0);
                    number
                });
                corpus.counts[number as usize] += 1;
                corpus.words.push(number);
            }
            corpus.sentences.push(start..corpus.words.len());
        }
        let corpus = corpus.ranked(min_count);
        if corpus.sentences.iter().all(|sentence| sentence.len() < 2) {
            return Err(Error::EmptyCorpus { min_count });
        }
        Ok(corpus)
    }

    /// Drops rare tokens and renumbers the rest by falling count.
    fn ranked(mut self, min_count: u64) -> Self {
        let mut kept: Vec<usize> = (0..self.tokens.len()).collect();
        kept.retain(|&old| self.counts[old] >= min_count);
        kept.sort_by_key(|&old| Reverse(self.counts[old]));
        let mut ranks = vec![None; self.tokens.len()];
        for (rank, &old) in kept.iter().enumerate() {
            ranks[old] = Some(rank as u32);
        }
        let mut words = Vec::with_capacity(self.words.len());
        let mut sentences = Vec::with_capacity(self.sentences.len());
        for sentence in self.sentences {
            for piece in self.words[sentence].chunks(MAX_SENTENCE) {
                let start = words.len();
                words.extend(piece.iter().filter_map(|&old| ranks[old as usize]));
                sentences.push(start..words.len());
            }
        }
        let take = |&old: &usize| std::mem::take(&mut self.tokens[old]);
        Self {
            tokens: kept.iter().map(take).collect(),
            counts: kept.iter().map(|&old| self.counts[old]).collect(),
            words,
            sentences,
        }
    }
}

//! Tokens as numbers.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A token that the vocabulary lacks. Special tokens are numbers without a spelling, so no text can be mistaken for one.
pub const UNKNOWN: u32 = 0;
/// Closes every source and target, and is the decoder's first input.
pub const END: u32 = 1;
/// How many special tokens there are.
pub const SPECIALS: usize = 2;

/// Joins the factors of a source token, as it does in OpenNMT.
pub const FACTOR_SEPARATOR: char = '\u{ffe8}';

/// Starts each feature of a source token.
pub const FEATURE_SEPARATOR: char = '\u{ffee}';

/// A source token's word, and the features that follow it. Each of those is `￮` (U+FFEE) and a `<marker>`.
///
/// A model reads the word as it reads a plain token, adds its features' embeddings, and copies the word alone.
///
/// ```
/// let (word, features) = repairkit_sequence::vocabulary::featured("count￮<local>￮<unused>");
/// assert!(word == "count" && features.eq(["<local>", "<unused>"]));
/// ```
pub fn featured(token: &str) -> (&str, impl Iterator<Item = &str>) {
    let start = token
        .ends_with('>')
        .then(|| token.find("\u{ffee}<"))
        .flatten();
    let (word, features) = token.split_at(start.unwrap_or(token.len()));
    (word, features.split(FEATURE_SEPARATOR).skip(1))
}

/// The factors of a token, which `￨` (U+FFE8) separates, and then its [features](featured). A token with
/// neither is its only factor.
///
/// A vocabulary holds factors, and a source token's embedding is the sum of its known factors'.
///
/// ```
/// assert!(repairkit_sequence::vocabulary::factors("count￨<number>").eq(["count", "<number>"]));
/// ```
pub fn factors(token: &str) -> impl Iterator<Item = &str> {
    let (word, features) = featured(token);
    word.split(FACTOR_SEPARATOR).chain(features)
}

/// Tokens by falling frequency, numbered after the special ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Vocabulary {
    tokens: Vec<String>,
    ids: FxHashMap<String, u32>,
}

impl Vocabulary {
    /// The `size` most frequent tokens that occur at least `min_count` times.
    pub fn most_frequent(mut counts: Vec<(&str, usize)>, size: usize, min_count: usize) -> Self {
        counts.retain(|&(_, count)| count >= min_count.max(1));
        counts.sort_unstable_by_key(|&(token, count)| (std::cmp::Reverse(count), token));
        let tokens = counts.iter().take(size).map(|(token, _)| token.to_string());
        Vec::from_iter(tokens).into()
    }

    /// Its size, with the special tokens.
    #[allow(clippy::len_without_is_empty, reason = "it never is")]
    pub fn len(&self) -> usize {
        SPECIALS + self.tokens.len()
    }

    /// A token's number, if it has one.
    pub fn id(&self, token: &str) -> Option<u32> {
        self.ids.get(token).copied()
    }

    /// Its tokens in order, without the special ones.
    pub fn tokens(&self) -> &[String] {
        &self.tokens
    }
}

impl From<Vec<String>> for Vocabulary {
    fn from(tokens: Vec<String>) -> Self {
        let ids = tokens.iter().cloned().zip(SPECIALS as u32..).collect();
        Self { tokens, ids }
    }
}

impl From<Vocabulary> for Vec<String> {
    fn from(vocabulary: Vocabulary) -> Self {
        vocabulary.tokens
    }
}

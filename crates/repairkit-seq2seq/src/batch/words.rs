//! The distinct inputs of a batch. Each is embedded and projected once, however often it occurs.

use repairkit_sequence::vocabulary::featured;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::engine::Groups;

/// A long string literal would otherwise drown its own embedding.
const MAX_PARTS: usize = 6;

pub(crate) struct Words {
    /// The table rows that add up to each word's embedding.
    pub bags: Groups,
    /// The word at each row of the batch.
    pub of_rows: Groups,
}

impl Words {
    /// The table rows of the word at one row of the batch.
    pub fn bag(&self, row: usize) -> &[u32] {
        self.bags.get(self.of_rows.members[row] as usize)
    }
}

/// Numbers words as they come.
pub(crate) struct Numbering<'a> {
    numbers: FxHashMap<(u32, &'a str), usize>,
    bags: Groups,
    /// The table rows that parts are hashed to.
    buckets: std::ops::Range<u32>,
}

impl<'a> Numbering<'a> {
    pub fn new(buckets: std::ops::Range<u32>) -> Self {
        Self {
            numbers: FxHashMap::default(),
            bags: Groups::new(),
            buckets,
        }
    }

    /// A token that is its row alone.
    pub fn number(&mut self, row: u32) -> usize {
        self.number_featured(row, "", [])
    }

    /// A token whose word has `row`, and whose features have `rows`.
    pub fn number_featured(
        &mut self,
        row: u32,
        token: &'a str,
        rows: impl IntoIterator<Item = u32>,
    ) -> usize {
        let word = featured(token).0;
        let (key, spelling) = match self.buckets.is_empty() {
            true => (&token[word.len()..], ""),
            false => (token, word),
        };
        *self.numbers.entry((row, key)).or_insert_with(|| {
            let bucket = |hash: u64| self.buckets.start + (hash % self.buckets.len() as u64) as u32;
            let parts = hashes(spelling).into_iter().map(bucket);
            self.bags.push([row].into_iter().chain(parts).chain(rows));
            self.bags.len() - 1
        })
    }

    /// A token of several factors, whose `rows` are asked for once.
    pub fn number_factored(&mut self, spelling: &'a str, rows: impl FnOnce() -> Vec<u32>) -> usize {
        *self.numbers.entry((u32::MAX, spelling)).or_insert_with(|| {
            self.bags.push(rows());
            self.bags.len() - 1
        })
    }

    pub fn finish(self, of_rows: Vec<usize>) -> Words {
        Words {
            bags: self.bags,
            of_rows: Groups::singles(of_rows),
        }
    }
}

/// Hashes of a token's shape, of its parts in lower case, and of its last part as such.
fn hashes(token: &str) -> Vec<u64> {
    let parts = parts(token);
    let Some(last) = parts.last() else {
        return Vec::new();
    };
    let first = match token.chars().next() {
        Some(first) if first.is_lowercase() => 'a',
        Some(first) if first.is_uppercase() => 'A',
        Some(first) if first.is_numeric() => '0',
        first => first.unwrap_or_default(),
    };
    let shape = format!("{first}{}", token.chars().any(char::is_lowercase));
    let mut hashes = vec![xxh3_64_with_seed(shape.as_bytes(), 1)];
    hashes.push(xxh3_64_with_seed(last.as_bytes(), 2));
    let first_parts = parts.iter().take(MAX_PARTS);
    hashes.extend(first_parts.map(|part| xxh3_64(part.as_bytes())));
    hashes
}

fn parts(token: &str) -> Vec<String> {
    let (mut parts, mut before) = (Vec::<String>::new(), ' ');
    let mut characters = token.chars().peekable();
    while let Some(current) = characters.next() {
        let before = std::mem::replace(&mut before, current);
        let lower_follows = characters.peek().is_some_and(|next| next.is_lowercase());
        let starts_part = !before.is_alphanumeric()
            || before.is_numeric() != current.is_numeric()
            || current.is_uppercase() && (before.is_lowercase() || lower_follows);
        match parts.last_mut() {
            _ if !current.is_alphanumeric() => {}
            Some(part) if !starts_part => part.extend(current.to_lowercase()),
            _ => parts.push(current.to_lowercase().collect()),
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn splits_at_case_digits_and_punctuation() {
        assert_eq!(super::parts("parseHTMLTag2"), ["parse", "html", "tag", "2"]);
        assert_eq!(super::parts("_MAX_SIZE"), ["max", "size"]);
        assert!(super::parts("<=").is_empty());
    }
}

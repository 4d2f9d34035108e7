//! fastText's character n-grams.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::Settings;

/// Maps n-grams to rows of the input matrix. Only buckets that the vocabulary uses get a row.
pub(crate) struct Subwords {
    lengths: std::ops::RangeInclusive<usize>,
    buckets: u32,
    rows: FxHashMap<u32, u32>,
}

impl Subwords {
    /// The table, and for each token its own row followed by the rows of its n-grams.
    /// N-gram rows come after those of the tokens.
    pub fn fit(tokens: &[String], settings: &Settings) -> (Self, Vec<Vec<u32>>) {
        let mut table = Self {
            lengths: settings.min_ngram..=settings.max_ngram,
            buckets: settings.buckets,
            rows: FxHashMap::default(),
        };
        let mut parts = Vec::with_capacity(tokens.len());
        for (own, token) in tokens.iter().enumerate() {
            let mut rows = vec![own as u32];
            for bucket in table.buckets_of(token) {
                let next = (tokens.len() + table.rows.len()) as u32;
                rows.push(*table.rows.entry(bucket).or_insert(next));
            }
            parts.push(rows);
        }
        (table, parts)
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The rows of those n-grams of `token` that training saw.
    pub fn rows_of(&self, token: &str) -> Vec<u32> {
        let buckets = self.buckets_of(token);
        let rows = buckets.iter().filter_map(|bucket| self.rows.get(bucket));
        rows.copied().collect()
    }

    fn buckets_of(&self, token: &str) -> Vec<u32> {
        let marked = format!("<{token}>");
        let starts = marked.char_indices().map(|(start, _)| start);
        let bounds: Vec<usize> = starts.chain([marked.len()]).collect();
        let lengths = self.lengths.clone();
        lengths
            .take_while(|&length| length < bounds.len())
            .flat_map(|length| bounds.windows(length + 1))
            .map(|ngram| &marked[ngram[0]..ngram[ngram.len() - 1]])
            .map(|ngram| (xxh3_64(ngram.as_bytes()) % u64::from(self.buckets)) as u32)
            .collect()
    }
}

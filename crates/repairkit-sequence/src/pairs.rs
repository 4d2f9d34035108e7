use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::vocabulary::{factors, featured};

/// Source and target token sequences to train on. Each distinct token is stored once.
///
/// ```
/// # use repairkit_sequence::Pairs;
/// let pairs: Pairs = [(["b", "a"], ["a", "b"])].into_iter().collect();
/// assert_eq!(pairs.source(0), ["b", "a"]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    numbers: FxHashMap<Box<str>, u32>,
    tokens: Vec<Box<str>>,
    /// Each pair's source, then its target.
    sequences: Vec<u32>,
    ends: Vec<usize>,
}

/// One side of a pair, or of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What the model reads.
    Source,
    /// What it writes.
    Target,
}

impl Pairs {
    /// No pairs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pair. Either side may be empty.
    pub fn push(
        &mut self,
        source: impl IntoIterator<Item: AsRef<str>>,
        target: impl IntoIterator<Item: AsRef<str>>,
    ) {
        self.push_sequence(source);
        self.push_sequence(target);
    }

    /// How many pairs there are.
    pub fn len(&self) -> usize {
        self.ends.len() / 2
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The source of the pair at `index`, which must be below [`Pairs::len`].
    pub fn source(&self, index: usize) -> Vec<&str> {
        self.spelled(index, Side::Source)
    }

    /// The target of the pair at `index`, which must be below [`Pairs::len`].
    pub fn target(&self, index: usize) -> Vec<&str> {
        self.spelled(index, Side::Target)
    }

    /// How many tokens one side of the pair at `index` has.
    pub fn length(&self, index: usize, side: Side) -> usize {
        self.sequence(index, side).len()
    }

    fn sequence(&self, index: usize, side: Side) -> &[u32] {
        let place = 2 * index + side as usize;
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.sequences[start..self.ends[place]]
    }

    /// Every factor with its number of occurrences on `sides`.
    pub fn counts(&self, sides: &[Side]) -> Vec<(&str, usize)> {
        let mut counts: Vec<(&str, usize)> =
            self.tokens.iter().map(|token| (&**token, 0)).collect();
        for index in 0..self.len() {
            for &number in sides.iter().flat_map(|&side| self.sequence(index, side)) {
                counts[number as usize].1 += 1;
            }
        }
        let mut of_factors = FxHashMap::<&str, usize>::default();
        for (token, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            factors(token).for_each(|factor| *of_factors.entry(factor).or_default() += count);
        }
        of_factors.into_iter().collect()
    }

    /// Whether some token has [features](featured).
    pub fn has_features(&self) -> bool {
        (self.tokens.iter()).any(|token| featured(token).0.len() < token.len())
    }

    /// Every target token with the number of times that it cannot be copied from its source.
    pub fn generated(&self) -> FxHashMap<&str, usize> {
        let word = |token: &str| self.numbers.get(featured(token).0).copied();
        let words: Vec<_> = self.tokens.iter().map(|token| word(token)).collect();
        let mut counts = FxHashMap::default();
        for index in 0..self.len() {
            let source = self.sequence(index, Side::Source);
            for &number in self.sequence(index, Side::Target) {
                let is_copy = |&token: &u32| words[token as usize] == Some(number);
                if !source.iter().any(is_copy) {
                    *counts.entry(&*self.tokens[number as usize]).or_default() += 1;
                }
            }
        }
        counts
    }

    /// Adds each of another's pairs as many times as `times` says for its index.
    pub fn append(&mut self, other: &Self, mut times: impl FnMut(usize) -> usize) {
        let mut numbers = vec![None; other.tokens.len()];
        for index in 0..other.len() {
            for side in [Side::Source, Side::Target].repeat(times(index)) {
                for &old in other.sequence(index, side) {
                    let token = &other.tokens[old as usize];
                    let new = *numbers[old as usize].get_or_insert_with(|| self.number(token));
                    self.sequences.push(new);
                }
                self.ends.push(self.sequences.len());
            }
        }
    }

    /// Bytes for a cache, which only the same release need [read](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let counts = [self.tokens.len(), self.ends.len(), self.sequences.len()];
        let lengths = self.tokens.iter().map(|token| token.len());
        let sizes = counts.into_iter().chain(lengths).chain(self.ends.clone());
        let numbers = (sizes.map(|size| size as u32)).chain(self.sequences.iter().copied());
        let texts = self.tokens.iter().flat_map(|token| token.bytes());
        numbers.flat_map(u32::to_le_bytes).chain(texts).collect()
    }

    /// The pairs that [`to_bytes`](Self::to_bytes) wrote, unless the bytes cannot be those.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut numbers = |count: usize| {
            let numbers = bytes.split_off(..count.checked_mul(4)?)?.as_chunks().0;
            let number = |&bytes: &[u8; 4]| u32::from_le_bytes(bytes) as usize;
            Some(numbers.iter().map(number))
        };
        let counts: Vec<_> = numbers(3)?.collect();
        let lengths = numbers(counts[0])?;
        let mut pairs = Self {
            ends: numbers(counts[1])?.collect(),
            sequences: numbers(counts[2])?.map(|number| number as u32).collect(),
            ..Self::default()
        };
        for length in lengths {
            pairs.number(str::from_utf8(bytes.split_off(..length)?).ok()?);
        }
        let is_whole = pairs.ends.is_sorted()
            && pairs.ends.last().map_or(0, |&end| end) == pairs.sequences.len()
            && (pairs.sequences.iter()).all(|&token| (token as usize) < pairs.tokens.len());
        is_whole.then_some(pairs)
    }

    /// Equal for equal pairs in the same order, on any machine.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for token in &self.tokens {
            hasher.update(token.as_bytes());
            // No UTF-8 text holds this byte.
            hasher.update(&[0xff]);
        }
        let ends = self.ends.iter().map(|&end| end as u32);
        for number in self.sequences.iter().copied().chain(ends) {
            hasher.update(&number.to_le_bytes());
        }
        hasher.digest()
    }

    fn spelled(&self, index: usize, side: Side) -> Vec<&str> {
        self.sequence(index, side)
            .iter()
            .map(|&number| &*self.tokens[number as usize])
            .collect()
    }

    fn push_sequence(&mut self, tokens: impl IntoIterator<Item: AsRef<str>>) {
        for token in tokens {
            let number = self.number(token.as_ref());
            self.sequences.push(number);
        }
        self.ends.push(self.sequences.len());
    }

    fn number(&mut self, token: &str) -> u32 {
        self.numbers.get(token).copied().unwrap_or_else(|| {
            let number = self.tokens.len() as u32;
            self.tokens.push(token.into());
            self.numbers.insert(token.into(), number);
            number
        })
    }
}

impl<S, T> Extend<(S, T)> for Pairs
where
    S: IntoIterator<Item: AsRef<str>>,
    T: IntoIterator<Item: AsRef<str>>,
{
    fn extend<I: IntoIterator<Item = (S, T)>>(&mut self, pairs: I) {
        for (source, target) in pairs {
            self.push(source, target);
        }
    }
}

impl<S, T> FromIterator<(S, T)> for Pairs
where
    S: IntoIterator<Item: AsRef<str>>,
    T: IntoIterator<Item: AsRef<str>>,
{
    fn from_iter<I: IntoIterator<Item = (S, T)>>(pairs: I) -> Self {
        let mut all = Self::new();
        all.extend(pairs);
        all
    }
}

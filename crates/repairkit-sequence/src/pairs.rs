use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::vocabulary::factors;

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
            let token = token.as_ref();
            let number = self.numbers.get(token).copied().unwrap_or_else(|| {
                let number = self.tokens.len() as u32;
                self.tokens.push(token.into());
                self.numbers.insert(token.into(), number);
                number
            });
            self.sequences.push(number);
        }
        self.ends.push(self.sequences.len());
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

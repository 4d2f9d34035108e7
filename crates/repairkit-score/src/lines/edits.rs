//! The baseline for lines: the most frequent training edits that fit.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use repairkit_codec::{CodecPair, Decoded, Input, token};
use repairkit_core::{Protocol, Sample, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::task::unfitted;
use crate::{Error, Samples};

/// An edit that replaces more tokens than this is not kept.
const LONGEST: usize = 40;

type Line = Vec<String>;
/// The tokens of a buggy line and of its fix.
pub(super) type LinePair = (Line, Line);

/// The changes that a training split makes to its lines. Cheap to clone.
///
/// An edit is what differs between a line and its fix, once their common start and end are taken
/// off. It fits wherever the tokens that it replaces occur. An insertion counts as two edits, one
/// that holds on to the token before it and one that holds on to the token after it.
#[derive(Clone)]
pub struct TrainingEdits {
    pairs: Arc<FxHashSet<LinePair>>,
    /// For each run of tokens, what took its place and how often.
    edits: Arc<FxHashMap<Line, FxHashMap<Line, usize>>>,
    whole_line: CodecPair,
}

impl TrainingEdits {
    /// Reads the samples once, which parses each of their files. `each` is called for every sample.
    pub fn read(training: &Samples, mut each: impl FnMut()) -> Result<Self, Error> {
        let mut edits = Self::new()?;
        training.stream(pair_of, |pair| {
            edits.observe(pair);
            each();
            Ok(())
        })?;
        Ok(edits)
    }

    fn new() -> Result<Self, Error> {
        Ok(Self {
            pairs: Arc::default(),
            edits: Arc::default(),
            whole_line: unfitted("LINE", Protocol::Strict)?,
        })
    }

    fn observe(&mut self, (old, new): LinePair) {
        if old == new {
            return;
        }
        let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
        let end = backwards.take_while(|(a, b)| a == b).count();
        let kept = if start + end < old.len() {
            [Some((start, end)), None]
        } else {
            [
                start.checked_sub(1).map(|start| (start, end)),
                end.checked_sub(1).map(|end| (start, end)),
            ]
        };
        for (start, end) in kept.into_iter().flatten() {
            let [from, to] = [&old, &new].map(|line| line[start..line.len() - end].to_vec());
            if from.len() <= LONGEST {
                let counts = Arc::make_mut(&mut self.edits).entry(from).or_default();
                *counts.entry(to).or_default() += 1;
            }
        }
        Arc::make_mut(&mut self.pairs).insert((old, new));
    }

    pub(super) fn holds(&self, pair: &LinePair) -> bool {
        self.pairs.contains(pair)
    }

    /// The line after each of the `most` commonest edits that fit it. Among equally common ones,
    /// that which matches more of the line comes first.
    pub(super) fn apply(&self, line: &[String], most: usize) -> Vec<Line> {
        let mut fits = Vec::new();
        for start in 0..line.len() {
            for end in start + 1..=line.len().min(start + LONGEST) {
                let edits = self.edits.get(&line[start..end]).into_iter().flatten();
                fits.extend(edits.map(|(to, &count)| (Reverse((count, end - start)), start, to)));
            }
        }
        if fits.len() > most {
            fits.select_nth_unstable(most);
            fits.truncate(most);
        }
        fits.sort_unstable();
        let edited =
            |(Reverse((_, length)), start, to): (Reverse<(usize, usize)>, usize, &Line)| {
                [&line[..start], to, &line[start + length..]].concat()
            };
        fits.into_iter().map(edited).collect()
    }

    pub(super) fn decode(&self, site: &Site, line: &[String]) -> Option<Decoded> {
        let tokens: Vec<_> = line.iter().map(|text| token::escape(text)).collect();
        self.whole_line.decode(Input::new(site), &tokens).ok()
    }
}

impl fmt::Debug for TrainingEdits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TrainingEdits({} pairs of lines)", self.pairs.len())
    }
}

pub(super) fn pair_of(sample: &Sample) -> LinePair {
    let line = |site: &Site| {
        let tokens = site.tokens().into_iter().flatten();
        tokens.map(|token| token.text.to_owned()).collect()
    };
    (line(&sample.buggy), line(&sample.fixed))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates(training: &[(&str, &str)], line: &str, most: usize) -> Vec<String> {
        let tokens = |line: &str| line.split(' ').map(String::from).collect::<Line>();
        let mut edits = TrainingEdits::new().unwrap();
        for (old, new) in training {
            edits.observe((tokens(old), tokens(new)));
        }
        let lines = edits.apply(&tokens(line), most);
        lines.iter().map(|line| line.join(" ")).collect()
    }

    #[test]
    fn the_commonest_edit_comes_first_at_each_place_that_it_fits() {
        let training = [
            ("a + b", "a - b"),
            ("i < n", "i <= n"),
            ("j < m", "j <= m"),
            ("x * y", "x / y"),
        ];
        let expected = ["p + q <= r < s", "p + q < r <= s", "p - q < r < s"];
        assert_eq!(candidates(&training, "p + q < r < s", 9), expected);
        assert_eq!(candidates(&training, "p + q < r < s", 2), expected[..2]);
    }

    #[test]
    fn an_insertion_holds_on_to_either_neighbour() {
        let training = [("private int a", "private final int a")];
        assert_eq!(candidates(&training, "int b", 9), ["final int b"]);
        let after_private = candidates(&training, "private T b", 9);
        assert_eq!(after_private, ["private final T b"]);
    }
}

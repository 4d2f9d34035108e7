//! Beam search over many sources at once, against any scorer of next tokens.

use crate::vocabulary::END;
use crate::{Error, Search};

/// A decoder that goes one token at a time, and keeps its state between calls.
pub trait Scorer {
    /// Feeds each prefix its last token. Returns the `count` best continuations, best first, for
    /// each run of prefixes with one source.
    fn continuations(
        &mut self,
        prefixes: &[Prefix],
        count: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error>;
}

/// A hypothesis that has not ended. Those of one source are adjacent.
#[derive(Clone, Copy, Debug)]
pub struct Prefix {
    /// The index of its source.
    pub source: usize,
    /// The prefix of the previous call that this one extends. In the first call, its source.
    pub parent: usize,
    /// Its last token, which at first is the end marker.
    pub token: u32,
    /// Its log-likelihood.
    pub score: f32,
}

/// A prefix and one more token.
#[derive(Clone, Copy, Debug)]
pub struct Continuation {
    /// Which prefix it continues.
    pub row: usize,
    /// The token.
    pub token: u32,
    /// The log-likelihood of that prefix and this token.
    pub score: f32,
}

/// A hypothesis that has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Finished {
    /// Without the end marker.
    pub tokens: Vec<u32>,
    /// Its log-likelihood.
    pub score: f32,
}

/// A search that is ready to run on any [`Scorer`].
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    search: Search,
    /// Absent where every target is one token.
    max_tokens: Option<usize>,
}

impl Beam {
    /// For targets of up to `max_tokens` tokens.
    pub fn new(search: Search, max_tokens: usize) -> Self {
        let max_tokens = Some(max_tokens);
        Self { search, max_tokens }
    }

    /// For targets of one token, which takes one step. Their scores leave out the end marker.
    pub fn one_token(search: Search) -> Self {
        let max_tokens = None;
        Self { search, max_tokens }
    }

    /// Whether the scorer may offer the unknown token.
    pub fn allows_unknown(self) -> bool {
        self.search.allow_unknown
    }

    /// The best hypotheses of each of `sources` sources, best first.
    pub fn run(
        self,
        scorer: &mut impl Scorer,
        sources: usize,
    ) -> Result<Vec<Vec<Finished>>, Error> {
        match self.max_tokens {
            Some(max_tokens) => search(scorer, sources, self.search, max_tokens),
            None => first_tokens(scorer, sources, self.search.n_best),
        }
    }
}

/// Each step keeps a source's best `beam` continuations, and those that end leave the batch.
/// So does a prefix that is already below `n_best` finished hypotheses, since scores only fall.
fn search(
    scorer: &mut impl Scorer,
    sources: usize,
    search: Search,
    max_tokens: usize,
) -> Result<Vec<Vec<Finished>>, Error> {
    let mut finished: Vec<Vec<Finished>> = vec![Vec::new(); sources];
    let mut history: Vec<Vec<Prefix>> = vec![(0..sources).map(start).collect()];
    for length in 0..=max_tokens {
        let prefixes = &history[length];
        if prefixes.is_empty() || search.n_best == 0 {
            break;
        }
        let mut next = Vec::new();
        for continuations in scorer.continuations(prefixes, search.beam.max(search.n_best))? {
            for Continuation { row, token, score } in continuations {
                let source = prefixes[row].source;
                let found = &mut finished[source];
                let worst = found.get(search.n_best - 1);
                if worst.is_some_and(|worst| score <= worst.score) {
                    break;
                }
                if token == END {
                    let place = found.partition_point(|other| other.score >= score);
                    let tokens = trace(&history, row);
                    found.insert(place, Finished { tokens, score });
                    found.truncate(search.n_best);
                } else {
                    next.push(Prefix {
                        source,
                        parent: row,
                        token,
                        score,
                    });
                }
            }
        }
        history.push(next);
    }
    Ok(finished)
}

/// The `count` best first tokens of each source, from one step. The end marker is no token.
fn first_tokens(
    scorer: &mut impl Scorer,
    sources: usize,
    count: usize,
) -> Result<Vec<Vec<Finished>>, Error> {
    let prefixes: Vec<_> = (0..sources).map(start).collect();
    let finish = |continuations: Vec<Continuation>| {
        let tokens = continuations.into_iter().filter(|next| next.token != END);
        let finished = tokens.take(count).map(|next| Finished {
            tokens: vec![next.token],
            score: next.score,
        });
        finished.collect()
    };
    let found = scorer.continuations(&prefixes, count.saturating_add(1))?;
    Ok(found.into_iter().map(finish).collect())
}

fn start(source: usize) -> Prefix {
    Prefix {
        source,
        parent: source,
        token: END,
        score: 0.0,
    }
}

/// Keeps the `count` best of the continuations that it is offered. Ties go to the earlier row and token.
pub struct Best {
    kept: Vec<Continuation>,
    count: usize,
    /// At least `count` of those kept reach this score.
    bar: f32,
}

impl Best {
    /// None yet.
    pub fn new(count: usize) -> Self {
        Self {
            kept: Vec::new(),
            count,
            bar: f32::NEG_INFINITY,
        }
    }

    /// The probability that a token must exceed to be worth offering, after a prefix that scores
    /// `prior`. Comparing probabilities spares a logarithm for all but the few that pass.
    pub fn floor(&self, prior: f32) -> f32 {
        (self.bar - prior).exp()
    }

    /// Offers the prefix in `row` with one more token, and the score of both.
    pub fn offer(&mut self, row: usize, token: u32, score: f32) {
        self.kept.push(Continuation { row, token, score });
        if self.kept.len() > self.count.saturating_mul(2) {
            let (_, first_dropped, _) = self.kept.select_nth_unstable_by(self.count, Self::order);
            self.bar = first_dropped.score;
            self.kept.truncate(self.count);
        }
    }

    /// Best first.
    pub fn finish(mut self) -> Vec<Continuation> {
        self.kept.sort_unstable_by(Self::order);
        self.kept.truncate(self.count);
        self.kept
    }

    fn order(a: &Continuation, b: &Continuation) -> std::cmp::Ordering {
        (b.score.total_cmp(&a.score)).then((a.row, a.token).cmp(&(b.row, b.token)))
    }
}

fn trace(history: &[Vec<Prefix>], mut row: usize) -> Vec<u32> {
    let mut tokens = Vec::with_capacity(history.len());
    for prefixes in history[1..].iter().rev() {
        tokens.push(prefixes[row].token);
        row = prefixes[row].parent;
    }
    tokens.reverse();
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKENS: u32 = 4;

    /// A next-token distribution that depends on the source and on the whole prefix.
    fn log_chance(source: usize, prefix: &[u32], token: u32) -> f32 {
        let weight = |token: u32| {
            let text = format!("{source} {prefix:?} {token}");
            (xxhash_rust::xxh3::xxh3_64(text.as_bytes()) % 9973 + 1) as f32
        };
        (weight(token) / (0..TOKENS).map(weight).sum::<f32>()).ln()
    }

    #[derive(Default)]
    struct Hashed(Vec<Vec<u32>>);

    impl Scorer for Hashed {
        fn continuations(
            &mut self,
            prefixes: &[Prefix],
            count: usize,
        ) -> Result<Vec<Vec<Continuation>>, Error> {
            let extend = |prefix: &Prefix| match self.0.get(prefix.parent) {
                Some(before) => [before, &[prefix.token][..]].concat(),
                None => Vec::new(),
            };
            self.0 = prefixes.iter().map(extend).collect();
            let rows: Vec<_> = prefixes.iter().enumerate().collect();
            let best = |run: &[(usize, &Prefix)]| {
                let mut all = Best::new(count);
                for &(row, prefix) in run {
                    for token in 0..TOKENS {
                        let score = prefix.score + log_chance(prefix.source, &self.0[row], token);
                        all.offer(row, token, score);
                    }
                }
                all.finish()
            };
            let runs = rows.chunk_by(|a, b| a.1.source == b.1.source);
            Ok(runs.map(best).collect())
        }
    }

    fn exhaustive(source: usize, prefix: Vec<u32>, score: f32, left: usize) -> Vec<Finished> {
        let ended = score + log_chance(source, &prefix, END);
        let mut all = vec![Finished {
            tokens: prefix.clone(),
            score: ended,
        }];
        for token in (0..TOKENS).filter(|&token| token != END && left > 0) {
            let score = score + log_chance(source, &prefix, token);
            let longer = [&prefix[..], &[token]].concat();
            all.extend(exhaustive(source, longer, score, left - 1));
        }
        all
    }

    fn found(sources: usize, beam: usize, n_best: usize, max_tokens: usize) -> Vec<Vec<Finished>> {
        let mut asked = Search::new(beam);
        asked.n_best = n_best;
        search(&mut Hashed::default(), sources, asked, max_tokens).unwrap()
    }

    #[test]
    fn beam_of_one_is_greedy() {
        for (source, found) in found(20, 1, 1, 100).iter().enumerate() {
            let mut tokens = Vec::new();
            loop {
                let chance = |token: &u32| log_chance(source, &tokens, *token);
                let likeliest = (0..TOKENS).max_by(|a, b| chance(a).total_cmp(&chance(b)));
                match likeliest.unwrap() {
                    END => break,
                    token => tokens.push(token),
                }
            }
            assert_eq!(found.len(), 1);
            assert_eq!(found[0].tokens, tokens);
        }
    }

    #[test]
    fn wide_beam_is_exhaustive() {
        for (source, found) in found(5, 400, 30, 4).iter().enumerate() {
            let mut all = exhaustive(source, Vec::new(), 0.0, 4);
            all.sort_by(|a, b| b.score.total_cmp(&a.score));
            assert_eq!(found[..], all[..30]);
        }
    }

    #[test]
    fn beam_widens_to_the_number_asked_for() {
        assert_eq!(found(1, 2, 7, 20)[0].len(), 7);
    }

    #[test]
    fn a_source_with_no_finished_hypothesis_gets_an_empty_list() {
        for (source, found) in found(20, 1, 1, 0).iter().enumerate() {
            let chance = |token| log_chance(source, &[], token);
            let goes_on = (0..TOKENS).any(|token| chance(token) > chance(END));
            assert_eq!(found.is_empty(), goes_on);
        }
    }
}

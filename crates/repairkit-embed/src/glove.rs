//! GloVe: AdaGrad on `f(X_ij) (w_i · c_j + b_i + b_j - ln X_ij)²`.

use pulp::{Arch, Simd, WithSimd};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::corpus::Corpus;
use crate::matrix::{Matrix, Shared, padded, randomise};
use crate::simd::dot;
use crate::{Embeddings, Error, Progress, Settings, jobs};

const BATCH_PAIRS: usize = 20_000;

pub(crate) fn train(
    corpus: Corpus,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress),
) -> Result<Embeddings, Error> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
    let mut pairs = pairs(&corpus, settings);
    pairs.shuffle(&mut random);

    let (vocabulary, dimensions) = (corpus.tokens.len(), settings.dimensions);
    let mut words = initial(vocabulary, dimensions, &mut random)?;
    let mut contexts = initial(vocabulary, dimensions, &mut random)?;
    let shared = (words.share(), contexts.share());
    let batches: Vec<_> = pairs.chunks(BATCH_PAIRS).collect();
    jobs::run(&batches, settings, progress, |_, pairs| {
        Arch::new().dispatch(Batch {
            pairs,
            words: &shared.0,
            contexts: &shared.1,
            settings,
        });
    });
    drop(shared);

    let sums = (0..vocabulary).flat_map(|token| {
        let both = words.row(token).iter().zip(contexts.row(token));
        both.take(dimensions).map(|(word, context)| word + context)
    });
    Ok(Embeddings::new(corpus.tokens, dimensions, sums.collect()))
}

/// A non-zero cell of the co-occurrence matrix.
#[derive(Debug, PartialEq)]
struct Pair {
    word: u32,
    context: u32,
    log_count: f32,
    weight: f32,
}

/// Counts co-occurrences on both sides, each as one over the distance.
fn pairs(corpus: &Corpus, settings: &Settings) -> Vec<Pair> {
    let mut counts = FxHashMap::<(u32, u32), f64>::default();
    for sentence in &corpus.sentences {
        let words = &corpus.words[sentence.clone()];
        for (position, &word) in words.iter().enumerate() {
            for (distance, &other) in (1..=settings.window).zip(&words[position + 1..]) {
                // One entry stands for both orders, which are the same cell on the diagonal.
                let sides = if word == other { 2.0 } else { 1.0 };
                let count = counts.entry((word.min(other), word.max(other)));
                *count.or_default() += sides / distance as f64;
            }
        }
    }
    let mut pairs = Vec::with_capacity(2 * counts.len());
    for ((a, b), count) in counts {
        let pair = |word, context| Pair {
            word,
            context,
            log_count: count.ln() as f32,
            weight: (count as f32 / settings.x_max).min(1.0).powf(0.75),
        };
        pairs.push(pair(a, b));
        if a != b {
            pairs.push(pair(b, a));
        }
    }
    // The result must not depend on the order of a hash table.
    pairs.sort_unstable_by_key(|pair| (pair.word, pair.context));
    pairs
}

/// A row holds the padded vector, its AdaGrad sums, the bias and the bias's sum.
struct Row<'a> {
    vector: &'a mut [f32],
    squares: &'a mut [f32],
    bias: &'a mut f32,
    bias_square: &'a mut f32,
}

impl<'a> Row<'a> {
    #[inline(always)]
    fn new(row: &'a mut [f32], dimensions: usize) -> Self {
        let (vector, rest) = row.split_at_mut(padded(dimensions));
        let (squares, rest) = rest.split_at_mut(padded(dimensions));
        let (bias, bias_square) = rest.split_at_mut(1);
        Self {
            vector,
            squares,
            bias: &mut bias[0],
            bias_square: &mut bias_square[0],
        }
    }
}

fn initial(
    vocabulary: usize,
    dimensions: usize,
    random: &mut Xoshiro256PlusPlus,
) -> Result<Matrix, Error> {
    let mut matrix = Matrix::zeros(vocabulary, 2 * padded(dimensions) + 2)?;
    for row in matrix.padded_rows() {
        let row = Row::new(row, dimensions);
        let bound = 0.5 / dimensions as f32;
        randomise(&mut row.vector[..dimensions], bound, random);
        row.squares.fill(1.0);
        *row.bias_square = 1.0;
    }
    Ok(matrix)
}

struct Batch<'a, 'm> {
    pairs: &'a [Pair],
    words: &'a Shared<'m>,
    contexts: &'a Shared<'m>,
    settings: &'a Settings,
}

impl WithSimd for Batch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for pair in self.pairs {
            // Every thread locks a word before a context, so none can deadlock.
            let mut word = self.words.lock(pair.word);
            let mut context = self.contexts.lock(pair.context);
            let word = Row::new(&mut word, self.settings.dimensions);
            let context = Row::new(&mut context, self.settings.dimensions);

            let predicted = dot(simd, word.vector, context.vector) + *word.bias + *context.bias;
            let step = self.settings.learning_rate * pair.weight * (predicted - pair.log_count);
            let words = word.vector.iter_mut().zip(word.squares);
            let contexts = context.vector.iter_mut().zip(context.squares);
            for ((word, word_square), (context, context_square)) in words.zip(contexts) {
                let steps = (step * *context, step * *word);
                adagrad(word, word_square, steps.0);
                adagrad(context, context_square, steps.1);
            }
            adagrad(word.bias, word.bias_square, step);
            adagrad(context.bias, context.bias_square, step);
        }
    }
}

#[inline(always)]
fn adagrad(value: &mut f32, square: &mut f32, step: f32) {
    *value -= step / square.sqrt();
    *square += step * step;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Method;

    #[test]
    fn pairs_count_by_distance_within_the_window_and_sentence() {
        let corpus = Corpus::new([vec!["a", "b", "a", "c"], vec!["a", "b"]], 1).unwrap();
        let mut settings = Settings::new(Method::Glove);
        settings.window = 2;
        let count = |pair: &Pair| (pair.log_count.exp() * 2.0).round() / 2.0;
        let cells: Vec<_> = pairs(&corpus, &settings)
            .iter()
            .filter(|pair| pair.word <= pair.context)
            .map(|pair| (pair.word, pair.context, count(pair)))
            .collect();
        assert_eq!(cells, [(0, 0, 1.0), (0, 1, 3.0), (0, 2, 1.0), (1, 2, 0.5)]);
    }
}

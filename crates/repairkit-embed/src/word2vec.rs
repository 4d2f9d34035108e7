//! CBOW, skip-gram and fastText: logistic regression against sampled negatives.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::corpus::Corpus;
use crate::matrix::{Matrix, Shared, padded};
use crate::simd::{add_scaled, dot, exchange};
use crate::subwords::Subwords;
use crate::{Embeddings, Error, Method, Progress, Settings, jobs};

const BATCH_WORDS: usize = 10_000;
/// The learning rate ends at this share of its initial value.
const FINAL_RATE: f32 = 0.004;

pub(crate) fn train(
    corpus: Corpus,
    settings: &Settings,
    progress: &mut dyn FnMut(Progress),
) -> Result<Embeddings, Error> {
    let vocabulary = corpus.tokens.len();
    let (subwords, parts) = if settings.method == Method::FastText {
        let (subwords, parts) = Subwords::fit(&corpus.tokens, settings);
        (Some(subwords), parts)
    } else {
        (None, (0..vocabulary as u32).map(|own| vec![own]).collect())
    };
    let rows = vocabulary + subwords.as_ref().map_or(0, Subwords::row_count);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
    let mut input = Matrix::random(rows, settings.dimensions, &mut random)?;
    let mut output = Matrix::zeros(vocabulary, settings.dimensions)?;
    let model = Model {
        corpus: &corpus,
        settings,
        parts: &parts,
        input: input.share(),
        output: output.share(),
        noise: noise_table(&corpus.counts),
        keep: keep_chances(&corpus, settings.subsample),
        seed: random.next_u64(),
    };
    let in_one_batch =
        |a: &Range<usize>, b: &Range<usize>| a.start / BATCH_WORDS == b.start / BATCH_WORDS;
    let batches: Vec<_> = corpus.sentences.chunk_by(in_one_batch).collect();
    jobs::run(&batches, settings, progress, |epoch, sentences| {
        Arch::new().dispatch(Batch::new(&model, epoch, sentences));
    });
    drop(model);
    Ok(Embeddings::from_parts(
        corpus.tokens,
        &parts,
        input,
        subwords,
    ))
}

struct Model<'a> {
    corpus: &'a Corpus,
    settings: &'a Settings,
    /// For each token, the input rows whose mean is its vector.
    parts: &'a [Vec<u32>],
    input: Shared<'a>,
    output: Shared<'a>,
    noise: Vec<u32>,
    keep: Vec<f32>,
    seed: u64,
}

/// One thread's pass over some sentences.
struct Batch<'a, 'm> {
    model: &'a Model<'m>,
    epoch: usize,
    sentences: &'a [Range<usize>],
    random: Xoshiro256PlusPlus,
    rate: f32,
    /// Negatives are drawn ahead, so that their rows reach the cache in time.
    upcoming: [u32; 2],
    /// The vector that predicts.
    hidden: Vec<f32>,
    /// What one prediction asks to add to `hidden`.
    change: Vec<f32>,
    /// The sum of such changes over a window.
    total_change: Vec<f32>,
}

impl Model<'_> {
    #[inline(always)]
    fn negative(&self, random: &mut Xoshiro256PlusPlus) -> u32 {
        let word = self.noise[random.random_range(0..self.noise.len())];
        self.output.prefetch(word);
        word
    }
}

impl WithSimd for Batch<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Model {
            corpus, settings, ..
        } = *self.model;
        let (mut kept, mut context) = (Vec::new(), Vec::new());
        for sentence in self.sentences {
            let epochs_done = self.epoch as f32 + sentence.start as f32 / corpus.words.len() as f32;
            let left = 1.0 - epochs_done / settings.epochs as f32;
            self.rate = settings.learning_rate * left.max(FINAL_RATE);

            kept.clear();
            for &word in &corpus.words[sentence.clone()] {
                if self.random.random::<f32>() < self.model.keep[word as usize] {
                    kept.push(word);
                }
            }
            if kept.len() < 2 {
                continue;
            }
            for (position, &word) in kept.iter().enumerate() {
                // A random reach weighs near tokens more.
                let reach = self.random.random_range(1..=settings.window);
                context.clear();
                context.extend_from_slice(&kept[position.saturating_sub(reach)..position]);
                context.extend(kept[position + 1..].iter().take(reach));
                if settings.method == Method::Cbow {
                    self.learn(simd, &context, &[word]);
                } else {
                    self.learn(simd, &self.model.parts[word as usize], &context);
                }
            }
        }
    }
}

impl<'a, 'm> Batch<'a, 'm> {
    fn new(model: &'a Model<'m>, epoch: usize, sentences: &'a [Range<usize>]) -> Self {
        let position = epoch * model.corpus.words.len() + sentences[0].start;
        let zeros = vec![0.0; padded(model.settings.dimensions)];
        let mut random = Xoshiro256PlusPlus::seed_from_u64(model.seed ^ position as u64);
        Self {
            model,
            epoch,
            sentences,
            upcoming: std::array::from_fn(|_| model.negative(&mut random)),
            random,
            rate: 0.0,
            hidden: zeros.clone(),
            change: zeros.clone(),
            total_change: zeros,
        }
    }

    /// Teaches the mean of the `inputs` rows to predict each of `targets` in turn.
    ///
    /// Every input row receives the whole change, so their mean moves by that change too. The rows
    /// can therefore be read once and written once, however many targets there are.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, inputs: &[u32], targets: &[u32]) {
        let model = self.model;
        let share = 1.0 / inputs.len() as f32;
        self.hidden.fill(0.0);
        self.total_change.fill(0.0);
        for &row in inputs {
            add_scaled(simd, &mut self.hidden, share, &model.input.lock(row));
        }
        for &target in targets {
            self.change.fill(0.0);
            self.classify(simd, target, 1.0);
            for _ in 0..model.settings.negatives {
                let negative = self.next_negative();
                if negative != target {
                    self.classify(simd, negative, 0.0);
                }
            }
            add_scaled(simd, &mut self.hidden, 1.0, &self.change);
            add_scaled(simd, &mut self.total_change, 1.0, &self.change);
        }
        for &row in inputs {
            add_scaled(simd, &mut model.input.lock(row), 1.0, &self.total_change);
        }
    }

    #[inline(always)]
    fn next_negative(&mut self) -> u32 {
        let [next, second] = self.upcoming;
        self.upcoming = [second, self.model.negative(&mut self.random)];
        next
    }

    /// One gradient step of `sigmoid(hidden · output[word])` toward `label`.
    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, word: u32, label: f32) {
        let mut output = self.model.output.lock(word);
        let probability = 1.0 / (1.0 + (-dot(simd, &self.hidden, &output)).exp());
        let step = self.rate * (label - probability);
        exchange(simd, step, &self.hidden, &mut output, &mut self.change);
    }
}

/// Lists each token in proportion to `count^0.75`, so that a negative is one uniform draw.
fn noise_table(counts: &[u64]) -> Vec<u32> {
    let weights = counts.iter().map(|&count| (count as f64).powf(0.75));
    let slots = (16 * counts.len()).max(1 << 14) as f64;
    let slots_per_weight = slots / weights.clone().sum::<f64>();
    let (mut table, mut end) = (Vec::new(), 0.0);
    for (token, weight) in weights.enumerate() {
        end += weight * slots_per_weight;
        table.resize(end.round() as usize, token as u32);
    }
    table
}

/// The chance that an occurrence of each token survives word2vec's subsampling.
fn keep_chances(corpus: &Corpus, subsample: f64) -> Vec<f32> {
    if subsample == 0.0 {
        return vec![1.0; corpus.counts.len()];
    }
    let threshold = subsample * corpus.words.len() as f64;
    let ratios = corpus.counts.iter().map(|&count| threshold / count as f64);
    ratios.map(|ratio| (ratio.sqrt() + ratio) as f32).collect()
}

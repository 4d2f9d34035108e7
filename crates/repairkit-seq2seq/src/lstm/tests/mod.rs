//! The backward passes against finite differences, and the devices against each other.

#[cfg(feature = "wgpu")]
mod on_wgpu;

use super::layout::{Layout, Parts};
use super::learner::Hyperparameters;
use super::*;
use crate::device::Kind;
use crate::engine::Rule;
use crate::engine::cpu::{Cpu, Vectors};
use crate::{Device, Model, Pairs, Search, Settings};

fn hyperparameters(rule: Rule) -> Hyperparameters {
    Hyperparameters {
        dropout: Dropout {
            rate: 0.25,
            seed: 11,
        },
        embedding_rate: 0.2,
        label_smoothing: 0.0,
        rate: 0.05,
        rule,
        max_norm: 0.5,
        words: WordGradient::Wanted,
    }
}

/// Uneven lengths, an empty side, and tokens that are known, copied (twice) and out of reach.
fn pairs() -> Pairs {
    let texts = [
        ("a b rowCount c rowCount", "rowCount b"),
        ("c", "a c lost a"),
        ("b colCount a", "colCount a b"),
        ("", "c"),
        ("a b c b", ""),
    ];
    let split = |(source, target): (&'static str, &'static str)| {
        (source.split_whitespace(), target.split_whitespace())
    };
    texts.map(split).into_iter().collect()
}

fn changed(mut settings: Settings, assignments: &str) -> Settings {
    for (name, value) in assignments
        .split(' ')
        .filter_map(|word| word.split_once('='))
    {
        settings.set(name, value).unwrap();
    }
    settings
}

/// Between them they turn each setting on and off. No two sizes are equal where they may differ.
fn variants() -> Vec<Description> {
    let copying = changed(
        Settings::sequencer(),
        "embedding_size=3 encoder_size=5 decoder_size=7 min_count=4 initial_range=0.8 \
         initial_embedding_range=1",
    );
    let plain = changed(
        copying.clone(),
        "bidirectional=false bridge=false copy=false decoder_size=5 attention=scaled \
         shared_vocabulary=false min_count=2",
    );
    let unusual = changed(
        copying.clone(),
        "encoder_layers=1 decoder_layers=3 input_feeding=false attention=scaled unknown_slots=2 \
         part_buckets=5",
    );
    [copying, plain, unusual]
        .map(|settings| Description::fit(settings, &pairs()))
        .into()
}

fn batch(description: &Description) -> Batch {
    description.batch_of(&pairs(), &[0, 1, 2, 3, 4], &mut || false)
}

fn initial(description: &Description) -> Parts<Vec<f32>> {
    let layout = Layout::new(description);
    let mut weights = layout.initial_weights(description);
    if let Some(scale) = layout.scale {
        weights[DECODER][scale.offset] = 1.7;
    }
    weights
}

/// The summed loss, and its gradient with the tables' unused rows as zeros.
fn loss_and_gradient<E: Engine>(
    engine: E,
    description: &Description,
    weights: &Parts<Vec<f32>>,
) -> (f64, Parts<Vec<f32>>) {
    let graph = Graph::new(engine, Layout::new(description), weights).unwrap();
    let (losses, gradients) = graph.gradients(&batch(description), hyperparameters(Rule::Sgd));
    let mut dense = weights.each_ref().map(|part| vec![0.0; part.len()]);
    for gradient in gradients {
        let cols = gradient.values.window.cols;
        let values = graph.values(&gradient.values).unwrap();
        for (&row, values) in gradient.rows.iter().zip(values.chunks(cols)) {
            dense[gradient.part][row as usize * cols..][..cols].copy_from_slice(values);
        }
    }
    let losses = graph.values(&losses).unwrap().into_iter();
    (losses.map(f64::from).sum(), dense)
}

#[test]
fn gradients_agree_with_finite_differences() {
    const STEP: f32 = 4e-3;
    // What rounding the two losses to `f32` does to their difference quotient.
    const ROUNDING: f64 = 2e-4;
    let mut above_noise = std::collections::BTreeMap::<String, bool>::new();
    for description in variants() {
        let weights = initial(&description);
        let (unmoved, gradient) =
            loss_and_gradient(Cpu::new(Vectors::widest()), &description, &weights);
        for (index, part) in Layout::new(&description).parts.iter().enumerate() {
            for weight in &part.weights {
                let (mut error, mut size) = (0.0, 0.0);
                for at in weight.window.extent() {
                    let loss = |change: f32| {
                        let mut moved = weights.clone();
                        moved[index][at] += change;
                        loss_and_gradient(Cpu::new(Vectors::widest()), &description, &moved).0
                    };
                    let [left, right] =
                        [-STEP, STEP].map(|step| (loss(step) - unmoved) / f64::from(step));
                    let numeric = (left + right) / 2.0;
                    let analytic = f64::from(gradient[index][at]);
                    // A step across the kink of the bridge's rectifier spoils one side, not both.
                    let errors = [numeric, left, right].map(|slope| (slope - analytic).powi(2));
                    error += errors.into_iter().fold(f64::INFINITY, f64::min);
                    size += numeric.powi(2);
                }
                let (name, error, size) = (&weight.name, error.sqrt(), size.sqrt());
                let noise = ROUNDING * (weight.window.extent().len() as f64).sqrt();
                *above_noise.entry(name.clone()).or_default() |= size > 5.0 * noise;
                assert!(
                    error < 0.005 * size + noise,
                    "{name}: off by {error} of {size}"
                );
            }
        }
    }
    above_noise.retain(|_, checked| !*checked);
    assert!(
        above_noise.is_empty(),
        "too small to check in every variant: {above_noise:?}"
    );
}

fn assert_close(expected: &[f32], found: &[f32], tolerance: f32, what: &str) {
    assert_eq!(expected.len(), found.len(), "{what}");
    for (index, (expected, found)) in expected.iter().zip(found).enumerate() {
        let is_close = (expected - found).abs() < tolerance;
        assert!(is_close, "{what}[{index}]: {found} for {expected}");
    }
}

/// The loss and the weights after one step, and then a search's scores. At a `length` of 300, it has more
/// positions, tokens and state values than a GPU's cube has units or a product's tile has columns.
fn large_step(device: &Device, encoder_size: usize, length: usize) -> Vec<f32> {
    let words = |count: usize, step: usize| {
        let word = move |n: usize| (n * step % 400).to_string();
        (0..count).map(word).collect::<Vec<_>>()
    };
    let pairs = [
        (words(length, 1), words(4, 97)),
        (words(length * 9 / 10, 7), words(6, 63)),
    ];
    let pairs: Pairs = pairs.into_iter().collect();
    let mut settings = changed(
        Settings::small(),
        "embedding_size=9 decoder_size=11 min_count=1 vocabulary_size=290 max_source_tokens=300 \
         optimizer=sgd max_gradient_norm=100 dropout=0.25 embedding_dropout=0.2 \
         label_smoothing=0.1",
    );
    settings.model.encoder_size = encoder_size;
    let Model { blueprint, network } = Model::new(&settings, &pairs, device).unwrap();
    let mut learner = network.learner(&settings.training);
    let description = &blueprint.description;
    let batch = description.batch_of(&pairs, &[0, 1], &mut || false);
    let step = crate::network::Step {
        number: 1,
        learning_rate: 1.0,
        seed: 11,
    };
    learner.step(&batch, step).unwrap();
    let mut values = vec![learner.take_loss().unwrap()];
    let network = learner.network();
    values.extend(network.weights().unwrap().concat());
    let found = network.search(description, &batch.sources, Beam::new(Search::new(8), 2));
    let found = found.unwrap().concat();
    assert!(!found.is_empty());
    values.extend(found.iter().map(|finished| finished.score));
    values
}

#[test]
fn every_vector_width_agrees_with_the_scalar_code() {
    let step = |vectors| large_step(&Device(Kind::Cpu(vectors)), 135, 300);
    let available = Vectors::available();
    assert_eq!(available.last().unwrap().name(), Vectors::widest().name());
    let (scalar, widest) = (step(available[0]), step(Vectors::widest()));
    for &vectors in &available[1..] {
        let found = step(vectors);
        assert_close(&scalar, &found, 1e-4, vectors.name());
        // Every sum runs in one order, so the sets that fuse their multiply-adds give equal bits.
        assert!(found == widest, "{}", vectors.name());
    }
}

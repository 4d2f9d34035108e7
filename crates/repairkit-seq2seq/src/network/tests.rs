//! The backward passes against finite differences, and the devices against each other.

use super::layout::{Layout, Parts};
use super::*;
use crate::engine::Rule;
use crate::engine::cpu::Cpu;
use crate::{Attention, Pairs, Settings};

fn lesson(rule: Rule) -> Lesson {
    Lesson {
        dropout: Dropout {
            rate: 0.25,
            seed: 11,
        },
        embedding_rate: 0.2,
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

/// Between them they turn each setting on and off. No two sizes are equal where they may differ.
fn variants() -> Vec<Description> {
    let mut copying = Settings::sequencer();
    let model = &mut copying.model;
    (model.embedding_size, model.encoder_size, model.decoder_size) = (3, 5, 7);
    (
        model.min_count,
        model.initial_range,
        model.initial_embedding_range,
    ) = (4, 0.8, 1.0);
    let mut plain = copying.clone();
    let model = &mut plain.model;
    (
        model.bidirectional,
        model.bridge,
        model.copy,
        model.decoder_size,
    ) = (false, false, false, 5);
    (model.attention, model.shared_vocabulary, model.min_count) = (Attention::Scaled, false, 2);
    let mut unusual = copying.clone();
    let model = &mut unusual.model;
    (
        model.encoder_layers,
        model.decoder_layers,
        model.input_feeding,
    ) = (1, 3, false);
    (model.attention, model.unknown_slots, model.part_buckets) = (Attention::Scaled, 2, 5);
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
    let graph = Graph::new(engine, Layout::new(description), weights);
    let (losses, gradients) = graph.gradients(&batch(description), lesson(Rule::Sgd));
    let mut dense = weights.each_ref().map(|part| vec![0.0; part.len()]);
    for gradient in gradients {
        let cols = gradient.values.window.cols;
        for (&row, values) in gradient
            .rows
            .iter()
            .zip(graph.values(&gradient.values).chunks(cols))
        {
            dense[gradient.part][row as usize * cols..][..cols].copy_from_slice(values);
        }
    }
    (
        graph.values(&losses).into_iter().map(f64::from).sum(),
        dense,
    )
}

#[test]
fn gradients_agree_with_finite_differences() {
    const STEP: f32 = 4e-3;
    // What rounding the two losses to `f32` does to their difference quotient.
    const ROUNDING: f64 = 2e-4;
    let mut above_noise = std::collections::BTreeMap::<String, bool>::new();
    for description in variants() {
        let weights = initial(&description);
        let (unmoved, gradient) = loss_and_gradient(Cpu::default(), &description, &weights);
        for (index, part) in Layout::new(&description).parts.iter().enumerate() {
            for weight in &part.weights {
                let (mut error, mut size) = (0.0, 0.0);
                for at in weight.window.extent() {
                    let loss = |change: f32| {
                        let mut moved = weights.clone();
                        moved[index][at] += change;
                        loss_and_gradient(Cpu::default(), &description, &moved).0
                    };
                    let [left, right] =
                        [-STEP, STEP].map(|step| (loss(step) - unmoved) / f64::from(step));
                    let (numeric, analytic) =
                        ((left + right) / 2.0, f64::from(gradient[index][at]));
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

#[cfg(feature = "wgpu")]
mod on_wgpu {
    use std::io::Write;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;
    use crate::device::Kind;
    use crate::engine::gpu::Gpu;
    use crate::{Device, Model, Precision};

    fn adapter() -> Option<Gpu> {
        let gpu = Gpu::find(true);
        if gpu.is_none() {
            assert!(
                std::env::var_os("REPAIRKIT_NO_SKIP").is_none(),
                "no wgpu adapter"
            );
            // Straight to the stream, since the test harness hides what a passing test prints.
            writeln!(
                std::io::stderr(),
                "SKIPPED: no wgpu adapter; install Mesa's Vulkan drivers"
            )
            .unwrap();
        }
        gpu
    }

    fn assert_close(cpu: &[f32], gpu: &[f32], what: &str) {
        assert_eq!(cpu.len(), gpu.len(), "{what}");
        for (index, (cpu, gpu)) in cpu.iter().zip(gpu).enumerate() {
            assert!(
                (cpu - gpu).abs() < 1e-3,
                "{what}[{index}]: {cpu} on flex, {gpu} on wgpu"
            );
        }
    }

    #[test]
    fn loss_and_gradients_agree_with_flex() {
        let Some(gpu) = adapter() else { return };
        for description in variants() {
            let weights = initial(&description);
            let expected = loss_and_gradient(Cpu::default(), &description, &weights);
            let found = loss_and_gradient(gpu.clone(), &description, &weights);
            assert_close(&[expected.0 as f32], &[found.0 as f32], "loss");
            assert_close(&expected.1.concat(), &found.1.concat(), "gradient");
        }
    }

    /// More positions, tokens and state values than a cube has units, and large product tiles.
    #[test]
    fn a_model_larger_than_a_cube_agrees_with_flex() {
        let Some(gpu) = adapter() else { return };
        let words = |count: usize, step: usize| {
            (0..count)
                .map(|n| (n * step % 400).to_string())
                .collect::<Vec<_>>()
        };
        let pairs: Pairs = [(words(300, 1), words(4, 97)), (words(270, 7), words(6, 63))]
            .into_iter()
            .collect();
        let mut settings = Settings::small();
        (
            settings.model.embedding_size,
            settings.model.encoder_size,
            settings.model.decoder_size,
        ) = (9, 135, 11);
        (
            settings.model.min_count,
            settings.model.vocabulary_size,
            settings.model.max_source_tokens,
        ) = (1, 290, 300);
        let [flex, wgpu] = [Device::cpu(), Device(Kind::Gpu(gpu))].map(|device| {
            let model = Model::new(&settings, &pairs, &device).unwrap();
            let mut learner = model.network.learner([0; 4]);
            let batch = model.description.batch_of(&pairs, &[0, 1], &mut || false);
            learner.step(
                &batch,
                Lesson {
                    rate: 1.0,
                    max_norm: 100.0,
                    ..lesson(Rule::Sgd)
                },
            );
            (learner.take_loss(), learner.network().weights().concat())
        });
        assert_close(&[flex.0], &[wgpu.0], "loss");
        assert_close(&flex.1, &wgpu.1, "weights");
    }

    #[test]
    fn a_model_trained_on_either_device_searches_alike_on_the_other() {
        let Some(gpu) = adapter() else { return };
        let devices = [Device::cpu(), Device(Kind::Gpu(gpu))];
        let mut settings = variants().remove(0).settings;
        (settings.training.steps, settings.model.max_target_tokens) = (3, 5);
        (settings.training.optimizer, settings.training.learning_rate) =
            (crate::Optimizer::Adam, 0.02);
        let (pairs, folder) = (pairs(), tempfile::tempdir().unwrap());
        let [first, second] = [0, 1].map(|trained_on| {
            let model = Model::new(&settings, &pairs, &devices[trained_on]).unwrap();
            let mut trainer =
                crate::Trainer::new(model, &settings.training, &pairs, &pairs).unwrap();
            trainer
                .run(|_| std::ops::ControlFlow::Continue(()))
                .unwrap();
            trainer
                .into_model()
                .save(folder.path().join("model"), Precision::Full)
                .unwrap();
            let loaded =
                Model::load(folder.path().join("model"), &devices[1 - trained_on]).unwrap();
            loaded
                .predict(&[pairs.source(0), pairs.source(2)], Search::new(6))
                .concat()
        });
        assert_eq!(first.len(), 12);
        for (first, second) in first.iter().zip(&second) {
            assert_eq!(first.tokens, second.tokens);
            assert_close(&[first.score], &[second.score], "score");
        }
    }

    #[test]
    fn an_encoder_step_is_two_launches_each_way_and_training_reads_nothing_back() {
        let Some(gpu) = adapter() else { return };
        let description = variants().remove(0);
        let graph = Graph::new(
            gpu.clone(),
            Layout::new(&description),
            &initial(&description),
        );
        let mut learner = Box::new(graph).learner([2; 4]);
        let [short, long] = [10, 30].map(|length| {
            let batch = description.batch(&[vec!["a"; length]], &[(0, vec!["b"])], &mut || false);
            let before = gpu.counts.launches.load(Relaxed);
            learner.step(&batch, lesson(Rule::Adam([0.1, 0.001])));
            gpu.counts.launches.load(Relaxed) - before
        });
        let (steps, layers, directions, passes) = (20, 2, 2, 2);
        assert_eq!(long - short, 2 * steps * layers * directions * passes);
        assert_eq!(gpu.counts.read_backs.load(Relaxed), 0);
    }

    #[test]
    fn a_decoding_step_reads_back_once() {
        let Some(gpu) = adapter() else { return };
        let mut description = variants().remove(0);
        description.settings.model.max_target_tokens = 2;
        let graph = Graph::new(
            gpu.clone(),
            Layout::new(&description),
            &initial(&description),
        );
        let sources = description
            .sources(&[vec!["a", "x"], vec!["b"]], &mut || false)
            .0;
        let found = graph.search(&description, &sources, Search::new(60));
        assert!(found[0].iter().any(|finished| finished.tokens.len() == 2));
        assert_eq!(gpu.counts.read_backs.load(Relaxed), 3);
    }
}

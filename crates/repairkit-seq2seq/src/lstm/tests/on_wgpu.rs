//! The whole network on wgpu, against the processor.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::engine::gpu::tests::connection;
use crate::engine::gpu::{Gpu, WAITING_LAUNCHES};
use crate::lstm::learner::LstmLearner;
use crate::{Optimizer, Precision, Trainer};

const TOLERANCE: f32 = 1e-3;

fn graph(gpu: &Gpu, description: &Description) -> Graph<Gpu> {
    Graph::new(gpu.clone(), Layout::new(description), &initial(description)).unwrap()
}

/// The launches and the uploads of a training step on one pair of these lengths.
fn step_counts(gpu: &Gpu, description: &Description, source: usize, target: usize) -> [usize; 2] {
    let mut learner = LstmLearner::new(graph(gpu, description), &Settings::small().training);
    let batch = description.batch(&[vec!["a"; source]], &[(0, vec!["b"; target])], &mut || {
        false
    });
    let all = &gpu.counts;
    let counts = || [&all.launches, &all.uploads, &all.read_backs].map(|count| count.load(Relaxed));
    let before = counts();
    learner.descend(&batch, hyperparameters(Rule::Adam([0.1, 0.001])));
    assert_eq!(counts()[2], before[2], "training reads nothing back");
    learner.take_loss().unwrap();
    [0, 1].map(|count| counts()[count] - before[count])
}

#[test]
fn loss_and_gradients_agree_with_flex() {
    let Some(connection) = connection() else {
        return;
    };
    for description in variants() {
        let weights = initial(&description);
        let expected = loss_and_gradient(Cpu::new(Vectors::widest()), &description, &weights);
        let found = loss_and_gradient(Gpu::new(connection.clone()), &description, &weights);
        assert_close(&[expected.0 as f32], &[found.0 as f32], TOLERANCE, "loss");
        let [expected, found] = [expected.1.concat(), found.1.concat()];
        assert_close(&expected, &found, TOLERANCE, "gradient");
    }
}

/// The smaller encoder runs through time within its launches, and the larger step by step.
#[test]
fn a_model_larger_than_a_cube_agrees_with_flex() {
    let Some(connection) = connection() else {
        return;
    };
    for (size, length) in [(135, 300), (257, 10)] {
        let devices = [Device::cpu(), Device(Kind::Gpu(connection.clone()))];
        let [flex, wgpu] = devices.map(|device| large_step(&device, size, length));
        assert_close(&flex, &wgpu, TOLERANCE, &format!("size {size}"));
    }
}

#[test]
fn a_model_trained_on_either_device_searches_alike_on_the_other() {
    let Some(connection) = connection() else {
        return;
    };
    let devices = [Device::cpu(), Device(Kind::Gpu(connection))];
    let mut settings = variants().remove(0).settings;
    (settings.training.steps, settings.model.max_target_tokens) = (3, 5);
    (settings.training.optimizer, settings.training.learning_rate) = (Optimizer::Adam, 0.02);
    let (pairs, folder) = (pairs(), tempfile::tempdir().unwrap());
    let [first, second] = [0, 1].map(|trained_on| {
        let model = Model::new(&settings, &pairs, &devices[trained_on]).unwrap();
        let mut trainer = Trainer::new(model, &settings.training, &pairs, &pairs).unwrap();
        trainer.run(|_| ControlFlow::Continue(())).unwrap();
        let path = folder.path().join("model");
        let trained = trainer.try_into_model().unwrap();
        trained.save(&path, Precision::Full).unwrap();
        let loaded = Model::load(&path, &devices[1 - trained_on]).unwrap();
        let sources = [pairs.source(0), pairs.source(2)];
        let found = loaded.try_predict(&sources, Search::new(6));
        found.unwrap().concat()
    });
    assert_eq!(first.len(), 12);
    for (first, second) in first.iter().zip(&second) {
        assert_eq!(first.tokens, second.tokens);
        assert_close(&[first.score], &[second.score], TOLERANCE, "score");
    }
}

#[test]
fn threads_that_share_a_model_get_their_own_results() {
    let Some(connection) = connection() else {
        return;
    };
    let (settings, pairs) = (variants().remove(0).settings, pairs());
    let model = Model::new(&settings, &pairs, &Device(Kind::Gpu(connection))).unwrap();
    let attention = |pair: usize| {
        model
            .try_attention(&pairs.source(pair), &pairs.target(pair))
            .unwrap()
    };
    let alone = [0, 1, 2].map(attention);
    std::thread::scope(|scope| {
        for (pair, alone) in alone.iter().enumerate() {
            scope.spawn(move || (0..10).for_each(|_| assert_eq!(attention(pair), *alone)));
        }
    });
}

#[test]
fn a_longer_source_takes_no_more_launches() {
    let Some(gpu) = connection().map(Gpu::new) else {
        return;
    };
    let description = variants().remove(0);
    let [short, long] = [10, 200].map(|source| step_counts(&gpu, &description, source, 1));
    assert_eq!(short, long);
}

#[test]
fn decoder_steps_share_their_uploads() {
    let Some(gpu) = connection().map(Gpu::new) else {
        return;
    };
    let [launches, uploads] = step_counts(&gpu, &variants().remove(0), 5, 40);
    assert!(
        uploads <= launches.div_ceil(WAITING_LAUNCHES),
        "{uploads} for {launches}"
    );
    assert!(uploads < 40 / 2, "{uploads}");
}

#[test]
fn a_search_step_uploads_once_and_reads_back_once() {
    let Some(gpu) = connection().map(Gpu::new) else {
        return;
    };
    let description = variants().remove(0);
    let graph = graph(&gpu, &description);
    let (sources, _) = description.sources(&[vec!["a", "x"], vec!["b"]], &mut || false);
    let uploaded = gpu.counts.uploads.load(Relaxed);
    let found = graph
        .search(&description, &sources, Beam::new(Search::new(60), 2))
        .unwrap();
    assert!(found[0].iter().any(|finished| finished.tokens.len() == 2));
    assert_eq!(gpu.counts.read_backs.load(Relaxed), 3);
    assert_eq!(gpu.counts.uploads.load(Relaxed) - uploaded, 3);
}

//! What this repository's benchmarks need beyond the stable API.

use std::sync::Arc;

use crate::train::plan::Plan;
use crate::{Model, Pairs, Settings};

/// The indices of the pairs in each batch that training with `settings` would take.
pub fn batches(settings: &Settings, pairs: &Pairs) -> Vec<Vec<usize>> {
    let mut plan = Plan::new(pairs, settings.model.max_target_tokens);
    (0..settings.training.steps)
        .map(|step| plan.chosen(step, &settings.training).to_vec())
        .collect()
}

/// A call that runs the encoder forward and backward over `sources`, and waits for the device.
pub fn encoder_pass<'a>(model: &'a Model, sources: &[Vec<&str>]) -> impl Fn() + use<'a> {
    let sources = Arc::new(model.description.sources(sources, &mut || false).0);
    move || model.network.encoder_pass(&sources)
}

/// Floating-point operations a second of this crate's own product of two square matrices.
pub fn matmul_rate(size: usize, repeats: usize) -> f64 {
    use crate::engine::{Engine, Write, cpu::Cpu};
    let cpu = Cpu::default();
    let (operand, mut out) = (cpu.zeros(size, size), cpu.zeros(size, size));
    let started = std::time::Instant::now();
    cpu.enter(|| {
        (0..repeats)
            .for_each(|_| cpu.matmul(out.view_mut(), operand.view(), operand.view(), Write::Set));
    });
    (2 * size.pow(3) * repeats) as f64 / started.elapsed().as_secs_f64()
}

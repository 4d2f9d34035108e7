//! What this repository's benchmarks need beyond the stable API.

use std::sync::Arc;
use std::time::Instant;

use crate::device::Kind;
use crate::engine::cpu::{Cpu, Vectors};
#[cfg(feature = "wgpu")]
use crate::engine::gpu::Gpu;
use crate::engine::{Engine, Matrix, Write};
use crate::lstm::Graph;
use crate::lstm::layout::Layout;
use crate::train::plan::Plan;
use crate::{Device, Error, Model, Pairs, Settings};

/// The rows, depth and columns of a matrix product.
pub type Shape = [usize; 3];

/// The indices of the pairs in each batch that training with `settings` would take.
pub fn batches(settings: &Settings, pairs: &Pairs) -> Vec<Vec<usize>> {
    let mut plan = Plan::new(pairs, settings.model.max_target_tokens);
    (0..settings.training.steps)
        .map(|step| plan.chosen(step, &settings.training).to_vec())
        .collect()
}

/// A call that runs an LSTM's encoder forward and backward over `sources`, on the processor.
pub fn encoder_pass(
    model: &Model,
    sources: &[Vec<&str>],
) -> Result<impl Fn() -> Result<(), Error> + use<>, Error> {
    let layout = Layout::new(model.description());
    let weights = layout.join(&model.network.weights()?);
    let graph = Graph::new(Cpu::new(Vectors::widest()), layout, &weights)?;
    let sources = Arc::new(model.description().sources(sources, &mut || false).0);
    Ok(move || graph.encoder_pass(&sources))
}

/// Whether the processor can train with `bf16`.
pub fn has_bf16() -> bool {
    Device::cpu().has_bf16()
}

/// The processor with the named vector instructions, if it has them.
pub fn cpu_with(instructions: &str) -> Option<Device> {
    let mut available = Vectors::available().into_iter();
    let vectors = available.find(|vectors| vectors.name() == instructions)?;
    Some(Device(Kind::Cpu(vectors)))
}

/// Floating-point operations a second of this crate's own matrix product, at the best of five
/// rounds of `repeats`.
pub fn product_rate(device: &Device, shape: Shape, repeats: usize) -> Result<f64, Error> {
    fn engine_rate<E: Engine>(engine: &E, shape: Shape, repeats: usize) -> Result<f64, Error> {
        rate(engine, shape, repeats, |out, left, right| {
            engine.matmul(out.view_mut(), left.view(), right.view(), Write::Set);
        })
    }
    match &device.0 {
        Kind::Cpu(vectors) => engine_rate(&Cpu::new(*vectors), shape, repeats),
        #[cfg(feature = "wgpu")]
        Kind::Gpu(connection) => engine_rate(&Gpu::new(connection.clone()), shape, repeats),
    }
}

/// As [`product_rate`] for Burn's product on a GPU. `None` for the processor.
#[cfg(feature = "wgpu")]
pub fn burn_product_rate(
    device: &Device,
    shape: Shape,
    repeats: usize,
) -> Result<Option<f64>, Error> {
    use burn::backend::ops::FloatTensorOps;
    use burn_wgpu::CubeBackend;

    let Kind::Gpu(connection) = &device.0 else {
        return Ok(None);
    };
    let shaped = |matrix: &Matrix<Gpu>| {
        let shape = [matrix.window.rows, matrix.window.cols];
        CubeBackend::float_reshape(matrix.buffer.clone(), shape.into())
    };
    let gpu = Gpu::new(connection.clone());
    let found = rate(&gpu, shape, repeats, |out, left, right| {
        out.buffer = CubeBackend::float_matmul(shaped(left), shaped(right));
    });
    found.map(Some)
}

fn rate<E: Engine>(
    engine: &E,
    [rows, depth, cols]: Shape,
    repeats: usize,
    multiply: impl Fn(&mut Matrix<E>, &Matrix<E>, &Matrix<E>) + Sync,
) -> Result<f64, Error> {
    // Not zeros, which draw less power and so run at a higher clock.
    let filled = |rows: usize, cols: usize| {
        let values: Vec<f32> = (0..rows * cols).map(|index| (index as f32).sin()).collect();
        Ok(Matrix::<E>::new(engine.upload(&values)?, rows, cols))
    };
    let left = filled(rows, depth)?;
    let right = filled(depth, cols)?;
    let mut out = filled(rows, cols)?;
    let (last, mut best) = (filled(1, 1)?, f64::INFINITY);
    for _ in 0..5 {
        let started = Instant::now();
        engine.enter(|| (0..repeats).for_each(|_| multiply(&mut out, &left, &right)));
        // A GPU works in order, so any read waits for the products.
        engine.download(&last.buffer)?;
        best = best.min(started.elapsed().as_secs_f64());
    }
    Ok((2 * rows * depth * cols * repeats) as f64 / best)
}

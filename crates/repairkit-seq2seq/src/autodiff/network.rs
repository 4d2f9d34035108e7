//! A module with its weights on a device.

use burn::tensor::{Device as BurnDevice, Tensor};
use rayon::prelude::*;

use super::choice::Chances;
use super::fused::with_kernels;
use super::inputs::{Examples, floats, read};
use super::learner::ModuleLearner;
use super::stepper::Stepper;
use super::{Dropout, EncoderDecoder, Output, parameters};
use crate::engine::cpu::Cpu;
use crate::engine::{FLAT_COLS, Span};
use crate::network::{Batch, Description, Learner, Network, Shape, Sources, Weights};
use crate::{Device, Error, TrainingSettings};
use repairkit_sequence::beam::{Beam, Finished};

pub(super) struct ModuleNetwork<M> {
    pub module: M,
    /// End to end, in rows of [`FLAT_COLS`].
    pub weights: Tensor<2>,
    pub shapes: Vec<Shape>,
    pub device: Device,
    /// One for each thread, so that each reuses the memory that is in its own cache.
    cpus: Vec<Cpu>,
}

impl<M: EncoderDecoder> ModuleNetwork<M> {
    pub fn new(
        description: &Description,
        weights: &Weights,
        device: &Device,
    ) -> Result<Self, Error> {
        let module = M::new(description, &device.for_burn())?;
        let shapes = parameters::shapes(&module);
        device.guard(|| {
            let weights = flat(&shapes, weights, &device.for_burn());
            Self {
                module: parameters::load(module, &weights, None),
                weights,
                shapes,
                device: device.clone(),
                cpus: (0..rayon::current_num_threads())
                    .map(|_| device.host())
                    .collect(),
            }
        })
    }

    /// This thread's kernels.
    pub fn cpu(&self) -> &Cpu {
        &self.cpus[rayon::current_thread_index().unwrap_or(0) % self.cpus.len()]
    }

    /// The kernels for one of a step's shards. Going by the shard, and not by whichever thread
    /// takes it, keeps no more memory than the shards use at once.
    pub fn cpu_of_shard(&self, index: usize, shards: usize) -> Cpu {
        self.cpus[index * self.cpus.len().min(shards) / shards].among(shards)
    }

    pub fn set_weights(&mut self, weights: Tensor<2>) {
        self.module = parameters::load(self.module.clone(), &weights, None);
        self.weights = weights;
    }

    /// Reads a tensor that has a value for each weight.
    pub fn unflatten(&self, flat: &Tensor<2>) -> Result<Weights, Error> {
        let mut values = self.device.guard(|| read(flat.clone()))?.into_iter();
        let next = |shape: &Shape| values.by_ref().take(shape.size()).collect();
        Ok(self.shapes.iter().map(next).collect())
    }

    /// The indices of the targets of each shard. They do not depend on the number of threads.
    pub fn shards(&self, batch: &Batch) -> Vec<Vec<usize>> {
        let targets = batch.targets();
        let lengths = |&target: &usize| {
            let source = batch.sources().copied(targets.source_of(target));
            source.len() + targets.rows_of(target).count()
        };
        let mut order: Vec<usize> = (0..targets.count()).collect();
        order.sort_by_cached_key(lengths);
        let tokens: usize = order.iter().map(lengths).sum();
        let shards = match self.device.buffer_limit() {
            Some(_) => 1,
            None => tokens.div_ceil(M::SHARD_TOKENS).next_multiple_of(2),
        };
        // Each has an equal share of the tokens, so that the threads end together.
        let (mut found, mut before) = (vec![Vec::new(); shards], 0);
        for target in order {
            found[(before + lengths(&target) / 2) * shards / tokens].push(target);
            before += lengths(&target);
        }
        found.retain(|shard| !shard.is_empty());
        found
    }

    /// Decodes the batch, and gives each of its rows what `values` gives for that row of a shard.
    fn by_row<T: Clone + Default + Send>(
        &self,
        batch: &Batch,
        values: impl Fn(Output, &Examples) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let of_shard = |shard: &Vec<usize>| {
            let examples = Examples::new(batch, shard, &self.weights.device());
            let found = with_kernels(self.cpu(), || {
                let (_, output) = forward(&self.module, &examples, &mut Dropout::off());
                values(output, &examples)
            });
            examples.rows.into_iter().zip(found).collect::<Vec<_>>()
        };
        let found: Vec<_> = self
            .device
            .guard(|| self.shards(batch).par_iter().map(of_shard).collect())?;
        let mut by_row = vec![T::default(); batch.targets().rows()];
        for (row, value) in found.into_iter().flatten() {
            row.into_iter().for_each(|row| by_row[row] = value.clone());
        }
        Ok(by_row)
    }
}

impl<M: EncoderDecoder> Network for ModuleNetwork<M> {
    fn weights(&self) -> Result<Weights, Error> {
        self.unflatten(&self.weights)
    }

    fn losses(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        self.by_row(batch, |output, examples| {
            read(output.against(batch, examples).losses)
        })
    }

    fn likeliest(&self, batch: &Batch) -> Result<Vec<Option<u32>>, Error> {
        self.by_row(batch, |output, examples| {
            let (steps, sources) = (examples.inputs.dims()[1], batch.sources());
            let rows = Vec::from_iter(0..examples.rows.len());
            let span = |row: &usize| sources.spans[examples.owners[row / steps]];
            let spans: Vec<Span> = rows.iter().map(span).collect();
            let (priors, runs) = (vec![0.0; rows.len()], Span::end_to_end(vec![1; rows.len()]));
            let chances = Chances::new(self.cpu(), output, &rows, &spans, sources);
            let best = chances.best(&priors, &runs, 0, 1).into_iter().flatten();
            best.map(|best| Some(best.first()?.token)).collect()
        })
    }

    fn search(
        &self,
        description: &Description,
        sources: &Sources,
        beam: Beam,
    ) -> Result<Vec<Vec<Finished>>, Error> {
        self.device.guard(|| {
            with_kernels(self.cpu(), || {
                let mut stepper = Stepper::new(self, description, sources, beam.allows_unknown());
                beam.run(&mut stepper, sources.count())
            })
        })?
    }

    fn learner(self: Box<Self>, settings: &TrainingSettings) -> Box<dyn Learner> {
        Box::new(ModuleLearner::new(*self, settings))
    }

    fn attention(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        let lengths = batch.sources().packing.lengths.iter();
        let longest = lengths.copied().max().unwrap_or(0);
        let rows = self.by_row(batch, |output, _| {
            let Some(copying) = output.copying else {
                return Vec::new();
            };
            let length = copying.attention.dims()[2];
            let padded = |row: &[f32]| [row, &vec![0.0; longest - length]].concat();
            read(copying.attention).chunks(length).map(padded).collect()
        });
        Ok(rows?.concat())
    }

    fn generation_logits(&self, batch: &Batch) -> Result<Vec<f32>, Error> {
        self.by_row(batch, |output, _| {
            let gate = output.copying.map(|copying| copying.gate);
            gate.map_or_else(Vec::new, read)
        })
    }
}

/// Decodes whole targets at once.
pub(super) fn forward<M: EncoderDecoder>(
    module: &M,
    examples: &Examples,
    dropout: &mut Dropout,
) -> (M::Memory, Output) {
    let memory = module.encode(&examples.sources, dropout);
    let inputs = examples.inputs.clone();
    let output = module.decode(&memory, inputs, &mut M::Cache::default(), dropout);
    (memory, output)
}

/// An empty weight gives zeros.
pub(super) fn flat(shapes: &[Shape], weights: &Weights, device: &BurnDevice) -> Tensor<2> {
    let values = shapes.iter().zip(weights).flat_map(|(shape, values)| {
        let filled = values.iter().copied().chain(std::iter::repeat(0.0));
        filled.take(shape.size())
    });
    let rows = shapes
        .iter()
        .map(Shape::size)
        .sum::<usize>()
        .div_ceil(FLAT_COLS);
    let values = values.chain(std::iter::repeat(0.0)).take(rows * FLAT_COLS);
    floats(values, [rows, FLAT_COLS], device)
}

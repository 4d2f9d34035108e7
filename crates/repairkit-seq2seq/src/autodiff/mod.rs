//! An architecture from ordinary Burn modules.
//!
//! Implement [`EncoderDecoder`] for a [`Module`], and register [`Autodiff`] of it. That supplies
//! the loss with copying, gradients by Burn's autodiff, the optimiser, exact resuming and the search.
//! The layers of [`fused`] make it faster. The crate `repairkit-transformer` is a whole example.

mod choice;
mod dropout;
pub mod fused;
mod inputs;
mod learner;
mod network;
mod optimiser;
mod output;
mod parameters;
mod rows;
mod stepper;

use std::iter::zip;
use std::marker::PhantomData;

use burn::module::Module;
use burn::tensor::{Device as BurnDevice, Int, Tensor};

pub use self::dropout::Dropout;
pub use self::inputs::SourceBatch;
use self::network::ModuleNetwork;
pub use self::output::{Copying, Output, TargetBatch};
pub use self::rows::Rows;
use crate::lstm::Lstm;
use crate::network::{Architecture, Description, Network, Shape, Weights};
use crate::{Device, Error, Settings};

/// A Burn module that reads sources and writes targets from left to right.
///
/// Its float parameters must be all of its state. They start from the run's seed and not from
/// Burn's initialisers: matrices as Glorot's uniform, the tables named `source_embedding` and
/// `target_embedding` within `initial_embedding_range`, a norm's `gamma` as 1, and the rest as 0.
/// A [variant of the LSTM](crate::ArchitectureSettings::lstm_variant) starts as the LSTM does.
pub trait EncoderDecoder: Module + Sync + 'static {
    /// What settings and model folders call it.
    const NAME: &'static str;

    /// The processor takes a batch in shards of about this many tokens, side by side, since Burn
    /// runs most operations there on one thread. Small ones fit the cache and need less padding.
    /// A network that takes one operation for each token is faster with large ones.
    const SHARD_TOKENS: usize = 768;

    /// What the encoder gives the decoder, with a row for each source.
    type Memory: Rows;

    /// What the decoder keeps of earlier steps, with a row for each hypothesis.
    type Cache: Rows + Default;

    /// Settings to start from, by name. Each must name this architecture.
    fn presets() -> Vec<(&'static str, Settings)>;

    /// Refuses settings that it cannot be built with.
    fn check(_settings: &Settings) -> Result<(), Error> {
        Ok(())
    }

    /// A module of the right shape.
    fn new(description: &Description, device: &BurnDevice) -> Result<Self, Error>;

    /// Reads a batch of sources.
    fn encode(&self, sources: &SourceBatch, dropout: &mut Dropout) -> Self::Memory;

    /// Predicts the token after each of `inputs`, which are rows of the target's table:
    /// `[hypotheses, steps]`. Each source has equally many hypotheses, and those are adjacent.
    ///
    /// Training passes whole targets and an empty cache. A search passes one step at a time.
    /// While the cache is empty, each source has one hypothesis.
    fn decode(
        &self,
        memory: &Self::Memory,
        inputs: Tensor<2, Int>,
        cache: &mut Self::Cache,
        dropout: &mut Dropout,
    ) -> Output;

    /// A loss of your own, which training adds to that of the tokens. Sum it over the targets, and
    /// take no mean: a batch comes in shards, and is then divided by its number of targets.
    ///
    /// It moves the weights, but is no part of the losses that are reported or validated on.
    fn further_loss(
        &self,
        _memory: &Self::Memory,
        _output: &Output,
        _targets: &TargetBatch,
    ) -> Option<Tensor<1>> {
        None
    }
}

/// The [`Architecture`] of an [`EncoderDecoder`].
pub struct Autodiff<M>(PhantomData<fn() -> M>);

impl<M: EncoderDecoder> Autodiff<M> {
    /// Ready to be registered.
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<M: EncoderDecoder> Default for Autodiff<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: EncoderDecoder> Architecture for Autodiff<M> {
    fn name(&self) -> &str {
        M::NAME
    }

    fn presets(&self) -> Vec<(&str, Settings)> {
        M::presets()
    }

    fn check(&self, settings: &Settings) -> Result<(), Error> {
        M::check(settings)
    }

    fn shapes(&self, description: &Description) -> Result<Vec<Shape>, Error> {
        // Burn's modules allocate a parameter only when it is first read.
        let module = M::new(description, &BurnDevice::flex())?;
        Ok(parameters::shapes(&module))
    }

    fn initial_weights(&self, description: &Description) -> Result<Weights, Error> {
        let shapes = self.shapes(description)?;
        let mut weights = parameters::initial(&shapes, description.settings());
        if description.settings().architecture.has_lstm_shape() {
            let of_lstm = zip(
                Lstm.shapes(description)?,
                Lstm.initial_weights(description)?,
            );
            for (shape, values) in of_lstm {
                if let Some(place) = shape.place_in(&shapes) {
                    weights[place] = values;
                }
            }
        }
        Ok(weights)
    }

    fn network(
        &self,
        description: &Description,
        weights: &Weights,
        device: &Device,
    ) -> Result<Box<dyn Network>, Error> {
        let network = ModuleNetwork::<M>::new(description, weights, device)?;
        Ok(Box::new(network))
    }
}

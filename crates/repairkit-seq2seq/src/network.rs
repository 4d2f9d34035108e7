//! What an architecture implements.

use repairkit_sequence::beam::{Beam, Finished};

pub use crate::batch::{Batch, Description, Sources, Targets};
use crate::engine::Rule;
use crate::{Device, Error, Optimizer, Settings, Side, TrainingSettings};

/// The values of each of an architecture's [weights](Architecture::shapes), in their order.
pub type Weights = Vec<Vec<f32>>;

/// A kind of network.
pub trait Architecture: Send + Sync {
    /// What settings and model folders call it.
    fn name(&self) -> &str;

    /// Settings to start from, by name. Each must name this architecture.
    fn presets(&self) -> Vec<(&str, Settings)>;

    /// Refuses settings that it cannot be built with. They have passed [`Settings::check`].
    fn check(&self, _settings: &Settings) -> Result<(), Error> {
        Ok(())
    }

    /// Its weights. It should not allocate them, since a model that is too large is refused by this.
    fn shapes(&self, description: &Description) -> Result<Vec<Shape>, Error>;

    /// Weights to start from, which the seed alone decides.
    fn initial_weights(&self, description: &Description) -> Result<Weights, Error>;

    /// Puts weights on a device.
    fn network(
        &self,
        description: &Description,
        weights: &Weights,
        device: &Device,
    ) -> Result<Box<dyn Network>, Error>;
}

/// A weight's name in a model folder, and its dimensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The embedding tables' start with `source_embedding` and `target_embedding`, so that they can
    /// be filled and frozen.
    pub name: String,
    /// The last varies fastest.
    pub dimensions: Vec<usize>,
}

/// Weights on a device, and what can be computed with them. Results by row follow [`Targets`].
pub trait Network: Send + Sync {
    /// Reads the weights back.
    fn weights(&self) -> Result<Weights, Error>;

    /// The negative log-likelihood of each row's expected token.
    fn losses(&self, batch: &Batch) -> Result<Vec<f32>, Error>;

    /// The likeliest token at each row.
    fn likeliest(&self, batch: &Batch) -> Result<Vec<Option<u32>>, Error>;

    /// Runs `beam` on a [scorer](repairkit_sequence::beam::Scorer) of these sources.
    fn search(
        &self,
        description: &Description,
        sources: &Sources,
        beam: Beam,
    ) -> Result<Vec<Vec<Finished>>, Error>;

    /// Adds an optimiser, with no steps taken.
    fn learner(self: Box<Self>, settings: &TrainingSettings) -> Box<dyn Learner>;

    /// Each row's attention weights, padded to the longest source, if it has any to show.
    fn attention(&self, _batch: &Batch) -> Result<Vec<f32>, Error> {
        Ok(Vec::new())
    }

    /// Each row's logit of generating rather than copying, if it has any to show.
    fn generation_logits(&self, _batch: &Batch) -> Result<Vec<f32>, Error> {
        Ok(Vec::new())
    }

    /// The encoder's state at each token, source after source, if it has any to show.
    fn states(&self, _sources: &Sources) -> Result<Vec<f32>, Error> {
        Ok(Vec::new())
    }
}

/// A network with its optimiser. Its weights and moments must be all of its state, so that a run
/// can be resumed exactly.
pub trait Learner: Send {
    /// Takes one step on the batch's summed loss, divided by its number of targets. Applying
    /// `label_smoothing` is its job.
    fn step(&mut self, batch: &Batch, step: Step) -> Result<(), Error>;

    /// The summed loss of the steps since the last call, or NaN if a gradient was not finite.
    fn take_loss(&mut self) -> Result<f32, Error>;

    /// Adam's first and second moments. Those of a weight that Adam does not update are not read.
    fn moments(&self) -> Result<[Weights; 2], Error>;

    /// Goes back to a checkpoint. The moments of a weight that Adam does not update are empty.
    fn restore(&mut self, weights: &Weights, moments: &[Weights; 2]) -> Result<(), Error>;

    /// The network as it is now.
    fn network(&self) -> &dyn Network;
}

/// What differs from one training step to the next.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Counted from 1.
    pub number: usize,
    /// After warm-up and decay.
    pub learning_rate: f32,
    /// The source of all the step's randomness, such as dropout.
    pub seed: u32,
}

pub(crate) fn fingerprint(weights: &[Vec<f32>]) -> u64 {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    for values in weights {
        hash.update(bytemuck::cast_slice(values));
    }
    hash.digest()
}

impl Shape {
    /// How many values it has.
    pub fn size(&self) -> usize {
        self.dimensions
            .iter()
            .fold(1, |size, &length| length.saturating_mul(size))
    }

    /// The side whose embedding table it is, if it is one.
    pub fn table_of(&self) -> Option<Side> {
        match self.name.split('.').next() {
            Some("source_embedding") => Some(Side::Source),
            Some("target_embedding") => Some(Side::Target),
            _ => None,
        }
    }

    /// The index among `others` of the same weight in another architecture: it has these
    /// dimensions, and this name or this side's table.
    pub(crate) fn place_in(&self, others: &[Self]) -> Option<usize> {
        others.iter().position(|other| {
            let is_same_table = self.table_of().is_some() && self.table_of() == other.table_of();
            (is_same_table || self.name == other.name) && self.dimensions == other.dimensions
        })
    }
}

impl Step {
    pub(crate) fn rule(self, optimizer: Optimizer) -> Rule {
        let correction = |beta| (1.0 - f64::from(beta).powf(self.number as f64)) as f32;
        match optimizer {
            Optimizer::Sgd => Rule::Sgd,
            Optimizer::Adam => Rule::Adam(Rule::BETAS.map(correction)),
        }
    }
}

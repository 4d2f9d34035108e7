//! A training step: Burn's autodiff, clipping by the global norm, and the optimiser.

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::inputs::{Examples, read};
use super::network::{ModuleNetwork, flat, forward};
use super::{Dropout, EncoderDecoder, parameters};
use crate::engine::Rule;
use crate::network::{Batch, Learner, Network, Step, Weights};
use crate::{Error, Optimizer, TrainingSettings};

pub(super) struct ModuleLearner<M> {
    network: ModuleNetwork<M>,
    settings: TrainingSettings,
    /// For each weight, whether it is trained.
    is_tracked: Vec<bool>,
    /// Adam's two, from the first step on.
    moments: Option<[Tensor<1>; 2]>,
    /// The loss and the gradient's norm, each summed since the loss was last taken.
    totals: Option<Tensor<1>>,
}

impl<M: EncoderDecoder> ModuleLearner<M> {
    pub fn new(network: ModuleNetwork<M>, settings: &TrainingSettings) -> Self {
        let shapes = network.shapes.iter();
        Self {
            is_tracked: shapes
                .map(|shape| !settings.freeze_embeddings || shape.table_of().is_none())
                .collect(),
            settings: settings.clone(),
            moments: None,
            totals: None,
            network,
        }
    }

    /// The summed loss, and the gradient of what is minimised. Each shard has a graph of its own,
    /// and they are added in order, so the result is the same at any number of threads.
    fn gradient(&self, batch: &Batch, seed: u32) -> Option<[Tensor<1>; 2]> {
        let (module, weights) = (&self.network.module, &self.network.weights);
        let smoothing = self.settings.label_smoothing;
        let of_shard = |(index, shard): (usize, &Vec<usize>)| {
            let module = parameters::load(module.clone(), weights, Some(&self.is_tracked));
            let examples = Examples::new(batch, shard, &weights.device().autodiff());
            let mut dropout =
                Dropout::new(self.settings.dropout, u64::from(seed) << 32 | index as u64);
            let (memory, output) = forward(&module, &examples, &mut dropout);
            let targets = output.against(batch, &examples);
            let loss = targets.losses.clone().sum();
            let mut objective = loss.clone();
            if smoothing > 0.0 {
                let uniform = (output.uniform_losses() * targets.is_token.clone()).sum();
                objective = objective * (1.0 - smoothing) + uniform * smoothing;
            }
            if let Some(further) = module.further_loss(&memory, &output, &targets) {
                objective = objective + further.sum();
            }
            let gradient = parameters::gradient(&module, objective.backward());
            [loss.inner(), gradient]
        };
        let shards = self.network.shards(batch);
        let shards: Vec<_> = shards.par_iter().enumerate().map(of_shard).collect();
        shards
            .into_iter()
            .reduce(|[loss, gradient], [more_loss, more]| [loss + more_loss, gradient + more])
    }

    fn descend(&mut self, batch: &Batch, step: Step) {
        let Some([loss, gradient]) = self.gradient(batch, step.seed) else {
            return;
        };
        let targets = batch.targets().count() as f32;
        let most = self.settings.max_gradient_norm;
        let norm = gradient.clone().square().sum().sqrt() / targets;
        let gradient = gradient * (norm.clone().clamp_min(most).recip() * (most / targets));
        let change = match self.settings.optimizer {
            Optimizer::Sgd => gradient * step.learning_rate,
            Optimizer::Adam => {
                let [first, second] = self.take_moments();
                let ([beta_1, beta_2], corrections) = (Rule::BETAS, step.corrections());
                let first = first * beta_1 + gradient.clone() * (1.0 - beta_1);
                let second = second * beta_2 + gradient.square() * (1.0 - beta_2);
                self.moments = Some([first.clone(), second.clone()]);
                first * (step.learning_rate / corrections[0])
                    / ((second / corrections[1]).sqrt() + Rule::EPSILON)
            }
        };
        self.network
            .set_weights(self.network.weights.clone() - change);
        let totals = Tensor::cat(vec![loss, norm], 0);
        self.totals = Some(match self.totals.take() {
            Some(earlier) => earlier + totals,
            None => totals,
        });
    }

    fn take_moments(&mut self) -> [Tensor<1>; 2] {
        let zeros = || [(); 2].map(|()| self.network.weights.zeros_like());
        self.moments.take().unwrap_or_else(zeros)
    }
}

impl<M: EncoderDecoder> Learner for ModuleLearner<M> {
    fn step(&mut self, batch: &Batch, step: Step) -> Result<(), Error> {
        let device = self.network.device.clone();
        device.guard(|| self.descend(batch, step))
    }

    fn take_loss(&mut self) -> Result<f32, Error> {
        let totals = self.totals.take();
        Ok(match self.network.device.guard(|| totals.map(read))? {
            Some(totals) if totals[1].is_finite() => totals[0],
            Some(_) => f32::NAN,
            None => 0.0,
        })
    }

    fn moments(&self) -> Result<[Weights; 2], Error> {
        let Some([first, second]) = &self.moments else {
            let shapes = self.network.shapes.iter();
            let zeros: Weights = shapes.map(|shape| vec![0.0; shape.size()]).collect();
            return Ok([zeros.clone(), zeros]);
        };
        let read = |moment| self.network.unflatten(moment);
        Ok([read(first)?, read(second)?])
    }

    fn restore(&mut self, weights: &Weights, moments: &[Weights; 2]) -> Result<(), Error> {
        let device = self.network.device.clone();
        device.guard(|| {
            let upload = |values: &Weights| flat(&self.network.shapes, values, &device.for_burn());
            self.moments = Some(moments.each_ref().map(upload));
            self.network.set_weights(upload(weights));
        })
    }

    fn network(&self) -> &dyn Network {
        &self.network
    }
}

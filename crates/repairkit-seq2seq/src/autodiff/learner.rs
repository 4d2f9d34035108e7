//! A training step: Burn's autodiff on each shard of a batch, then the optimiser.

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::fused::with_kernels;
use super::inputs::{Examples, read};
use super::network::{ModuleNetwork, flat, forward};
use super::optimiser::{Descent, Moments};
use super::{Dropout, EncoderDecoder, parameters};
use crate::engine::{self, Engine};
use crate::network::{Batch, Learner, Network, Step, Weights};
use crate::{Error, TrainingSettings};

pub(super) struct ModuleLearner<M> {
    network: ModuleNetwork<M>,
    settings: TrainingSettings,
    /// For each weight, whether it is trained.
    is_tracked: Vec<bool>,
    moments: Moments,
    /// The loss and the gradient's squared norm, each summed since the loss was last taken.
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
            moments: Moments::Zero,
            totals: None,
            network,
        }
    }

    /// A shard's summed loss, and each weight's gradient of what is minimised. It has a graph of
    /// its own.
    fn gradients(
        &self,
        batch: &Batch,
        shard: &[usize],
        mut dropout: Dropout,
    ) -> (Tensor<1>, Vec<Tensor<1>>) {
        let (module, weights) = (&self.network.module, &self.network.weights);
        let smoothing = self.settings.label_smoothing;
        let module = parameters::load(module.clone(), weights, Some(&self.is_tracked));
        let examples = Examples::new(batch, shard, &weights.device().autodiff());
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
        drop((memory, output));
        (
            loss.inner(),
            parameters::gradients(&module, objective.backward()),
        )
    }

    fn descend(&mut self, batch: &Batch, step: Step) {
        let (rate, seed) = (self.settings.dropout, step.seed);
        let shards = self.network.shards(batch);
        let of_shard = |(index, shard): (usize, &Vec<usize>)| {
            let dropout = Dropout::new(engine::Dropout { rate, seed }.at(index));
            let cpu = self.network.cpu_of_shard(index, shards.len());
            let rounding = cpu.with_bf16().filter(|_| self.settings.bf16);
            with_kernels(&rounding.unwrap_or(cpu), || {
                self.gradients(batch, shard, dropout)
            })
        };
        let (losses, gradients): (Vec<_>, _) = shards.par_iter().enumerate().map(of_shard).unzip();
        let Some(loss) = losses.into_iter().reduce(Tensor::add) else {
            return;
        };
        let descent = Descent {
            rule: step.rule(self.settings.optimizer),
            rate: step.learning_rate,
            max_norm: self.settings.max_gradient_norm,
            gradient_scale: 1.0 / batch.targets().count() as f32,
        };
        let weights = self.network.weights.clone();
        let moments = std::mem::take(&mut self.moments);
        let next = descent.apply(
            &self.network.cpu_of_shard(0, 1),
            weights,
            moments,
            gradients,
        );
        self.network.set_weights(next.weights);
        self.moments = next.moments;
        let totals = Tensor::cat(vec![loss, next.squared_norm], 0);
        self.totals = Some(match self.totals.take() {
            Some(earlier) => earlier + totals,
            None => totals,
        });
    }
}

impl<M: EncoderDecoder> Learner for ModuleLearner<M> {
    fn step(&mut self, batch: &Batch, step: Step) -> Result<(), Error> {
        let (device, cpu) = (self.network.device.clone(), self.network.cpu().clone());
        // CubeCL keeps a GPU's queue for each thread, so that work stays on this one.
        device.guard(|| match device.buffer_limit() {
            Some(_) => self.descend(batch, step),
            None => cpu.enter(|| self.descend(batch, step)),
        })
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
        let apart = || self.moments.clone().apart(&self.network.weights);
        let [first, second] = self.network.device.guard(apart)?;
        let read = |moment| self.network.unflatten(moment);
        Ok([read(&first)?, read(&second)?])
    }

    fn restore(&mut self, weights: &Weights, moments: &[Weights; 2]) -> Result<(), Error> {
        let device = self.network.device.clone();
        device.guard(|| {
            let upload = |values: &Weights| flat(&self.network.shapes, values, &device.for_burn());
            self.moments = Moments::Apart(moments.each_ref().map(upload).into());
            self.network.set_weights(upload(weights));
        })
    }

    fn network(&self) -> &dyn Network {
        &self.network
    }
}

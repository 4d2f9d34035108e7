//! Clipping by the global norm, and the update of the flat weights.

use std::iter::zip;

use burn::tensor::Tensor;
use burn_flex::Flex;
use rayon::prelude::*;

use super::fused::Operand;
use crate::engine::cpu::Cpu;
use crate::engine::{Engine, FLAT_COLS, Matrix, Rule, Update};

/// One step on weights of `[rows, FLAT_COLS]`.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    pub rule: Rule,
    pub rate: f32,
    pub max_norm: f32,
    /// Applied to the gradient before it is clipped.
    pub gradient_scale: f32,
}

/// Adam's first and second moments, each of the weights' shape.
#[derive(Clone, Default)]
pub(super) enum Moments {
    /// SGD never leaves this.
    #[default]
    Zero,
    /// For a GPU, whose buffers have a limit.
    Apart(Box<[Tensor<2>; 2]>),
    /// Side by side in each row, as the processor's kernel takes them.
    Joined(Box<Tensor<2>>),
}

impl Moments {
    pub fn apart(self, weights: &Tensor<2>) -> [Tensor<2>; 2] {
        match self {
            Self::Zero => [(); 2].map(|()| weights.zeros_like()),
            Self::Apart(moments) => *moments,
            Self::Joined(both) => [0, FLAT_COLS].map(|at| both.clone().narrow(1, at, FLAT_COLS)),
        }
    }

    fn joined(self, weights: &Tensor<2>) -> Tensor<2> {
        match self {
            Self::Joined(both) => *both,
            other => Tensor::cat(other.apart(weights).into(), 1),
        }
    }
}

/// What a step gives.
pub(super) struct Descended {
    pub weights: Tensor<2>,
    pub moments: Moments,
    /// Of the gradient.
    pub squared_norm: Tensor<1>,
}

impl Descent {
    /// `shards` has each shard's gradient of each weight. They are added in order, so the result is
    /// the same at any number of threads.
    pub fn apply(
        self,
        cpu: &Cpu,
        weights: Tensor<2>,
        moments: Moments,
        shards: Vec<Vec<Tensor<1>>>,
    ) -> Descended {
        let matrices = |shard: &Vec<Tensor<1>>| shard.iter().map(matrix).collect();
        let gradients: Option<Vec<Vec<_>>> = shards.iter().map(matrices).collect();
        let Some((old, gradients)) = matrix(&weights).zip(gradients) else {
            return self.plain(weights, moments, shards);
        };
        let moments = match self.rule {
            Rule::Sgd => None,
            Rule::Adam(_) => matrix(&moments.joined(&weights)),
        };
        self.fused(cpu, &old, moments, &gradients)
    }

    pub fn plain(
        self,
        weights: Tensor<2>,
        moments: Moments,
        shards: Vec<Vec<Tensor<1>>>,
    ) -> Descended {
        let mut gradient = weights.zeros_like().flatten::<1>(0, 1);
        for shard in shards {
            let shard = Tensor::cat(shard, 0);
            let used = 0..shard.dims()[0];
            gradient = gradient
                .clone()
                .slice_assign(used.clone(), gradient.slice(used) + shard);
        }
        let squared_norm = gradient.clone().square().sum();
        let norm = squared_norm.clone().sqrt() * self.gradient_scale;
        let scale = norm.clamp_min(self.max_norm).recip() * (self.max_norm * self.gradient_scale);
        let gradient = (gradient * scale).reshape(weights.dims());
        let (change, moments) = match self.rule {
            Rule::Sgd => (gradient, moments),
            Rule::Adam(corrections) => {
                let [beta_1, beta_2] = Rule::BETAS;
                let [first, second] = moments.apart(&weights);
                let first = first * beta_1 + gradient.clone() * (1.0 - beta_1);
                let second = second * beta_2 + gradient.square() * (1.0 - beta_2);
                let spread = (second.clone() / corrections[1]).sqrt() + Rule::EPSILON;
                let change = first.clone() / corrections[0] / spread;
                (change, Moments::Apart([first, second].into()))
            }
        };
        Descended {
            weights: weights - change * self.rate,
            moments,
            squared_norm,
        }
    }

    fn fused(
        self,
        cpu: &Cpu,
        weights: &Matrix<Cpu>,
        mut moments: Option<Matrix<Cpu>>,
        shards: &[Vec<Matrix<Cpu>>],
    ) -> Descended {
        let rows = weights.window.rows;
        let mut gradient = cpu.matrix(rows, FLAT_COLS);
        add_up(gradient.buffer.storage_mut(), shards);
        let (mut squares, mut squared_norm) = (cpu.matrix(rows, 1), cpu.matrix(1, 1));
        cpu.sum_squares(squares.view_mut(), gradient.view());
        cpu.sum_all_rows(squared_norm.view_mut(), squares.view());
        // The module's parameters are views of the old weights.
        let mut weights = cpu.copied(weights.view());
        let update = Update {
            gradient: gradient.view(),
            rows: &Vec::from_iter(0..rows as u32),
            squared_norm: squared_norm.view(),
            gradient_scale: self.gradient_scale,
            max_norm: self.max_norm,
            rate: self.rate,
            rule: self.rule,
        };
        let mut none = cpu.matrix(rows, 0);
        cpu.update(
            weights.view_mut(),
            moments.as_mut().unwrap_or(&mut none).view_mut(),
            update,
        );
        let joined =
            |both: Matrix<Cpu>| Moments::Joined(Tensor::from_primitive::<Flex>(both.buffer).into());
        Descended {
            weights: Tensor::from_primitive::<Flex>(
                weights.buffer.reshape([rows, FLAT_COLS].into()),
            ),
            moments: moments.map(joined).unwrap_or_default(),
            squared_norm: Tensor::from_primitive::<Flex>(squared_norm.buffer),
        }
    }
}

fn matrix<const D: usize>(tensor: &Tensor<D>) -> Option<Matrix<Cpu>> {
    Operand::of(tensor).map(|operand| operand.matrix)
}

/// Writes the sums over the shards end to end, and zeros after them.
fn add_up(mut flat: &mut [f32], shards: &[Vec<Matrix<Cpu>>]) {
    let place = |gradient: &Matrix<Cpu>| flat.split_off_mut(..gradient.window.cols);
    let places: Vec<_> = shards[0].iter().map_while(place).collect();
    flat.fill(0.0);
    places
        .into_par_iter()
        .enumerate()
        .for_each(|(weight, sums)| {
            let mut terms = shards.iter().map(|shard| {
                let Matrix { buffer, window } = &shard[weight];
                &buffer.storage::<f32>()[window.extent()]
            });
            sums.copy_from_slice(terms.next().unwrap_or_default());
            terms.for_each(|terms| zip(&mut *sums, terms).for_each(|(sum, term)| *sum += term));
        });
}

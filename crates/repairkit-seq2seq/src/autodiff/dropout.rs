//! Dropout that a run can repeat.

use burn::tensor::Tensor;

use super::fused::{Operand, kernels, operation};
use super::inputs::floats;
use crate::engine::cpu::Cpu;
use crate::engine::{self, Engine, Matrix};

/// Dropout whose masks follow from the run's seed and the step's number. Outside training it does
/// nothing.
///
/// `burn::nn::Dropout` draws from one generator for the whole process, so a resumed run would differ.
pub struct Dropout {
    masks: engine::Dropout,
    /// How many it has drawn.
    drawn: usize,
}

impl Dropout {
    /// Zeroes a share of the values, and scales the others up to keep their mean.
    pub fn apply<const D: usize>(&mut self, values: Tensor<D>) -> Tensor<D> {
        if self.masks.rate == 0.0 {
            return values;
        }
        self.drawn += 1;
        let (mask, dimensions) = (self.masks.at(self.drawn), values.dims());
        let Some((cpu, input)) = kernels().zip(Operand::of(&values)) else {
            let factors = (0..values.shape().num_elements() as u32).map(mask.factors());
            let factors = floats(factors, dimensions, &values.device());
            return values * factors;
        };
        let masked = move |values: &Matrix<Cpu>| {
            let mut kept = cpu.copied(values.view());
            cpu.dropout(kept.view_mut(), mask);
            kept
        };
        let output = masked(&input.matrix);
        operation([&input], output, dimensions, move |slopes| {
            [masked(&slopes)]
        })
    }

    pub(super) fn new(masks: engine::Dropout) -> Self {
        Self { masks, drawn: 0 }
    }

    pub(super) fn off() -> Self {
        Self::new(engine::Dropout::NONE)
    }
}

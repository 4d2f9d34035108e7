//! Layer normalisation as one operation.

use burn::module::{Module, Param};
use burn::nn::Initializer;
use burn::tensor::module::layer_norm;
use burn::tensor::{Device, Tensor};

use super::{Operand, kernels, operation};

const EPSILON: f64 = 1e-5;

/// `(x - mean) / √(variance + 10⁻⁵) · gamma + beta` over the last dimension, as
/// [`burn::nn::LayerNorm`].
#[derive(Module, Debug)]
pub struct LayerNorm {
    /// `[size]`.
    pub gamma: Param<Tensor<1>>,
    /// `[size]`.
    pub beta: Param<Tensor<1>>,
}

impl LayerNorm {
    /// For vectors of `size`.
    pub fn new(size: usize, device: &Device) -> Self {
        Self {
            gamma: Initializer::Ones.init([size], device),
            beta: Initializer::Zeros.init([size], device),
        }
    }

    /// `input` is `[..., size]`.
    pub fn forward<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let (gamma, beta) = (self.gamma.val(), self.beta.val());
        fused(&input, &gamma, &beta)
            .unwrap_or_else(|| layer_norm(input, gamma, Some(beta), EPSILON))
    }
}

fn fused<const D: usize>(
    input: &Tensor<D>,
    gamma: &Tensor<1>,
    beta: &Tensor<1>,
) -> Option<Tensor<D>> {
    let (cpu, dimensions) = (kernels()?, input.dims());
    let size = [dimensions[D - 1]];
    assert_eq!([gamma.dims(), beta.dims()], [size; 2], "a norm's size");
    let (input, gamma, beta) = (Operand::of(input)?, Operand::of(gamma)?, Operand::of(beta)?);
    let (output, kept) = cpu.normalise(input.view(), [gamma.view(), beta.view()], EPSILON as f32);
    let gains = gamma.matrix.clone();
    Some(operation(
        [&input, &gamma, &beta],
        output,
        dimensions,
        move |d_output| cpu.normalise_backward(kept, gains.view(), d_output.view()),
    ))
}

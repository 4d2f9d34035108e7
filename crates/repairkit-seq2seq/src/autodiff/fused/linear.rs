//! A linear layer on the tuned matrix product.

use burn::module::{Module, Param};
use burn::nn::LinearConfig;
use burn::tensor::{Device, Tensor};

use super::{Operand, kernels, operation};
use crate::engine::cpu::Cpu;
use crate::engine::{Engine, Matrix, Write};

/// `x W + b`, as [`burn::nn::Linear`].
#[derive(Module, Debug)]
pub struct Linear {
    /// `[inputs, outputs]`.
    pub weight: Param<Tensor<2>>,
    /// `[outputs]`.
    pub bias: Option<Param<Tensor<1>>>,
}

impl Linear {
    /// With a bias.
    pub fn new(inputs: usize, outputs: usize, device: &Device) -> Self {
        let burn::nn::Linear { weight, bias } = LinearConfig::new(inputs, outputs).init(device);
        Self { weight, bias }
    }

    /// The same with no bias.
    pub fn without_bias(self) -> Self {
        Self { bias: None, ..self }
    }

    /// `[..., inputs]` becomes `[..., outputs]`.
    pub fn forward<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let (weight, bias) = (self.weight.val(), self.bias.as_ref().map(Param::val));
        fused(&input, &weight, bias.as_ref())
            .unwrap_or_else(|| burn::tensor::module::linear(input, weight, bias))
    }
}

fn fused<const D: usize>(
    input: &Tensor<D>,
    weight: &Tensor<2>,
    bias: Option<&Tensor<1>>,
) -> Option<Tensor<D>> {
    let (cpu, mut dimensions) = (kernels()?, input.dims());
    let [inputs, outputs] = weight.dims();
    assert_eq!(dimensions[D - 1], inputs, "a linear layer's inputs");
    dimensions[D - 1] = outputs;
    let (input, weight) = (Operand::of(input)?, Operand::of(weight)?);
    let backward = {
        let (cpu, input, weight) = (cpu.clone(), input.matrix.clone(), weight.matrix.clone());
        move |d_output: &Matrix<Cpu>| {
            [
                cpu.product(d_output.view(), weight.view().t(), Write::Set),
                cpu.product(input.view().t(), d_output.view(), Write::Set),
            ]
        }
    };
    let Some(bias) = bias else {
        let output = cpu.product(input.view(), weight.view(), Write::Set);
        let backward = move |d_output| backward(&d_output);
        return Some(operation([&input, &weight], output, dimensions, backward));
    };
    let bias = Operand::of(bias)?;
    let output = cpu.product(input.view(), weight.view(), Write::Bias(bias.view()));
    let backward = move |d_output| {
        let ([d_input, d_weight], mut d_bias) = (backward(&d_output), cpu.matrix(1, outputs));
        cpu.sum_all_rows(d_bias.view_mut(), d_output.view());
        [d_input, d_weight, d_bias]
    };
    Some(operation(
        [&input, &weight, &bias],
        output,
        dimensions,
        backward,
    ))
}

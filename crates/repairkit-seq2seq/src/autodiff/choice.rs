//! A decoder's best next tokens, which the host chooses with the LSTM's kernels.

use burn::tensor::{Tensor, TensorData};
use burn_flex::FlexTensor;
use repairkit_sequence::beam::Continuation;

use super::Output;
use super::fused::Operand;
use super::inputs::read;
use crate::Error;
use crate::engine::cpu::Cpu;
use crate::engine::{Copying, Engine, Groups, Matrix, Span};
use crate::network::Sources;

/// The kernels' `exp` stops at `e⁻⁸⁰`, so a token that a module has ruled out is only this unlikely.
const RULED_OUT: f32 = -78.0;

/// The chance of each token after some rows of an [`Output`].
pub(super) struct Chances<'a> {
    cpu: &'a Cpu,
    values: Matrix<Cpu>,
}

impl<'a> Chances<'a> {
    /// `rows` count over hypotheses and steps, and `spans` has the source of each.
    pub fn new(
        cpu: &'a Cpu,
        output: Output,
        rows: &[usize],
        spans: &[Span],
        sources: &Sources,
    ) -> Self {
        let (vocabulary, rows) = (
            output.logits.dims()[2],
            Groups::singles(rows.iter().copied()),
        );
        let last_copied = sources.copied.iter().max().map_or(0, |&id| id as usize);
        let copies = output.copying.is_some();
        let tokens = if copies {
            last_copied.max(vocabulary) + 1
        } else {
            vocabulary
        };
        let mut values = cpu.matrix(rows.len(), tokens);
        let mut fill = |cols, tensor| {
            cpu.sum_rows(values.view_mut().cols(cols), on_host(tensor).view(), &rows);
        };
        fill(0..vocabulary, output.logits);
        let weights = output.copying.map(|copying| {
            let [hypotheses, steps, _] = copying.attention.dims();
            fill(
                vocabulary..vocabulary + 1,
                copying.gate.expand([hypotheses, steps, 1]),
            );
            cpu.gathered(on_host(copying.attention).view(), &rows)
        });
        let copying = weights.as_ref().map(|weights| Copying {
            weights: weights.view(),
            spans,
            tokens: &sources.copied,
        });
        cpu.distribution(values.view_mut(), vocabulary, copying);
        Self { cpu, values }
    }

    /// As [`Engine::best_tokens`].
    pub fn best(
        mut self,
        priors: &[f32],
        runs: &[Span],
        first_token: usize,
        count: usize,
    ) -> Result<Vec<Vec<Continuation>>, Error> {
        let values = self.values.view_mut();
        let mut best = self
            .cpu
            .best_tokens(values, priors, runs, first_token, count)?;
        for run in &mut best {
            run.retain(|next| next.score - priors[next.row] > RULED_OUT);
        }
        Ok(best)
    }
}

fn on_host(tensor: Tensor<3>) -> Matrix<Cpu> {
    if let Some(operand) = Operand::of(&tensor) {
        return operand.matrix;
    }
    let [hypotheses, steps, cols] = tensor.dims();
    let values = TensorData::new(read(tensor), [hypotheses * steps * cols]);
    Matrix::new(FlexTensor::from_data(values), hypotheses * steps, cols)
}

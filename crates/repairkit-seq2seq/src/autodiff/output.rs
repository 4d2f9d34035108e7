//! From a decoder's output to the probabilities of tokens.

use burn::tensor::activation::{log_sigmoid, log_softmax, sigmoid};
use burn::tensor::{Int, Tensor};

use super::fused::cross_entropy;
use super::inputs::{Examples, floats, indices};
use crate::network::Batch;

/// Keeps the logarithm finite where a token has no chance at all.
const LEAST_PROBABILITY: f32 = 1e-30;

/// What a decoder predicts at each step. The chance of a token `w` is
/// `p_gen · softmax(logits)[w] + (1 − p_gen) · Σ attention[i]`, over the source positions `i` that
/// hold `w` (See et al., 2017).
pub struct Output {
    /// `[hypotheses, steps, target vocabulary]`.
    pub logits: Tensor<3>,
    /// It must be there exactly if the setting `copy` is on.
    pub copying: Option<Copying>,
}

/// The pointer into the source.
#[derive(Clone)]
pub struct Copying {
    /// `[hypotheses, steps, source length]`, summing to 1 over a source's tokens.
    pub attention: Tensor<3>,
    /// `[hypotheses, steps, 1]`: the logit of `p_gen`.
    pub gate: Tensor<3>,
}

/// What a decoder should have written, padded to the longest target. Each tensor is
/// `[targets, steps, 1]`, and the end marker is a step.
#[non_exhaustive]
pub struct TargetBatch {
    /// Each token's number in the target vocabulary. A token that can only be copied is 0, the
    /// unknown token, as is padding.
    pub tokens: Tensor<3, Int>,
    /// 1 at a token and 0 at padding. Multiply a loss by it.
    pub is_token: Tensor<3>,
    /// The negative log-likelihood of each token, and 0 at padding.
    pub losses: Tensor<3>,
}

impl Output {
    pub(super) fn against(&self, batch: &Batch, examples: &Examples) -> TargetBatch {
        let ([targets, steps, vocabulary], device) = (self.logits.dims(), self.logits.device());
        let expected = |row: &Option<usize>| row.map(|row| batch.targets().expected(row));
        let expected: Vec<Option<u32>> = examples.rows.iter().map(expected).collect();
        let known = expected
            .iter()
            .map(|token| token.map(|id| id as usize).filter(|&id| id < vocabulary));
        let column = [targets, steps, 1];
        let is_real = expected.iter().map(|token| f32::from(token.is_some()));
        let is_real = floats(is_real, column, &device);
        let tokens = known.clone().map(|id| id.unwrap_or(0));
        let generating = cross_entropy(&self.logits, tokens.clone());
        let with_losses = |losses: Tensor<3>| TargetBatch {
            losses: losses * is_real.clone(),
            is_token: is_real,
            tokens: indices(tokens, column, &device),
        };
        let Some(Copying { attention, gate }) = self.copying.clone() else {
            return with_losses(generating);
        };
        let length = attention.dims()[2];
        let holds = expected.iter().enumerate().flat_map(|(index, &expected)| {
            let source = batch.sources().copied(examples.owners[index / steps]);
            (0..length).map(move |at| f32::from(source.get(at).copied() == expected))
        });
        let copied = (attention * floats(holds, [targets, steps, length], &device)).sum_dim(2);
        let generated = (-generating).exp()
            * floats(
                known.clone().map(|id| f32::from(id.is_some())),
                column,
                &device,
            );
        let probability = sigmoid(gate.clone()) * generated + sigmoid(-gate) * copied;
        with_losses(-(probability + LEAST_PROBABILITY).log())
    }

    /// `[targets, steps, 1]`: the mean over the vocabulary of the loss of generating each token.
    pub(super) fn uniform_losses(&self) -> Tensor<3> {
        let losses = -log_softmax(self.logits.clone(), 2).mean_dim(2);
        match &self.copying {
            Some(copying) => losses - log_sigmoid(copying.gate.clone()),
            None => losses,
        }
    }
}

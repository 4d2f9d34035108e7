//! From a decoder's output to the probabilities of tokens.

use burn::tensor::activation::{log_sigmoid, log_softmax, sigmoid, softmax};
use burn::tensor::{Int, Tensor};

use super::inputs::{Examples, floats, indices, read};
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

/// An [`Output`] on the host, with a row for each hypothesis and step.
pub(super) struct Probabilities {
    generated: Vec<f32>,
    vocabulary: usize,
    copied: Vec<f32>,
    length: usize,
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
        let columns = indices(known.clone().map(|id| id.unwrap_or(0)), column, &device);
        let generated = log_softmax(self.logits.clone(), 2).gather(2, columns.clone());
        let with_losses = |losses: Tensor<3>| TargetBatch {
            losses: losses * is_real.clone(),
            is_token: is_real,
            tokens: columns,
        };
        let Some(Copying { attention, gate }) = self.copying.clone() else {
            return with_losses(-generated);
        };
        let length = attention.dims()[2];
        let holds = expected.iter().enumerate().flat_map(|(index, &expected)| {
            let source = batch.sources().copied(examples.owners[index / steps]);
            (0..length).map(move |at| f32::from(source.get(at).copied() == expected))
        });
        let copied = (attention * floats(holds, [targets, steps, length], &device)).sum_dim(2);
        let generated =
            generated.exp() * floats(known.map(|id| f32::from(id.is_some())), column, &device);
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

    pub(super) fn probabilities(self) -> Probabilities {
        let vocabulary = self.logits.dims()[2];
        let mut generated = softmax(self.logits, 2);
        let (mut copied, mut length) = (Vec::new(), 0);
        if let Some(Copying { attention, gate }) = self.copying {
            length = attention.dims()[2];
            generated = generated * sigmoid(gate.clone());
            copied = read(attention * sigmoid(-gate));
        }
        Probabilities {
            generated: read(generated),
            vocabulary,
            copied,
            length,
        }
    }
}

impl Probabilities {
    /// Fills `probabilities` with those of a row's tokens. `source` holds what copying each position gives.
    pub fn of_row(&self, row: usize, source: &[u32], probabilities: &mut Vec<f32>) {
        probabilities.clear();
        probabilities.extend(&self.generated[row * self.vocabulary..][..self.vocabulary]);
        let copied = &self.copied[row * self.length..][..self.length];
        for (&token, probability) in source.iter().zip(copied) {
            probabilities.resize(probabilities.len().max(token as usize + 1), 0.0);
            probabilities[token as usize] += probability;
        }
    }
}

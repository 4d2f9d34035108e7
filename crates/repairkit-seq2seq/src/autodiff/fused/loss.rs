//! The softmax over the vocabulary and its loss, as one operation.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;

use super::{Operand, kernels, operation};
use crate::autodiff::inputs::indices;
use crate::engine::{Engine, Span};

/// `[targets, steps, 1]`: `-ln softmax(logits)[token]`, with one of `tokens` for each step.
pub(crate) fn cross_entropy(
    logits: &Tensor<3>,
    tokens: impl Iterator<Item = usize> + Clone,
) -> Tensor<3> {
    let [targets, steps, _] = logits.dims();
    let column = [targets, steps, 1];
    fused(logits, tokens.clone().map(|id| id as u32).collect(), column).unwrap_or_else(|| {
        let tokens = indices(tokens, column, &logits.device());
        -log_softmax(logits.clone(), 2).gather(2, tokens)
    })
}

fn fused(logits: &Tensor<3>, tokens: Vec<u32>, column: [usize; 3]) -> Option<Tensor<3>> {
    let (cpu, logits) = (kernels()?, Operand::of(logits)?);
    let (mut d_logits, mut losses) = (cpu.copied(logits.view()), cpu.matrix(tokens.len(), 2));
    cpu.token_loss(d_logits.view_mut(), &tokens, 0.0, None, losses.view_mut());
    let output = cpu.copied(losses.view().cols(0..1));
    Some(operation([&logits], output, column, move |d_losses| {
        let no_source = (&Span::end_to_end(vec![0; tokens.len()])[..], &[][..]);
        let (losses, mut unused) = (
            (losses.view(), d_losses.view()),
            cpu.matrix(tokens.len(), 1),
        );
        cpu.token_loss_backward(
            d_logits.view_mut(),
            &tokens,
            no_source,
            losses,
            unused.view_mut(),
        );
        [d_logits]
    }))
}

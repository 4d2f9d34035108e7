//! Multi-head attention (Vaswani et al., 2017).
//!
//! `burn::nn::attention::MultiHeadAttention` keeps its cache private, and a beam search must reorder it.

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use repairkit_seq2seq::autodiff::fused::{Linear, attention};

use crate::settings::Sizes;

/// Projected keys and values, each `[batch, length, size]`.
pub(crate) type KeysAndValues = (Tensor<3>, Tensor<3>);

/// `softmax(Q Kᵀ / √d + mask) V` for each head, then one projection of them all.
#[derive(Module, Debug)]
pub(crate) struct Attention {
    query: Linear,
    key: Linear,
    value: Linear,
    output: Linear,
    heads: usize,
}

impl Attention {
    pub fn new(sizes: Sizes, device: &Device) -> Self {
        let linear = || Linear::new(sizes.model, sizes.model, device).without_bias();
        Self {
            query: linear(),
            key: linear(),
            value: linear(),
            output: linear(),
            heads: sizes.heads,
        }
    }

    /// `states` is `[batch, length, size]`.
    pub fn keys_and_values(&self, states: Tensor<3>) -> KeysAndValues {
        (self.key.forward(states.clone()), self.value.forward(states))
    }

    /// `states` is `[batch, queries, size]`, and `mask` broadcasts to `[batch, queries, length]`.
    pub fn forward(
        &self,
        states: Tensor<3>,
        (keys, values): KeysAndValues,
        mask: Option<Tensor<3>>,
    ) -> Tensor<3> {
        let queries = self.query.forward(states);
        self.output
            .forward(attention(queries, keys, values, mask, self.heads))
    }
}

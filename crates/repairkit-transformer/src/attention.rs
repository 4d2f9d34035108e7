//! Multi-head attention (Vaswani et al., 2017).
//!
//! `burn::nn::attention::MultiHeadAttention` keeps its cache private, and a beam search must reorder it.

use burn::module::Module;
use burn::nn::{Linear, LinearConfig};
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};

use crate::settings::Sizes;

/// Projected keys and values, each `[batch, heads, length, size / heads]`.
pub type KeysAndValues = (Tensor<4>, Tensor<4>);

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
        let linear = || {
            LinearConfig::new(sizes.model, sizes.model)
                .with_bias(false)
                .init(device)
        };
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
        let keys = self.split_heads(self.key.forward(states.clone()));
        (keys, self.split_heads(self.value.forward(states)))
    }

    /// `states` is `[batch, queries, size]`, and `mask` broadcasts to `[batch, queries, length]`.
    pub fn forward(
        &self,
        states: Tensor<3>,
        (keys, values): KeysAndValues,
        mask: Option<Tensor<3>>,
    ) -> Tensor<3> {
        let [batch, queries, size] = states.dims();
        let scale = ((size / self.heads) as f32).sqrt().recip();
        let mut scores = self
            .split_heads(self.query.forward(states) * scale)
            .matmul(keys.transpose());
        if let Some(mask) = mask {
            scores = scores + mask.unsqueeze_dim(1);
        }
        let context = softmax(scores, 3).matmul(values);
        self.output
            .forward(context.swap_dims(1, 2).reshape([batch, queries, size]))
    }

    fn split_heads(&self, states: Tensor<3>) -> Tensor<4> {
        let [batch, length, size] = states.dims();
        states
            .reshape([batch, length, self.heads, size / self.heads])
            .swap_dims(1, 2)
    }
}

//! Encoder and decoder layers. Each block normalises its input and is added to it, which trains
//! with less warm-up than normalising the sum (Xiong et al., 2020).

use burn::module::Module;
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor};
use repairkit_seq2seq::autodiff::Dropout;
use repairkit_seq2seq::autodiff::fused::{History, LayerNorm, Linear};

use crate::attention::{Attention, KeysAndValues};
use crate::settings::Sizes;

#[derive(Module, Debug)]
pub(crate) struct EncoderLayer {
    norm: LayerNorm,
    attention: Attention,
    feed_forward: FeedForward,
}

#[derive(Module, Debug)]
pub(crate) struct DecoderLayer {
    norm: LayerNorm,
    attention: Attention,
    source_norm: LayerNorm,
    pub source_attention: Attention,
    feed_forward: FeedForward,
}

#[derive(Module, Debug)]
struct FeedForward {
    norm: LayerNorm,
    inner: Linear,
    outer: Linear,
}

impl EncoderLayer {
    pub fn new(sizes: Sizes, device: &Device) -> Self {
        Self {
            norm: LayerNorm::new(sizes.model, device),
            attention: Attention::new(sizes, device),
            feed_forward: FeedForward::new(sizes, device),
        }
    }

    /// `states` is `[sources, length, size]`.
    pub fn forward(
        &self,
        states: Tensor<3>,
        padding: Tensor<3>,
        dropout: &mut Dropout,
    ) -> Tensor<3> {
        let normed = self.norm.forward(states.clone());
        let own = self.attention.keys_and_values(normed.clone());
        let states = states + dropout.apply(self.attention.forward(normed, own, Some(padding)));
        self.feed_forward.forward(states, dropout)
    }
}

impl DecoderLayer {
    pub fn new(sizes: Sizes, device: &Device) -> Self {
        Self {
            norm: LayerNorm::new(sizes.model, device),
            attention: Attention::new(sizes, device),
            source_norm: LayerNorm::new(sizes.model, device),
            source_attention: Attention::new(sizes, device),
            feed_forward: FeedForward::new(sizes, device),
        }
    }

    /// Attention to the target so far. `states` is `[hypotheses, steps, size]`, and its keys and
    /// values join those of the steps before.
    pub fn read_target(
        &self,
        states: Tensor<3>,
        (keys, values): &mut (History, History),
        future: Option<Tensor<3>>,
        dropout: &mut Dropout,
    ) -> Tensor<3> {
        let normed = self.norm.forward(states.clone());
        let new = self.attention.keys_and_values(normed.clone());
        let all = (keys.append(new.0), values.append(new.1));
        states + dropout.apply(self.attention.forward(normed, all, future))
    }

    /// Attention to the source, and the feed-forward block. `states` is `[sources, queries, size]`.
    pub fn read_source(
        &self,
        states: Tensor<3>,
        source: KeysAndValues,
        padding: Tensor<3>,
        dropout: &mut Dropout,
    ) -> Tensor<3> {
        let normed = self.source_norm.forward(states.clone());
        let attended = self.source_attention.forward(normed, source, Some(padding));
        self.feed_forward
            .forward(states + dropout.apply(attended), dropout)
    }
}

impl FeedForward {
    fn new(sizes: Sizes, device: &Device) -> Self {
        Self {
            norm: LayerNorm::new(sizes.model, device),
            inner: Linear::new(sizes.model, sizes.feed_forward, device),
            outer: Linear::new(sizes.feed_forward, sizes.model, device),
        }
    }

    fn forward(&self, states: Tensor<3>, dropout: &mut Dropout) -> Tensor<3> {
        let hidden = relu(self.inner.forward(self.norm.forward(states.clone())));
        states + dropout.apply(self.outer.forward(hidden))
    }
}

//! SequenceR's network (Chen et al., 2019, section III-C1) in plain Burn, to copy and change.
//!
//! The equations have the paper's numbers. Where it leaves a function open, the formula here is
//! the built-in LSTM's. The weights have that one's names and layout too, so
//! `Architectures::convert` moves a trained model either way.

use std::iter::zip;

use burn::module::{Module, Param};
use burn::nn::{Embedding, EmbeddingConfig, Initializer};
use burn::tensor::activation::{relu, sigmoid, softmax};
use burn::tensor::{Device, Int, Tensor};
use repairkit::seq2seq::architecture::Description;
use repairkit::seq2seq::autodiff::{
    Copying, Dropout, EncoderDecoder, Output, SourceBatch, TargetBatch,
};
use repairkit::seq2seq::{self, ArchitectureSettings, Error, Settings, Side};

/// `[outputs, inputs]`, as in PyTorch. A layer that you add can be any of `burn::nn`.
type Matrix = Param<Tensor<2>>;
/// An LSTM's `h` and its memory cell, each `[rows, size]`.
type State = (Tensor<2>, Tensor<2>);
/// Every `hᵉ_i` as `[sources, length, size]`, and the mask of the padding.
type Encoded = (Tensor<3>, Tensor<3>);

/// An LSTM encoder-decoder with attention and copying.
#[derive(Module, Debug)]
pub struct SequenceR {
    source_embedding: Embedding,
    target_embedding: Embedding,
    encoder: Vec<EncoderLayer>,
    bridge: Option<Bridge>,
    decoder: Vec<Cell>,
    attention: Attention,
    /// With copying, its last output is the logit of `p_gen`.
    generator: Affine,
    input_feeding: bool,
    copy: bool,
    coverage_weight: f32,
}

impl EncoderDecoder for SequenceR {
    const NAME: &'static str = "plain-lstm";
    const SHARD_TOKENS: usize = 8192;
    /// The encoded sources, and each decoder layer's first state.
    type Memory = (Encoded, Vec<State>);
    /// Each decoder layer's state, and the last `h̃`.
    type Cache = Option<(Vec<State>, Tensor<2>)>;

    fn presets() -> Vec<(&'static str, Settings)> {
        let plain = |mut settings: Settings| {
            let options = [("coverage_weight", 0.into())];
            settings.architecture = ArchitectureSettings::lstm_variant(Self::NAME, options);
            settings
        };
        let (small, paper) = (plain(Settings::small()), plain(Settings::sequencer()));
        vec![("plain-small", small), ("plain-sequencer", paper)]
    }

    fn check(settings: &Settings) -> Result<(), Error> {
        if settings.training.bf16 {
            return Err(Error::Settings("`bf16` needs fused layers".into()));
        }
        let weight: f32 = settings.architecture.get("coverage_weight")?;
        let is_valid = weight == 0.0 || (weight > 0.0 && settings.model.copy);
        let cause = "`coverage_weight` must be 0, or positive with `copy`";
        is_valid.then_some(()).ok_or(Error::Settings(cause.into()))
    }

    fn new(description: &Description, device: &Device) -> Result<Self, Error> {
        let (settings, model) = (description.settings(), &description.settings().model);
        let (width, size) = (model.embedding_size, model.decoder_size);
        let encoded = model.encoder_size * if model.bidirectional { 2 } else { 1 };
        let fed = if model.input_feeding { size } else { 0 };
        let outputs = description.vocabulary(Side::Target).len() + usize::from(model.copy);
        // Only the shapes count here. The values come from the seed, or from a saved model.
        let matrix = |outputs, inputs| Initializer::Zeros.init([outputs, inputs], device);
        let table = |side| EmbeddingConfig::new(description.table_rows(side), width).init(device);
        let affine = |outputs, inputs| Affine {
            weight: matrix(outputs, inputs),
            bias: matrix(1, outputs),
        };
        let cell = |size, inputs| Cell {
            input: matrix(4 * size, inputs),
            hidden: matrix(4 * size, size),
            bias: matrix(1, 4 * size),
        };
        let encoder_layer = |inputs| EncoderLayer {
            forward: cell(model.encoder_size, inputs),
            backward: (model.bidirectional).then(|| cell(model.encoder_size, inputs)),
        };
        Ok(Self {
            source_embedding: table(Side::Source),
            target_embedding: table(Side::Target),
            encoder: (0..model.encoder_layers)
                .map(|layer| encoder_layer(if layer == 0 { width } else { encoded }))
                .collect(),
            bridge: model.bridge.then(|| Bridge {
                hidden: affine(size, encoded),
                cell: affine(size, encoded),
            }),
            decoder: (0..model.decoder_layers)
                .map(|layer| cell(size, if layer == 0 { width + fed } else { size }))
                .collect(),
            attention: Attention {
                query: matrix(encoded, size),
                scale: (model.attention == seq2seq::Attention::Scaled).then(|| matrix(1, 1)),
                output: matrix(size, encoded + size),
            },
            generator: affine(outputs, size),
            input_feeding: model.input_feeding,
            copy: model.copy,
            coverage_weight: settings.architecture.get("coverage_weight")?,
        })
    }

    fn encode(&self, sources: &SourceBatch, dropout: &mut Dropout) -> Self::Memory {
        let is_token = by_step(sources.mask.clone().exp().transpose());
        let (mut states, mut last) = (sources.embed(&self.source_embedding), Vec::new());
        for (depth, layer) in self.encoder.iter().enumerate() {
            if depth > 0 {
                states = dropout.apply(states);
            }
            let (all, end) = layer.read(&by_step(states), &is_token);
            states = all;
            last.push(end);
        }
        // `hᵈ_0 = relu(W hᵉ_n + b)`, and the same for the cell. The top layers are paired.
        let first = (0..self.decoder.len()).map(|depth| {
            let (h, c) = last[(depth + last.len()).saturating_sub(self.decoder.len())].clone();
            match &self.bridge {
                Some(bridge) => (relu(bridge.hidden.apply(h)), relu(bridge.cell.apply(c))),
                None => (h, c),
            }
        });
        ((states, sources.mask.clone()), first.collect())
    }

    fn decode(
        &self,
        (encoded, first): &Self::Memory,
        inputs: Tensor<2, Int>,
        cache: &mut Self::Cache,
        dropout: &mut Dropout,
    ) -> Output {
        let start = || (first.clone(), first[0].0.zeros_like());
        let (mut states, mut attentional) = cache.take().unwrap_or_else(start);
        let (mut outputs, mut attentions) = (Vec::new(), Vec::new());
        for mut x in by_step(self.target_embedding.forward(inputs)) {
            // (2) `hᵈ_j = g_d(y_j-1, hᵈ_j-1, c)`, where the context comes in as the last `h̃`.
            if self.input_feeding {
                x = Tensor::cat(vec![x, attentional], 1);
            }
            for (depth, (cell, state)) in zip(&self.decoder, &mut states).enumerate() {
                *state = cell.step(if depth > 0 { dropout.apply(x) } else { x }, state);
                x = state.0.clone();
            }
            let (output, attention) = self.attention.attend(x, encoded);
            attentional = dropout.apply(output);
            outputs.push(attentional.clone());
            attentions.push(attention);
        }
        *cache = Some((states, attentional));

        // (4) `P_V = softmax(W h̃_j + b)` and (5) `p_gen = σ(w · h̃_j + b)`. The library mixes them:
        // (6) `P(y_j) = p_gen P_V(y_j) + (1 - p_gen) Σ αʲ_i`, over the `i` where `x_i = y_j`.
        let logits = self.generator.apply(Tensor::stack::<3>(outputs, 1));
        let vocabulary = logits.dims()[2] - usize::from(self.copy);
        Output {
            copying: self.copy.then(|| Copying {
                attention: Tensor::stack(attentions, 1),
                gate: logits.clone().narrow(2, vocabulary, 1),
            }),
            logits: logits.narrow(2, 0, vocabulary),
        }
    }

    /// Not in the paper, and off by default: the coverage loss of See et al. (2017),
    /// `λ Σ_j Σ_i min(αʲ_i, Σ_k<j αᵏ_i)`, which is the cost of attending to a token again.
    fn further_loss(
        &self,
        _: &Self::Memory,
        output: &Output,
        targets: &TargetBatch,
    ) -> Option<Tensor<1>> {
        let copying = output.copying.as_ref();
        let attention = &copying.filter(|_| self.coverage_weight > 0.0)?.attention;
        let covered = attention.clone().cumsum(1) - attention.clone();
        let repeated = covered.min_pair(attention.clone()) * targets.is_token.clone();
        Some(repeated.sum() * self.coverage_weight)
    }
}

#[derive(Module, Debug)]
struct EncoderLayer {
    forward: Cell,
    backward: Option<Cell>,
}

impl EncoderLayer {
    /// Every `hᵉ_i` as `[sources, length, size]`, and the last state. Directions lie side by side.
    fn read(&self, inputs: &[Tensor<2>], is_token: &[Tensor<2>]) -> (Tensor<3>, State) {
        let (ahead, (h, c)) = self.forward.read(zip(inputs, is_token));
        let Some(backward) = &self.backward else {
            return (Tensor::stack(ahead, 1), (h, c));
        };
        let (mut back, (back_h, back_c)) = backward.read(zip(inputs, is_token).rev());
        back.reverse();
        let all = Tensor::cat(vec![Tensor::stack(ahead, 1), Tensor::stack(back, 1)], 2);
        let join = |ahead, back| Tensor::cat(vec![ahead, back], 1);
        (all, (join(h, back_h), join(c, back_c)))
    }
}

/// One direction of one layer. `burn::nn::Lstm` would read the padding.
#[derive(Module, Debug)]
struct Cell {
    input: Matrix,
    hidden: Matrix,
    bias: Matrix,
}

impl Cell {
    /// `[i f g o] = W x + U h + b`, `c' = σ(f) c + σ(i) tanh(g)` and `h' = σ(o) tanh(c')`.
    fn step(&self, x: Tensor<2>, (h, c): &State) -> State {
        let gates = times(&self.input, x) + times(&self.hidden, h.clone()) + self.bias.val();
        let size = h.dims()[1];
        let [i, f, g, o] = [0, 1, 2, 3].map(|gate| gates.clone().narrow(1, gate * size, size));
        let c = sigmoid(f) * c.clone() + sigmoid(i) * g.tanh();
        (sigmoid(o) * c.clone().tanh(), c)
    }

    /// (1) `hᵉ_i = g_e(x_i, hᵉ_i-1)`, from zeros. Padding leaves the state as it is.
    fn read<'a>(
        &self,
        steps: impl Iterator<Item = (&'a Tensor<2>, &'a Tensor<2>)>,
    ) -> (Vec<Tensor<2>>, State) {
        let (mut all, mut last) = (Vec::new(), None);
        for (x, is_token) in steps {
            let zeros = || Tensor::zeros([x.dims()[0], self.hidden.dims()[1]], &x.device());
            let old = last.unwrap_or_else(|| (zeros(), zeros()));
            let new = self.step(x.clone(), &old);
            let mix = |old: Tensor<2>, new| old.clone() + is_token.clone() * (new - old);
            let (h, c) = (mix(old.0, new.0), mix(old.1, new.1));
            all.push(h.clone());
            last = Some((h, c));
        }
        (all, last.expect("a source has its end marker"))
    }
}

#[derive(Module, Debug)]
struct Attention {
    query: Matrix,
    scale: Option<Matrix>,
    output: Matrix,
}

impl Attention {
    /// `αʲ = softmax(hᵉ_i · W_a hᵈ_j)`, (3) `c_j = Σ αʲ_i hᵉ_i`, and `h̃_j = tanh(W_c [c_j; hᵈ_j])`.
    /// Gives `h̃_j` as `[hypotheses, size]`, and `αʲ` as `[hypotheses, length]`.
    fn attend(&self, h: Tensor<2>, (encoded, mask): &Encoded) -> (Tensor<2>, Tensor<2>) {
        let (hypotheses, [sources, length, size]) = (h.dims()[0], encoded.dims());
        let mut queries = times(&self.query, h.clone());
        if let Some(scale) = &self.scale {
            queries = queries * scale.val();
        }
        // A source's hypotheses all read its one copy of the states.
        let queries = queries.reshape([sources, hypotheses / sources, size]);
        let scores = queries.matmul(encoded.clone().transpose());
        let alpha = softmax(scores + mask.clone(), 2);
        let context = alpha.clone().matmul(encoded.clone());
        let both = Tensor::cat(vec![context.reshape([hypotheses, size]), h], 1);
        let attentional = times(&self.output, both).tanh();
        (attentional, alpha.reshape([hypotheses, length]))
    }
}

#[derive(Module, Debug)]
struct Bridge {
    hidden: Affine,
    cell: Affine,
}

#[derive(Module, Debug)]
struct Affine {
    weight: Matrix,
    bias: Matrix,
}

impl Affine {
    fn apply<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        times(&self.weight, x) + self.bias.val().unsqueeze()
    }
}

/// `W x`, for each row `x`.
fn times<const D: usize>(weight: &Matrix, x: Tensor<D>) -> Tensor<D> {
    burn::tensor::module::linear(x, weight.val().transpose(), None)
}

/// `[rows, steps, size]` as one `[rows, size]` for each step. It halves, since the gradient of a
/// slice is as large as what it was cut from, and cutting each step from the whole is quadratic.
fn by_step(sequence: Tensor<3>) -> Vec<Tensor<2>> {
    match sequence.dims()[1] {
        1 => vec![sequence.squeeze_dim(1)],
        _ => sequence.chunk(2, 1).into_iter().flat_map(by_step).collect(),
    }
}

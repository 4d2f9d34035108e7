//! The whole encoder-decoder.

use burn::module::Module;
use burn::nn::{Embedding, EmbeddingConfig};
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Int, Tensor, TensorData};
use repairkit_seq2seq::architecture::Description;
use repairkit_seq2seq::autodiff::fused::{History, LayerNorm, Linear, embed};
use repairkit_seq2seq::autodiff::{Copying, Dropout, EncoderDecoder, Output, Rows, SourceBatch};
use repairkit_seq2seq::{Error, Settings, Side};

use crate::attention::KeysAndValues;
use crate::layers::{DecoderLayer, EncoderLayer};
use crate::settings::{self, Sizes};

/// A Transformer whose decoder generates a token or copies one from the source.
#[derive(Module, Debug)]
pub struct Transformer {
    source_embedding: Embedding,
    target_embedding: Embedding,
    encoder: Vec<EncoderLayer>,
    encoder_norm: LayerNorm,
    decoder: Vec<DecoderLayer>,
    decoder_norm: LayerNorm,
    generator: Linear,
    pointer: Option<Pointer>,
}

/// One more head of attention, whose weights are the chances of copying.
#[derive(Module, Debug)]
struct Pointer {
    query: Linear,
    gate: Linear,
}

/// What the decoder reads of the sources. It is computed once, and all hypotheses share it.
pub struct Memory {
    /// `[sources, length, size]`.
    states: Tensor<3>,
    /// `[sources, 1, length]`.
    padding: Tensor<3>,
    /// For each decoder layer.
    projected: Vec<KeysAndValues>,
}

impl EncoderDecoder for Transformer {
    const NAME: &'static str = settings::NAME;
    type Memory = Memory;
    /// Each decoder layer's keys and values of the target so far.
    type Cache = Vec<(History, History)>;

    fn presets() -> Vec<(&'static str, Settings)> {
        vec![(settings::NAME, settings::preset())]
    }

    fn check(settings: &Settings) -> Result<(), Error> {
        Sizes::of(settings).map(drop)
    }

    fn new(description: &Description, device: &Device) -> Result<Self, Error> {
        let sizes = Sizes::of(description.settings())?;
        let model = &description.settings().model;
        let table =
            |side| EmbeddingConfig::new(description.table_rows(side), sizes.model).init(device);
        let linear = |outputs| Linear::new(sizes.model, outputs, device);
        Ok(Self {
            source_embedding: table(Side::Source),
            target_embedding: table(Side::Target),
            encoder: (0..model.encoder_layers)
                .map(|_| EncoderLayer::new(sizes, device))
                .collect(),
            encoder_norm: LayerNorm::new(sizes.model, device),
            decoder: (0..model.decoder_layers)
                .map(|_| DecoderLayer::new(sizes, device))
                .collect(),
            decoder_norm: LayerNorm::new(sizes.model, device),
            generator: linear(description.vocabulary(Side::Target).len()),
            pointer: model.copy.then(|| Pointer {
                query: linear(sizes.model),
                gate: linear(1),
            }),
        })
    }

    fn encode(&self, sources: &SourceBatch, dropout: &mut Dropout) -> Memory {
        let mut states = dropout.apply(with_positions(sources.embed(&self.source_embedding), 0));
        for layer in &self.encoder {
            states = layer.forward(states, sources.mask.clone(), dropout);
        }
        let states = self.encoder_norm.forward(states);
        let project = |layer: &DecoderLayer| layer.source_attention.keys_and_values(states.clone());
        Memory {
            projected: self.decoder.iter().map(project).collect(),
            padding: sources.mask.clone(),
            states,
        }
    }

    fn decode(
        &self,
        memory: &Memory,
        inputs: Tensor<2, Int>,
        cache: &mut Self::Cache,
        dropout: &mut Dropout,
    ) -> Output {
        let ([hypotheses, steps], [sources, length, size]) = (inputs.dims(), memory.states.dims());
        // A source's hypotheses become further queries of its one memory.
        let by_source = [sources, hypotheses / sources * steps, size];
        let by_hypothesis = [hypotheses, steps, size];
        cache.resize_with(self.decoder.len(), Default::default);
        let start = cache[0].0.steps();
        let future = (steps > 1).then(|| future_mask(start, steps, &inputs.device()));

        let mut states =
            dropout.apply(with_positions(embed(&self.target_embedding, inputs), start));
        for ((layer, source), earlier) in self.decoder.iter().zip(&memory.projected).zip(cache) {
            let read = layer.read_target(states, earlier, future.clone(), dropout);
            let read = layer.read_source(
                read.reshape(by_source),
                source.clone(),
                memory.padding.clone(),
                dropout,
            );
            states = read.reshape(by_hypothesis);
        }
        let states = self.decoder_norm.forward(states);

        let copying = self.pointer.as_ref().map(|pointer| {
            let queries =
                pointer.query.forward(states.clone()).reshape(by_source) / (size as f32).sqrt();
            let scores = queries.matmul(memory.states.clone().transpose()) + memory.padding.clone();
            Copying {
                attention: softmax(scores, 2).reshape([hypotheses, steps, length]),
                gate: pointer.gate.forward(states.clone()),
            }
        });
        Output {
            logits: self.generator.forward(states),
            copying,
        }
    }
}

impl Rows for Memory {
    fn select_rows(self, rows: &Tensor<1, Int>) -> Self {
        Self {
            states: self.states.select_rows(rows),
            padding: self.padding.select_rows(rows),
            projected: self.projected.select_rows(rows),
        }
    }
}

/// Adds `sin(position / 10000^(i / size))` at each even index `i`, and the cosine after it.
fn with_positions(embedded: Tensor<3>, start: usize) -> Tensor<3> {
    let [_, length, size] = embedded.dims();
    let rates: Vec<f32> = (0..size)
        .step_by(2)
        .map(|i| 10_000_f32.powf(-(i as f32) / size as f32))
        .collect();
    let waves = (start..start + length).flat_map(|position| {
        let pairs = rates
            .iter()
            .map(move |rate| (position as f32 * rate).sin_cos());
        pairs.flat_map(<[f32; 2]>::from).take(size)
    });
    let waves = TensorData::new(waves.collect::<Vec<f32>>(), [1, length, size]);
    let waves = Tensor::from_data(waves, &embedded.device());
    embedded + waves
}

/// `[1, steps, start + steps]`, which hides from each step those after it.
fn future_mask(start: usize, steps: usize, device: &Device) -> Tensor<3> {
    Tensor::full([1, steps, start + steps], -1e9, device).triu(start as i64 + 1)
}

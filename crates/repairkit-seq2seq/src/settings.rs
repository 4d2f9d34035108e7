//! Everything that can be set, and the checks across settings.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Search};

/// The name of the built-in architecture.
pub(crate) const LSTM: &str = "lstm";

/// Fields that only the LSTM and its variants read.
const LSTM_SHAPE: [&str; 8] = [
    "encoder_size",
    "bidirectional",
    "decoder_size",
    "bridge",
    "input_feeding",
    "attention",
    "initial_range",
    "initial_forget_bias",
];

/// A model, how it is trained and how it is searched. Start from [`Settings::preset`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Which network it is, and the settings that only this one has.
    #[serde(default, skip_serializing_if = "ArchitectureSettings::is_lstm")]
    pub architecture: ArchitectureSettings,
    /// The network and its vocabularies.
    pub model: ModelSettings,
    /// The optimiser and its schedule.
    pub training: TrainingSettings,
    /// The beam that the model is meant to be searched with.
    pub search: Search,
}

/// An architecture's name and its own settings. The default is the LSTM, which has none here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArchitectureSettings {
    name: String,
    options: BTreeMap<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    lstm_variant: bool,
}

/// The shape of a model. Every architecture takes its vocabularies, lengths, embedding size, numbers
/// of layers and copying from here; the rest is the LSTM's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelSettings {
    /// The width of both embedding tables.
    pub embedding_size: usize,
    /// Stacked LSTM layers in the encoder.
    pub encoder_layers: usize,
    /// The size of an encoder layer, in each direction.
    pub encoder_size: usize,
    /// Whether the encoder also reads backwards.
    pub bidirectional: bool,
    /// Stacked LSTM layers in the decoder. They start from the encoder's top layers.
    pub decoder_layers: usize,
    /// The size of a decoder layer.
    pub decoder_size: usize,
    /// Whether the encoder's last state reaches the decoder through a learned layer.
    pub bridge: bool,
    /// Whether the decoder is fed its previous attentional state.
    pub input_feeding: bool,
    /// How a source position is scored.
    pub attention: Attention,
    /// Whether source tokens can be copied, including ones outside the vocabulary.
    pub copy: bool,
    /// The most tokens in each vocabulary.
    pub vocabulary_size: usize,
    /// How often a token must occur to enter a vocabulary.
    pub min_count: usize,
    /// Whether both sides use one vocabulary. Each still has its own table.
    pub shared_vocabulary: bool,
    /// Embeddings that a sample's unknown tokens take in turn, so that the model can tell which
    /// of them are equal. With 0 they all look alike.
    pub unknown_slots: usize,
    /// Hashed embeddings for a source token's parts (`row`, `count` in `rowCount`) and its shape,
    /// which are added to its own. 0 turns them off.
    pub part_buckets: usize,
    /// A longer source is cut at this length.
    pub max_source_tokens: usize,
    /// A pair with a longer target is not trained on, and a search ends at this length.
    pub max_target_tokens: usize,
    /// Weights start uniform within plus or minus this.
    pub initial_range: f32,
    /// The same for embeddings.
    pub initial_embedding_range: f32,
    /// What the forget gates' biases start from.
    pub initial_forget_bias: f32,
}

/// Luong's scores for a decoder state `h` and an encoder state `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attention {
    /// `sᵀ W h`.
    General,
    /// `g · sᵀ W h`, with a learned scalar `g`.
    Scaled,
}

/// How a model is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainingSettings {
    /// How many batches to train on.
    pub steps: usize,
    /// Pairs in a batch.
    pub batch_size: usize,
    /// The update rule.
    pub optimizer: Optimizer,
    /// The highest learning rate.
    pub learning_rate: f32,
    /// Steps over which the rate rises to that.
    pub warmup_steps: usize,
    /// How the rate falls.
    pub decay: Decay,
    /// The gradient of a batch's mean loss is scaled down to this norm, over all weights.
    pub max_gradient_norm: f32,
    /// Dropout between LSTM layers and on the attentional state.
    pub dropout: f32,
    /// Dropout on the embeddings. A token has one mask for the whole batch.
    pub embedding_dropout: f32,
    /// The chance that a training sample treats a token as unknown, which prepares the model for
    /// projects with other names. The hundred most frequent tokens are spared. For
    /// [factors](crate::factors) the draw is once a batch, and spares those that start with `<`.
    pub unknown_rate: f32,
    /// The share `ε` of each target token's weight that is spread evenly over the vocabulary `V`:
    /// the gradient is that of `-(1 - ε) ln P(y) - ε / |V| · Σ ln(p_gen · P_V(w))`. The losses
    /// that are reported stay `-ln P(y)`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label_smoothing: f32,
    /// Whether the gradients of the LSTM and of [fused layers](crate::autodiff::fused) come from
    /// products of `bf16`, which some processors compute twice as fast. Sums, weights and
    /// validation stay `f32`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bf16: bool,
    /// Whether the embedding tables stay as they start.
    pub freeze_embeddings: bool,
    /// Steps between validations. The last step is always validated.
    pub validate_every: usize,
    /// Training stops after this many validations without a better loss. 0 never stops it.
    pub patience: usize,
    /// Steps between checkpoints.
    pub checkpoint_every: usize,
    /// Decides the initial weights, the batches and dropout.
    pub seed: u64,
}

/// An update rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Optimizer {
    /// Adam with β = (0.9, 0.999). An LSTM's embedding moves only in the steps that use it.
    Adam,
    /// Plain gradient descent.
    Sgd,
}

/// How the learning rate falls over a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Decay {
    /// It stays.
    None,
    /// It halves after each fifth of the second half.
    Halving,
    /// It falls to zero in a straight line.
    Linear,
}

impl ArchitectureSettings {
    /// An architecture with its own settings at their defaults, such as `[("heads", 4.into())]`.
    pub fn new<'a>(name: &str, options: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let options = options
            .into_iter()
            .map(|(name, value)| (name.into(), value));
        Self {
            name: name.into(),
            options: options.collect(),
            lstm_variant: false,
        }
    }

    /// As [`new`](Self::new), for a variant of the LSTM. It takes the LSTM's settings too, except
    /// `embedding_dropout`. In an [`Autodiff`](crate::autodiff::Autodiff), a weight with the name
    /// and dimensions of one of the LSTM's starts as that one does.
    pub fn lstm_variant<'a>(
        name: &str,
        options: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        Self {
            lstm_variant: true,
            ..Self::new(name, options)
        }
    }

    /// The name that it is registered under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// One of its own settings.
    pub fn get<T: DeserializeOwned>(&self, option: &str) -> Result<T, Error> {
        let value = self.options.get(option).unwrap_or(&Value::Null);
        T::deserialize(value).map_err(|cause| Error::Settings(format!("`{option}`: {cause}")))
    }

    pub(crate) fn is_lstm(&self) -> bool {
        self.name == LSTM
    }

    pub(crate) fn has_lstm_shape(&self) -> bool {
        self.is_lstm() || self.lstm_variant
    }

    pub(crate) fn reads(&self, field: &str) -> bool {
        match field {
            "embedding_dropout" => self.is_lstm(),
            _ => self.has_lstm_shape() || !LSTM_SHAPE.contains(&field),
        }
    }
}

impl Default for ArchitectureSettings {
    fn default() -> Self {
        Self::new(LSTM, [])
    }
}

impl Settings {
    /// Sets one value by its field's name, as in `set("batch_size", "64")`. The architecture's own
    /// settings count as fields.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let invalid = |cause: serde_json::Error| Error::Settings(format!("`{name}`: {cause}"));
        let mut json = self.every_field();
        let sections = json.as_object_mut().into_iter().flatten();
        let sections = sections.filter_map(|(name, section)| match name.as_str() {
            "architecture" => section["options"].as_object_mut(),
            _ => section.as_object_mut(),
        });
        let mut fields: Vec<(&String, &mut Value)> = sections.flatten().collect();
        fields.retain(|(field, _)| self.architecture.reads(field));
        let wanted = name.trim().to_lowercase().replace('-', "_");
        let Some((_, field)) = fields.iter_mut().find(|(field, _)| **field == wanted) else {
            return Err(unknown("setting", name, fields.iter().map(|it| it.0)));
        };
        // The words of the shared settings are all in lower case. An architecture's own may be any text.
        let (value, lower) = (value.trim(), value.trim().to_lowercase());
        **field = match self.architecture.options.get(&wanted) {
            None => serde_json::from_str(&lower).unwrap_or(lower.into()),
            Some(Value::String(_)) => serde_json::from_str::<String>(value)
                .unwrap_or(value.into())
                .into(),
            Some(Value::Bool(_)) => serde_json::from_str(&lower).unwrap_or(value.into()),
            Some(_) => serde_json::from_str(value).unwrap_or(value.into()),
        };
        *self = serde_json::from_value(json).map_err(invalid)?;
        Ok(())
    }

    /// Refuses values that are out of range or contradict each other.
    /// [`Architectures::check`](crate::Architectures::check) asks the architecture too.
    pub fn check(&self) -> Result<(), Error> {
        let (model, training) = (&self.model, &self.training);
        const WIDEST: usize = 8192;
        const MOST: usize = 1 << 20;
        const LONGEST: usize = 10_000;
        const STEPS: usize = u32::MAX as usize;
        for (name, value, least, most) in [
            ("embedding_size", model.embedding_size, 1, WIDEST),
            ("encoder_layers", model.encoder_layers, 1, 16),
            ("encoder_size", model.encoder_size, 1, WIDEST),
            ("decoder_layers", model.decoder_layers, 1, 16),
            ("decoder_size", model.decoder_size, 1, WIDEST),
            ("vocabulary_size", model.vocabulary_size, 1, MOST),
            ("unknown_slots", model.unknown_slots, 0, MOST),
            ("part_buckets", model.part_buckets, 0, MOST),
            ("max_source_tokens", model.max_source_tokens, 1, MOST),
            ("max_target_tokens", model.max_target_tokens, 1, LONGEST),
            ("steps", training.steps, 1, STEPS),
            ("batch_size", training.batch_size, 1, 1 << 15),
            ("validate_every", training.validate_every, 1, STEPS),
            ("checkpoint_every", training.checkpoint_every, 1, STEPS),
            ("beam", self.search.beam, 1, Search::MAX_BEAM),
            ("n_best", self.search.n_best, 1, Search::MAX_BEAM),
        ] {
            let cause = format!("`{name}` is {value}, and must be from {least} to {most}");
            require((least..=most).contains(&value), cause)?;
        }
        for (name, value) in [
            ("initial_range", model.initial_range),
            ("initial_embedding_range", model.initial_embedding_range),
            ("learning_rate", training.learning_rate),
            ("max_gradient_norm", training.max_gradient_norm),
        ] {
            let cause = format!("`{name}` is {value}, and must be a positive number");
            require(value > 0.0 && value.is_finite(), cause)?;
        }
        for (name, value) in [
            ("dropout", training.dropout),
            ("embedding_dropout", training.embedding_dropout),
            ("unknown_rate", training.unknown_rate),
            ("label_smoothing", training.label_smoothing),
        ] {
            let cause = format!("`{name}` is {value}, and must be at least 0 and below 1");
            require((0.0..1.0).contains(&value), cause)?;
        }
        let cause = "`initial_forget_bias` must be a finite number";
        require(model.initial_forget_bias.is_finite(), cause)?;
        let (decoder, memory) = (model.decoder_size, model.memory_size());
        let cause = format!(
            "without `bridge`, `decoder_size` ({decoder}) must equal the encoder's size over all directions ({memory})"
        );
        let needs_bridge = self.architecture.has_lstm_shape() && decoder != memory;
        require(model.bridge || !needs_bridge, cause)?;
        let cause = "`unknown_slots` needs `shared_vocabulary`";
        require(model.unknown_slots == 0 || model.shared_vocabulary, cause)
    }

    /// The JSON with `label_smoothing` and `bf16` even where they are off. They are otherwise left out there, since
    /// stored hashes of rows and models cover this JSON.
    pub(crate) fn every_field(&self) -> Value {
        let mut json = serde_json::json!(self);
        json["training"]["label_smoothing"] = self.training.label_smoothing.into();
        json["training"]["bf16"] = self.training.bf16.into();
        json
    }
}

impl ModelSettings {
    pub(crate) fn directions(&self) -> usize {
        1 + usize::from(self.bidirectional)
    }

    /// The size of an encoder state.
    pub(crate) fn memory_size(&self) -> usize {
        self.directions() * self.encoder_size
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn require(holds: bool, cause: impl Into<String>) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Settings(cause.into()))
}

/// The error for a name of some `kind` that is none of the `valid` ones.
pub(crate) fn unknown(
    kind: &'static str,
    name: &str,
    valid: impl IntoIterator<Item: ToString>,
) -> Error {
    let valid = valid.into_iter().map(|name| name.to_string()).collect();
    let name = name.into();
    Error::Unknown { kind, name, valid }
}

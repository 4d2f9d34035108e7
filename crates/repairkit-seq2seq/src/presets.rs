//! The settings of the two papers, and a small one for a CPU.

use crate::settings::unknown;
use crate::{
    ArchitectureSettings, Attention, Decay, Error, ModelSettings, Optimizer, Search, Settings,
    TrainingSettings,
};

impl Settings {
    /// The names that [`Settings::preset`] takes.
    pub const PRESETS: &[&str] = &["small", "reptory", "sequencer"];

    /// A preset of the LSTM by its name, in any letter case.
    /// [`Architectures::preset`](crate::Architectures::preset) knows those of other architectures too.
    pub fn preset(name: &str) -> Result<Self, Error> {
        match name.to_lowercase().as_str() {
            "small" => Ok(Self::small()),
            "reptory" => Ok(Self::reptory()),
            "sequencer" => Ok(Self::sequencer()),
            _ => Err(unknown("preset", name, Self::PRESETS)),
        }
    }

    /// What two CPU cores train in a minute or two.
    pub fn small() -> Self {
        Self {
            architecture: ArchitectureSettings::default(),
            model: ModelSettings {
                embedding_size: 64,
                encoder_layers: 1,
                encoder_size: 64,
                bidirectional: true,
                decoder_layers: 1,
                decoder_size: 128,
                bridge: true,
                input_feeding: true,
                attention: Attention::General,
                copy: true,
                vocabulary_size: 2000,
                min_count: 2,
                shared_vocabulary: true,
                unknown_slots: 0,
                part_buckets: 0,
                max_source_tokens: 200,
                max_target_tokens: 100,
                initial_range: 0.1,
                initial_embedding_range: 0.5,
                initial_forget_bias: 1.0,
            },
            training: TrainingSettings {
                steps: 4000,
                batch_size: 64,
                optimizer: Optimizer::Adam,
                learning_rate: 0.005,
                warmup_steps: 100,
                decay: Decay::Linear,
                max_gradient_norm: 5.0,
                dropout: 0.1,
                embedding_dropout: 0.0,
                unknown_rate: 0.0,
                label_smoothing: 0.0,
                bf16: false,
                freeze_embeddings: false,
                validate_every: 1000,
                patience: 0,
                checkpoint_every: 1000,
                seed: 0,
            },
            search: Search::new(25),
        }
    }

    /// The model of the experiment on code representations.
    pub fn reptory() -> Self {
        let small = Self::small();
        Self {
            model: ModelSettings {
                embedding_size: 512,
                encoder_layers: 2,
                encoder_size: 512,
                bidirectional: false,
                decoder_layers: 2,
                decoder_size: 512,
                bridge: false,
                attention: Attention::Scaled,
                copy: false,
                vocabulary_size: 30_000,
                shared_vocabulary: false,
                initial_embedding_range: 0.1,
                ..small.model
            },
            training: TrainingSettings {
                steps: 25_000,
                batch_size: 16,
                learning_rate: 0.001,
                warmup_steps: 0,
                decay: Decay::Halving,
                max_gradient_norm: 4.0,
                freeze_embeddings: true,
                ..small.training
            },
            ..small
        }
    }

    /// SequenceR's best model.
    pub fn sequencer() -> Self {
        let small = Self::small();
        Self {
            model: ModelSettings {
                embedding_size: 256,
                encoder_layers: 2,
                encoder_size: 128,
                decoder_layers: 2,
                decoder_size: 256,
                vocabulary_size: 1000,
                min_count: 1,
                max_source_tokens: 1000,
                initial_embedding_range: 0.1,
                initial_forget_bias: 0.0,
                ..small.model
            },
            training: TrainingSettings {
                steps: 10_000,
                batch_size: 32,
                optimizer: Optimizer::Sgd,
                learning_rate: 1.0,
                warmup_steps: 0,
                decay: Decay::None,
                dropout: 0.3,
                checkpoint_every: 200,
                ..small.training
            },
            search: Search::new(50),
            ..small
        }
    }
}

//! The Transformer's sizes, and its preset.

use repairkit_seq2seq::{ArchitectureSettings, Error, Settings};

pub(crate) const NAME: &str = "transformer";

#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    /// The width of the embeddings and of every layer.
    pub model: usize,
    pub heads: usize,
    pub feed_forward: usize,
}

impl Sizes {
    pub fn of(settings: &Settings) -> Result<Self, Error> {
        let model = settings.model.embedding_size;
        let heads: usize = settings.architecture.get("heads")?;
        let feed_forward = settings.architecture.get("feed_forward_size")?;
        let problem = if !model.is_multiple_of(heads) {
            format!("`embedding_size` ({model}) must be a multiple of `heads` ({heads})")
        } else if !(1..=1 << 15).contains(&feed_forward) {
            format!("`feed_forward_size` is {feed_forward}, and must be from 1 to 32768")
        } else {
            return Ok(Self {
                model,
                heads,
                feed_forward,
            });
        };
        Err(Error::Settings(problem))
    }
}

/// Two layers a side, 128 wide. The vocabulary and the search are those of `small`.
pub(crate) fn preset() -> Settings {
    let mut settings = Settings::small();
    let options = [("heads", 4.into()), ("feed_forward_size", 256.into())];
    settings.architecture = ArchitectureSettings::new(NAME, options);
    let (model, training) = (&mut settings.model, &mut settings.training);
    model.embedding_size = 128;
    model.encoder_layers = 2;
    model.decoder_layers = 2;
    model.initial_embedding_range = 1.0;
    (training.learning_rate, training.warmup_steps) = (0.002, 300);
    settings
}

#![doc = include_str!("../README.md")]

mod corpus;
mod embeddings;
mod error;
mod glove;
mod jobs;
mod matrix;
mod settings;
mod simd;
mod subwords;
mod text;
mod word2vec;

pub use embeddings::{Embeddings, Neighbour};
pub use error::Error;
pub use jobs::Progress;
pub use settings::{Method, Settings};

/// Trains embeddings on `sentences`, which are read once. `progress` runs on the calling thread.
pub fn train(
    sentences: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    settings: &Settings,
    mut progress: impl FnMut(Progress),
) -> Result<Embeddings, Error> {
    settings.check()?;
    let corpus = corpus::Corpus::new(sentences, settings.min_count)?;
    let embeddings = match settings.method {
        Method::Glove => glove::train(corpus, settings, &mut progress)?,
        _ => word2vec::train(corpus, settings, &mut progress)?,
    };
    if embeddings.matrix().iter().all(|value| value.is_finite()) {
        Ok(embeddings)
    } else {
        Err(Error::Diverged {
            learning_rate: settings.learning_rate,
        })
    }
}

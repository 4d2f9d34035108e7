//! Token embeddings: CBOW, skip-gram, GloVe and fastText.
//!
//! [`train`] turns lists of tokens into [`Embeddings`], which find neighbours, fill a model's
//! embedding table, and read and write the word2vec text format. A token is any string, spaces and
//! newlines included. With one thread, the default, equal settings give equal vectors.
//!
//! ```
//! use repairkit_embed::{Method, Settings, train};
//!
//! let sentences = [
//!     ["i", "<", "length"],
//!     ["i", "<=", "length"],
//!     ["timer", ".", "start"],
//!     ["timer", ".", "stop"],
//! ];
//! let mut settings = Settings::new(Method::SkipGram);
//! settings.dimensions = 16;
//! settings.subsample = 0.0;
//! let embeddings = train(sentences.iter().cycle().take(1000), &settings, |_| {})?;
//!
//! assert_eq!(embeddings.nearest("start", 1)?[0].token, "stop");
//! # Ok::<(), repairkit_embed::Error>(())
//! ```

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

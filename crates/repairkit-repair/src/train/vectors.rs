//! Starting a model's embedding tables from pre-trained vectors.

use std::sync::Arc;

use repairkit_embed::{Embeddings, Method, Settings};
use repairkit_seq2seq::{Model, Pairs, Side, factors};

use crate::Error;

/// What both embedding tables start from. The setting `freeze_embeddings` keeps them so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Vectors {
    /// Vectors that are trained first, for each side on its own tokens of the training split.
    /// Targets of a single token keep their random ones.
    Learned(Method),
    /// Vectors at hand, as wide as the setting `embedding_size`.
    Given(Arc<Embeddings>),
}

impl Vectors {
    pub(super) fn fill(&self, model: &mut Model, training: &Pairs) -> Result<(), Error> {
        match self {
            Self::Given(given) => {
                let tokens = model.vocabulary(Side::Source);
                if tokens.iter().all(|token| given.vector(token).is_none()) {
                    return Err(Error::UnrelatedVectors);
                }
                fill_side(model, Side::Source, given)?;
                fill_side(model, Side::Target, given)
            }
            Self::Learned(method) => {
                let mut settings = Settings::new(*method);
                settings.dimensions = model.settings().model.embedding_size;
                settings.seed = model.settings().training.seed;
                // One thread a side keeps the vectors, and so a resumed run, reproducible.
                let learn = |side: fn(&Pairs, usize) -> Vec<&str>| {
                    let sentences = (0..training.len()).map(|index| {
                        let tokens = side(training, index).into_iter();
                        tokens.flat_map(factors).collect::<Vec<_>>()
                    });
                    repairkit_embed::train(sentences, &settings, |_| {})
                };
                let (source, target) =
                    rayon::join(|| learn(Pairs::source), || learn(Pairs::target));
                fill_side(model, Side::Source, &source?)?;
                match target {
                    // A target of one token, such as an edit, has no context to learn from.
                    Err(repairkit_embed::Error::EmptyCorpus { .. }) => Ok(()),
                    target => fill_side(model, Side::Target, &target?),
                }
            }
        }
    }
}

fn fill_side(model: &mut Model, side: Side, embeddings: &Embeddings) -> Result<(), Error> {
    let table = embeddings.table(model.vocabulary(side), model.settings().training.seed);
    let mut rows = table.chunks_exact(embeddings.dimensions());
    model.set_embeddings(side, |_| rows.next())?;
    Ok(())
}

//! The seam for a model that is trained outside repairkit's own loop.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use repairkit_repair::{Error, TokenModel};
use repairkit_seq2seq::{Pairs, Progress, Settings};

/// Kinds of model by the name that a row's `model` gives them.
pub type Trainables = BTreeMap<String, Arc<dyn Trainable>>;

/// A kind of model with its own vocabulary, training and search, such as one in PyTorch.
///
/// A study fits one for each row on the tokens of the row's representations, and scores it as a built-in one.
pub trait Trainable: Debug + Send + Sync {
    /// A new model, which owes nothing to an earlier call. `report` is to be told of each step.
    fn fit(
        &self,
        fitting: Fitting,
        report: &mut dyn FnMut(&Progress),
    ) -> Result<Box<dyn TokenModel>, Error>;
}

/// What a row gives a [`Trainable`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fitting<'a> {
    /// To learn from.
    pub training: &'a Pairs,
    /// To choose weights by.
    pub validation: &'a Pairs,
    /// The row's settings, with its seed.
    pub settings: &'a Settings,
    /// An empty folder, in which the model may be saved.
    pub folder: &'a Path,
}

//! The networks that come with repairkit.

use repairkit_seq2seq::autodiff::Autodiff;
use repairkit_seq2seq::{Architectures, Settings};
use repairkit_transformer::Transformer;

/// The LSTM and the Transformer.
pub fn builtin_architectures() -> Architectures {
    let all = Architectures::default().with(Autodiff::<Transformer>::new());
    all.expect("the built-in names are distinct")
}

/// Whether settings name one of those.
pub fn has_builtin_architecture(settings: &Settings) -> bool {
    (builtin_architectures().get(settings.architecture.name())).is_ok()
}

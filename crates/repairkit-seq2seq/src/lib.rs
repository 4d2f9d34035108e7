//! Encoder-decoders on [Burn](https://burn.dev). Tokens go in and ranked token sequences come out;
//! it knows nothing of code.
//!
//! A [`Model`] is an LSTM with Luong attention and copying, unless its settings name another
//! [`architecture`]. [`autodiff`] makes an architecture of ordinary Burn modules.
//!
//! ```
//! use repairkit_seq2seq::{Device, Model, Pairs, Search, Settings, Trainer};
//!
//! // Each name occurs too rarely to enter the vocabulary, so the model has to copy.
//! let pairs: Pairs = (0..500)
//!     .map(|n| (format!("a{n}"), format!("b{n}")))
//!     .map(|(a, b)| ([a.clone(), b.clone()], [b, a]))
//!     .collect();
//! let mut settings = Settings::small();
//! settings.model.min_count = 3;
//! settings.training.steps = 150;
//!
//! let model = Model::new(&settings, &pairs, &Device::cpu())?;
//! let no_validation = Pairs::new();
//! let mut trainer = Trainer::new(model, &settings.training, &pairs, &no_validation)?;
//! trainer.run(|_| std::ops::ControlFlow::Continue(()))?;
//!
//! let found = trainer.into_model().predict(&[["left", "right"]], Search::new(5));
//! assert_eq!(found[0][0].tokens, ["right", "left"]);
//! # Ok::<(), repairkit_seq2seq::Error>(())
//! ```

pub mod architecture;
pub mod autodiff;
mod batch;
mod device;
mod engine;
mod inference;
mod lstm;
mod model;
mod presets;
#[cfg(feature = "probe")]
#[doc(hidden)]
pub mod probe;
mod settings;
mod store;
mod train;

pub use architecture::{Architecture, Architectures};
/// The version of Burn that [`autodiff`] takes modules of.
pub use burn;
pub use device::{Adapter, AdapterKind, Device, DeviceChoice};
pub use model::Model;
pub use repairkit_sequence::vocabulary::factors;
pub use repairkit_sequence::{Error, Hypothesis, Pairs, Search, Side};
pub use settings::{
    ArchitectureSettings, Attention, Decay, ModelSettings, Optimizer, Settings, TrainingSettings,
};
pub use store::Precision;
pub use train::{Ending, Progress, Trainer, Validation};

//! A Transformer with copy attention, in ordinary Burn modules. It is meant to be read, copied and
//! changed: `repairkit-seq2seq` supplies the loss, training and search around it.
//!
//! ```
//! use repairkit_seq2seq::autodiff::Autodiff;
//! use repairkit_seq2seq::{Architectures, Device, Pairs, Search, Trainer};
//! use repairkit_transformer::Transformer;
//!
//! // Each name occurs too rarely to enter the vocabulary, so the model has to copy.
//! let pairs: Pairs = (0..500)
//!     .map(|n| (format!("a{n}"), format!("b{n}")))
//!     .map(|(a, b)| ([a.clone(), b.clone()], [b, a]))
//!     .collect();
//! let architectures = Architectures::default().with(Autodiff::<Transformer>::new())?;
//! let mut settings = architectures.preset("transformer")?;
//! for (name, value) in [("min_count", "3"), ("embedding_size", "32"), ("steps", "150"), ("warmup_steps", "10")] {
//!     settings.set(name, value)?;
//! }
//!
//! let model = architectures.create(&settings, &pairs, &Device::cpu())?;
//! let no_validation = Pairs::new();
//! let mut trainer = Trainer::new(model, &settings.training, &pairs, &no_validation)?;
//! trainer.run(|_| std::ops::ControlFlow::Continue(()))?;
//!
//! let found = trainer.into_model().predict(&[["left", "right"]], Search::new(5));
//! assert_eq!(found[0][0].tokens, ["right", "left"]);
//! # Ok::<(), repairkit_seq2seq::Error>(())
//! ```

mod attention;
mod layers;
mod model;
mod settings;

pub use attention::KeysAndValues;
pub use model::{Memory, Transformer};

#![doc = include_str!("../README.md")]

mod adapter;
pub mod architecture;
pub mod autodiff;
mod batch;
mod device;
mod engine;
mod inference;
mod lstm;
mod model;
mod network;
mod presets;
#[cfg(feature = "probe")]
#[doc(hidden)]
pub mod probe;
mod settings;
mod store;
mod train;

pub use adapter::{Adapter, AdapterKind, DeviceChoice};
pub use architecture::{Architecture, Architectures};
/// The version of Burn that [`autodiff`] takes modules of.
pub use burn;
pub use device::Device;
pub use model::Model;
pub use repairkit_sequence::vocabulary::factors;
pub use repairkit_sequence::{Error, Hypothesis, Pairs, Search, Side};
pub use settings::{
    ArchitectureSettings, Attention, Decay, ModelSettings, Optimizer, Settings, TrainingSettings,
};
pub use store::Precision;
pub use train::{Ending, Progress, Trainer, Validation};

#![doc = include_str!("../README.md")]

mod architectures;
mod calibration;
mod catalog;
mod detect;
mod error;
mod lines;
mod merged;
mod predict;
mod proposer;
mod repairer;
mod rerank;
mod scan;
mod suggest;
mod token_model;
mod train;

pub use architectures::{builtin_architectures, has_builtin_architecture};
pub use calibration::{Assessment, Calibration};
pub use catalog::{BundledModel, Catalog, Named};
pub use detect::Finding;
pub use error::Error;
pub use merged::Merged;
pub use predict::Predictor;
pub use repairer::Repairer;
pub use repairkit_core::FrontEnds;
pub use repairkit_score::{
    LineReport, LineSettings, Origin, OriginCounts, ReportSettings, Samples, Task,
};
pub use scan::{Baseline, Config, Scanned, Scanner};
pub use suggest::Suggester;
pub use token_model::TokenModel;
pub use train::{Event, Start, Trained, Training, Vectors, Weights};

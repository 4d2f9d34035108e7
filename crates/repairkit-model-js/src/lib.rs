//! The JavaScript model that repairkit comes with, as data only.
//!
//! These are the two files of a model folder. Open them with `Architectures::load_bytes` of
//! `repairkit-seq2seq`, and then `Repairer::from_model` of `repairkit-repair`.
//!
//! ```
//! assert!(repairkit_model_js::DESCRIPTION.starts_with(b"{"));
//! assert!(repairkit_model_js::DESCRIPTION.len() + repairkit_model_js::WEIGHTS.len() < 8_000_000);
//! ```

#![no_std]

/// The language that it repairs, as its front end names it.
pub const LANGUAGE: &str = "javascript";

/// `model.json`: settings, vocabularies, representation and calibration.
pub static DESCRIPTION: &[u8] = include_bytes!("../model/model.json");

/// `weights.safetensors`.
pub static WEIGHTS: &[u8] = include_bytes!("../model/weights.safetensors");

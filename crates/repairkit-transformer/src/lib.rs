#![doc = include_str!("../README.md")]

mod attention;
mod layers;
mod model;
mod settings;

pub use model::{Memory, Transformer};

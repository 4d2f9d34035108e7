//! A file's semantic model: its scopes, declarations, uses and declared types.
//!
//! A front end fills the [`Model`] through its [`Semantics`], and a [`Scope`] reads it from one place.
//! Trained models depend on what the built-in front ends find, so that must not change.

mod language;
mod library;
mod members;
mod model;
mod name;
mod scope;

pub use language::{ByRoles, Semantics};
pub use library::Library;
pub use model::Model;
pub use name::{Definition, Kind, Name};
pub use scope::Scope;

//! What the other files of a project declare.

mod search;
mod table;
mod view;
mod visible;

pub use table::{Project, Projects};
pub use view::{ProjectView, Symbol};

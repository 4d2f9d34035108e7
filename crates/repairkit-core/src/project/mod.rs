//! What the other files of a project declare.

mod files;
mod search;
mod system;
mod table;
mod view;
mod visible;

pub use files::{DiskFiles, Files, MemoryFiles};
pub use system::ModuleSystem;
pub use table::{Project, Projects};
pub use view::{ProjectView, Symbol};

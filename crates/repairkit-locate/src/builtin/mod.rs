//! The built-in localisers. Each has the weight of its clues at its top.

mod changes;
mod listed;
mod names;
mod spectrum;
mod stack;

pub use changes::RecentChanges;
pub use listed::Listed;
pub use names::TestNames;
pub use spectrum::Spectrum;
pub use stack::StackTraces;

//! The built-in localisers. Each has the weight of its clues at its top.

mod changes;
mod length;
mod listed;
mod names;
mod spectrum;
mod stack;

pub use changes::RecentChanges;
pub use length::CodeLength;
pub use listed::Listed;
pub use names::TestNames;
pub use spectrum::Spectrum;
pub use stack::StackTraces;

use crate::Localisers;

impl Localisers<'_> {
    /// [`Spectrum`], [`StackTraces`], [`CodeLength`], [`TestNames`] and [`RecentChanges`].
    pub fn builtin() -> Self {
        let mut all = Self::empty();
        all.register(Spectrum);
        all.register(StackTraces);
        all.register(CodeLength);
        all.register(TestNames);
        all.register(RecentChanges);
        all
    }
}

//! The built-in localisers. Each has the weight of its clues at its top.

mod changes;
mod declarations;
mod length;
mod listed;
mod names;
mod spectrum;
mod stack;

pub use changes::RecentChanges;
pub use declarations::Declarations;
pub use length::CodeLength;
pub use listed::Listed;
pub use names::TestNames;
pub use spectrum::Spectrum;
pub use stack::StackTraces;

use crate::Localisers;

impl Localisers<'_> {
    /// [`Spectrum`], [`StackTraces`], [`CodeLength`], [`TestNames`], [`Declarations`] and [`RecentChanges`].
    pub fn builtin() -> Self {
        let mut all = Self::empty();
        all.register(Spectrum);
        all.register(StackTraces);
        all.register(CodeLength);
        all.register(TestNames);
        all.register(Declarations);
        all.register(RecentChanges);
        all
    }
}

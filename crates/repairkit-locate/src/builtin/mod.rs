//! The built-in localisers. Each has the weight of its clues at its top.

mod changes;
mod declarations;
mod listed;
mod names;
mod shape;
mod spectrum;
mod stack;
mod trail;

pub use changes::RecentChanges;
pub use declarations::Declarations;
pub use listed::Listed;
pub use names::TestNames;
pub use shape::CodeShape;
pub use spectrum::Spectrum;
pub use stack::StackTraces;
pub use trail::LastRun;

use crate::Localisers;

impl Localisers<'_> {
    /// [`Spectrum`], [`StackTraces`], [`CodeShape`], [`LastRun`], [`TestNames`], [`Declarations`] and [`RecentChanges`].
    pub fn builtin() -> Self {
        let mut all = Self::empty();
        all.register(Spectrum);
        all.register(StackTraces);
        all.register(CodeShape);
        all.register(LastRun);
        all.register(TestNames);
        all.register(Declarations);
        all.register(RecentChanges);
        all
    }
}

//! Representations of lines and hunks, for any language: `LINE`, `ABC`, `EDIT` and `rk-SCOPE`.

mod context;
mod diff;
mod edit;
mod indent;
mod index;
mod names;
pub(crate) mod pieces;
mod render;
mod rewrite;
mod scoped;
mod surroundings;
mod tags;
mod vocabulary;
mod whole;

pub use self::context::{BuggyContext, ContextScope};
pub use self::edit::LineEdit;
pub use self::scoped::ScopedEdit;
use self::whole::{WholeLine, info};
use crate::{Error, Registry, Stateless};

pub(super) fn register(registry: &mut Registry) -> Result<(), Error> {
    let paper = BuggyContext::default;
    registry.register(Stateless::new(info("LINE"), WholeLine))?;
    registry.register(paper().named("ABC"))?;
    registry.register(paper().limit(Some(500)).named("ABC-500"))?;
    registry.register(paper().limit(Some(4000)).named("ABC-4000"))?;
    registry.register(paper().limit(None).named("ABC-UNLIMITED"))?;
    registry.register(paper().scope(ContextScope::Method).named("ABC-METHOD"))?;
    registry.register(paper().markers(false).named("ABC-UNMARKED"))?;
    registry.register(LineEdit::default().named("EDIT"))?;
    registry.register(ScopedEdit::default().named("rk-SCOPE"))?;
    let short = LineEdit {
        limit: 128,
        before: 16,
        after: 8,
        similar: 24,
        names: 20,
    };
    registry.register(short.named("EDIT-SHORT"))
}

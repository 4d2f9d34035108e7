//! The built-in representations, one family a file.

mod context;
mod deepbugs;
mod infix;
pub(crate) mod line;
mod signature;
mod tree;
mod tufano;
mod typed;
mod types;
mod words;

use repairkit_core::SiteKind;

use self::context::Context;
use self::deepbugs::DeepBugs;
use self::signature::Signature;
use self::tree::{Kinds, Named, TypedTree};
use self::tufano::Tufano;
use self::typed::Typed;
use self::words::{SplitWords, Words};
use crate::{Error, Info, Registry, Stateless};

const CALLS: &[SiteKind] = &[SiteKind::Call];
const EXPRESSIONS: &[SiteKind] = &[SiteKind::Call, SiteKind::Binary];

pub(crate) fn register(registry: &mut Registry) -> Result<(), Error> {
    let (lossless, lossy) = (Info::lossless, Info::lossy);
    registry.register(Stateless::new(lossless("WT1", EXPRESSIONS), Words))?;
    registry.register(Stateless::new(lossless("WT2", EXPRESSIONS), SplitWords))?;
    registry.register(Stateless::new(
        lossless("DB1", EXPRESSIONS),
        DeepBugs::Names,
    ))?;
    registry.register(Stateless::new(
        lossless("DB2", EXPRESSIONS),
        DeepBugs::TypesAndNames,
    ))?;
    registry.register(Stateless::new(lossy("DB3", EXPRESSIONS), DeepBugs::Types))?;
    for (name, anchors, kinds) in [
        ("FS1", false, false),
        ("FS2", true, false),
        ("FS3", false, true),
        ("FS4", true, true),
    ] {
        registry.register(Typed(lossy(name, CALLS), Signature { anchors, kinds }))?;
    }
    registry.register(Tufano(lossless("TF1", EXPRESSIONS)))?;
    registry.register(Stateless::new(lossless("AST1", EXPRESSIONS).tree(), Named))?;
    registry.register(Typed(
        lossless("AST2", CALLS).tree(),
        TypedTree { names: true },
    ))?;
    registry.register(Typed(
        lossy("AST3", CALLS).tree(),
        TypedTree { names: false },
    ))?;
    registry.register(Stateless::new(lossy("AST4", EXPRESSIONS).tree(), Kinds))?;
    for (name, context) in [("CONTEXT", Context::File), ("rk-PROJECT", Context::Project)] {
        registry.register(Stateless::new(lossless(name, EXPRESSIONS), context))?;
    }
    line::register(registry)
}

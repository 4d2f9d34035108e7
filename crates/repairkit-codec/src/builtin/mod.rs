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

use std::sync::LazyLock;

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

impl Registry {
    /// A registry with this crate's representations.
    pub fn builtin() -> Self {
        let mut registry = Self::empty();
        register(&mut registry).expect("the built-in names are distinct");
        registry
    }

    /// Whether a name is that of a built-in representation, which encodes alike in every release.
    pub fn is_builtin(name: &str) -> bool {
        static BUILTIN: LazyLock<Registry> = LazyLock::new(Registry::builtin);
        BUILTIN.get(name).is_ok()
    }
}

impl Default for Registry {
    /// The [built-in](Self::builtin) registry.
    fn default() -> Self {
        Self::builtin()
    }
}

fn register(registry: &mut Registry) -> Result<(), Error> {
    let (lossless, lossy) = (Info::lossless, Info::lossy);
    registry.register(Stateless::new(lossless("WT1", EXPRESSIONS), Words))?;
    registry.register(Stateless::new(lossless("WT2", EXPRESSIONS), SplitWords))?;
    for (info, format) in [
        (lossless("DB1", EXPRESSIONS), DeepBugs::Names),
        (lossless("DB2", EXPRESSIONS), DeepBugs::TypesAndNames),
        (lossy("DB3", EXPRESSIONS), DeepBugs::Types),
    ] {
        registry.register(Stateless::new(info, format))?;
    }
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
    for (info, names) in [
        (lossless("AST2", CALLS), true),
        (lossy("AST3", CALLS), false),
    ] {
        registry.register(Typed(info.tree(), TypedTree { names }))?;
    }
    registry.register(Stateless::new(lossy("AST4", EXPRESSIONS).tree(), Kinds))?;
    for (name, context) in [("CONTEXT", Context::File), ("rk-PROJECT", Context::Project)] {
        registry.register(Stateless::new(lossless(name, EXPRESSIONS), context))?;
    }
    line::register(registry)
}

//! Representations by name.

use std::fmt;
use std::sync::{Arc, LazyLock};

use repairkit_core::{SiteKind, UnknownName};

use crate::{CodecPair, Error, Info, Pair, Representation, State, builtin};

/// The representations that a program offers. Names are matched in any letter case.
#[derive(Clone)]
pub struct Registry {
    entries: Vec<(Info, Arc<dyn Representation>)>,
}

impl Registry {
    /// A registry with nothing in it.
    pub fn empty() -> Self {
        Self {
            entries: Vec::new(),
        }
    }

    /// A registry with this crate's representations.
    pub fn builtin() -> Self {
        let mut registry = Self::empty();
        builtin::register(&mut registry).expect("the built-in names are distinct");
        registry
    }

    /// Whether a name is that of a built-in representation, which encodes alike in every release.
    pub fn is_builtin(name: &str) -> bool {
        static BUILTIN: LazyLock<Registry> = LazyLock::new(Registry::builtin);
        BUILTIN.entry(name).is_ok()
    }

    /// Adds a representation, unless its name is taken. Any that a later release builds in will
    /// have a name that starts with `rk-`, so it cannot take yours.
    pub fn register(&mut self, representation: impl Representation + 'static) -> Result<(), Error> {
        let info = representation.info();
        if self.entry(&info.name).is_ok() {
            return Err(Error::Duplicate(info.name));
        }
        self.entries.push((info, Arc::new(representation)));
        Ok(())
    }

    /// As [`register`](Self::register), for chaining.
    pub fn with(mut self, representation: impl Representation + 'static) -> Result<Self, Error> {
        self.register(representation)?;
        Ok(self)
    }

    /// What is registered, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Info> {
        self.entries.iter().map(|(info, _)| info)
    }

    /// The representation of that name.
    pub fn get(&self, name: &str) -> Result<Arc<dyn Representation>, Error> {
        Ok(self.entry(name)?.1.clone())
    }

    /// Checks that the named representation applies to a kind of site. The error lists those that do.
    pub fn require(&self, name: &str, kind: SiteKind) -> Result<(), Error> {
        let (info, _) = self.entry(name)?;
        if info.applies_to(kind) {
            return Ok(());
        }
        let valid = self
            .iter()
            .filter(|info| info.applies_to(kind))
            .map(|info| info.name.clone());
        Err(Error::WrongChoice {
            name: info.name.clone(),
            kind,
            valid: valid.collect(),
        })
    }

    /// A source and a target representation, ready to be fitted. They may be the same.
    pub fn pair(&self, source: &str, target: &str) -> Result<Pair, Error> {
        Ok(Pair::new(self.get(source)?, self.get(target)?))
    }

    /// The codecs that [`CodecPair::save`] saved.
    pub fn restore(&self, saved: &State) -> Result<CodecPair, Error> {
        CodecPair::restore(saved, |name| self.get(name))
    }

    fn entry(&self, name: &str) -> Result<&(Info, Arc<dyn Representation>), UnknownName> {
        let wanted = name.to_lowercase();
        let found = self
            .entries
            .iter()
            .find(|(info, _)| info.name.to_lowercase() == wanted);
        found.ok_or_else(|| {
            UnknownName::new("representation", name, self.iter().map(|info| &info.name))
        })
    }
}

impl Default for Registry {
    /// The [built-in](Self::builtin) registry.
    fn default() -> Self {
        Self::builtin()
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.iter().map(|info| &info.name))
            .finish()
    }
}

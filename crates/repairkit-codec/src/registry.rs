//! Representations by name.

use std::sync::Arc;

use repairkit_core::{ByName, SiteKind};

use crate::{CodecPair, Error, Info, Pair, Representation, State};

/// The representations that a program offers. Names are matched in any letter case.
#[derive(Clone, Debug)]
pub struct Registry(ByName<(Info, Arc<dyn Representation>)>);

impl Registry {
    /// A registry with nothing in it.
    pub fn empty() -> Self {
        Self(ByName::default())
    }

    /// Adds a representation, unless its name is taken. Any that a later release builds in will
    /// have a name that starts with `rk-`, so it cannot take yours.
    pub fn register(&mut self, representation: impl Representation + 'static) -> Result<(), Error> {
        let info = representation.info();
        let added = self
            .0
            .insert(info.name.clone(), (info, Arc::new(representation)));
        added.map_err(Error::Duplicate)
    }

    /// As [`register`](Self::register), for chaining.
    pub fn with(mut self, representation: impl Representation + 'static) -> Result<Self, Error> {
        self.register(representation)?;
        Ok(self)
    }

    /// What is registered, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Info> {
        self.0.iter().map(|(_, (info, _))| info)
    }

    /// The representation of that name.
    pub fn get(&self, name: &str) -> Result<Arc<dyn Representation>, Error> {
        Ok(self.0.get("representation", name)?.1.clone())
    }

    /// Checks that the named representation applies to a kind of site. The error lists those that do.
    pub fn require(&self, name: &str, kind: SiteKind) -> Result<(), Error> {
        let info = self.get(name)?.info();
        if info.applies_to(kind) {
            return Ok(());
        }
        let valid = self.iter().filter(|other| other.applies_to(kind));
        let (name, valid) = (info.name, valid.map(|other| other.name.clone()).collect());
        Err(Error::WrongChoice { name, kind, valid })
    }

    /// A source and a target representation, ready to be fitted. They may be the same.
    pub fn pair(&self, source: &str, target: &str) -> Result<Pair, Error> {
        Ok(Pair::new(self.get(source)?, self.get(target)?))
    }

    /// The codecs that [`CodecPair::save`] saved.
    pub fn restore(&self, saved: &State) -> Result<CodecPair, Error> {
        CodecPair::restore(saved, |name| self.get(name))
    }
}

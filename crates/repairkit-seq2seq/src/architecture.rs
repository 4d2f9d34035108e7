//! The seam for other networks.
//!
//! An [`Architecture`] supplies weights and arithmetic. Vocabularies, batches, the training loop,
//! checkpoints, the model folder and the beam search are shared. Most architectures need not
//! implement these traits themselves: see [`autodiff`](crate::autodiff).

use std::fmt;
use std::sync::Arc;

use crate::settings::unknown;
pub use repairkit_sequence::{beam, vocabulary};

pub use crate::lstm::Lstm;
pub use crate::network::*;
use crate::{Error, Settings};

/// The architectures that a program offers. The default has the LSTM.
///
/// It makes and opens models of any of them, with [`create`](Self::create) and [`load`](Self::load).
#[derive(Clone)]
pub struct Architectures(Vec<Arc<dyn Architecture>>);

impl Architectures {
    /// Adds one, unless its name is taken. Any that a later release builds in will have a name that
    /// starts with `rk-`.
    pub fn register(&mut self, architecture: impl Architecture + 'static) -> Result<(), Error> {
        if self.get(architecture.name()).is_ok() {
            return Err(Error::Duplicate(architecture.name().into()));
        }
        self.0.push(Arc::new(architecture));
        Ok(())
    }

    /// As [`register`](Self::register), for chaining.
    pub fn with(mut self, architecture: impl Architecture + 'static) -> Result<Self, Error> {
        self.register(architecture)?;
        Ok(self)
    }

    /// A preset of any of them by its name, in any letter case. The latest to have it is taken.
    pub fn preset(&self, name: &str) -> Result<Settings, Error> {
        let presets = || {
            self.0
                .iter()
                .flat_map(|architecture| architecture.presets())
        };
        let found = presets().rfind(|preset| preset.0.eq_ignore_ascii_case(name));
        let unknown = || unknown("preset", name, presets().map(|(name, _)| name));
        Ok(found.ok_or_else(unknown)?.1)
    }

    /// Refuses settings that are out of range, or that their architecture cannot be built with.
    pub fn check(&self, settings: &Settings) -> Result<(), Error> {
        settings.check()?;
        self.get(settings.architecture.name())?.check(settings)
    }

    /// The architecture of that name.
    pub fn get(&self, name: &str) -> Result<Arc<dyn Architecture>, Error> {
        let found = self.0.iter().find(|known| known.name() == name);
        let names = self.0.iter().map(|known| known.name());
        found
            .cloned()
            .ok_or_else(|| unknown("architecture", name, names))
    }
}

impl Default for Architectures {
    fn default() -> Self {
        Self(vec![Arc::new(Lstm)])
    }
}

impl fmt::Debug for Architectures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|known| known.name());
        f.debug_list().entries(names).finish()
    }
}

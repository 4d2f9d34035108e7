//! Models and proposers by name.

use std::path::Path;

use repairkit_codec::Registry;
use repairkit_core::UnknownName;
use repairkit_propose::{OpenOptions, Proposer, Proposers, SharedProposer};
use repairkit_seq2seq::{Architectures, Device, Model};

use crate::{Error, Repairer};

const BUNDLED: &str = "bundled:";

/// All that the name of a model can refer to: a folder, `bundled:NAME`, or a kind of proposer such as
/// `exec:COMMAND`. A folder that exists under the name wins.
#[derive(Clone, Copy, Debug)]
pub struct Catalog<'a> {
    /// The representations that a model may use.
    pub representations: &'a Registry,
    /// The architectures that it may have.
    pub architectures: &'a Architectures,
    /// The kinds of outside proposer.
    pub proposers: &'a Proposers,
    /// The bundled models. Of two with one name, the later is taken.
    pub bundled: &'a [BundledModel],
}

/// What a name has opened.
pub enum Named {
    /// A saved or bundled model.
    Repairer(Box<Repairer>),
    /// Something that answers with source text.
    Outside(SharedProposer),
}

/// The two files of a model folder, compiled into the program.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BundledModel {
    /// What follows `bundled:` to name it.
    pub name: &'static str,
    /// The language, as its front end names it.
    pub language: &'static str,
    /// `model.json`.
    pub description: &'static [u8],
    /// `weights.safetensors`.
    pub weights: &'static [u8],
}

impl BundledModel {
    /// From its language, which is also its name, and the bytes of its two files.
    pub const fn new(
        language: &'static str,
        description: &'static [u8],
        weights: &'static [u8],
    ) -> Self {
        Self {
            name: language,
            language,
            description,
            weights,
        }
    }

    /// The same under another name.
    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Opens it.
    pub fn load(&self, architectures: &Architectures, device: &Device) -> Result<Model, Error> {
        Ok(architectures.load_bytes(self.description, self.weights, device)?)
    }
}

impl Catalog<'_> {
    /// Whether a name is that of an outside proposer, and not of a model.
    pub fn is_outside(&self, name: &Path) -> bool {
        !name.is_dir() && name.to_str().is_some_and(|name| self.proposers.knows(name))
    }

    /// Opens whatever a name refers to.
    pub fn open(
        &self,
        name: &Path,
        options: &OpenOptions,
        device: &Device,
    ) -> Result<Named, Error> {
        if self.is_outside(name)
            && let Some(proposer) = self.proposers.open(&name.to_string_lossy(), options)?
        {
            return Ok(Named::Outside(proposer));
        }
        Ok(Named::Repairer(self.repairer(name, device)?.into()))
    }

    /// Opens a saved or bundled model with its representations.
    pub fn repairer(&self, name: &Path, device: &Device) -> Result<Repairer, Error> {
        let model = self.model(name, device)?;
        Repairer::from_model(model, self.representations).map_err(Error::in_file(name))
    }

    /// Opens a saved or bundled model.
    pub fn model(&self, name: &Path, device: &Device) -> Result<Model, Error> {
        let text = name.to_string_lossy();
        if self.is_outside(name) {
            // The rest of an address may hold a password.
            let kind = text.split_inclusive(':').next().unwrap_or_default();
            return Err(Error::NotAModel(format!("{kind}…")));
        }
        let Some(wanted) = text.strip_prefix(BUNDLED).filter(|_| !name.is_dir()) else {
            return Ok(self.architectures.load(name, device)?);
        };
        let is_wanted = |model: &&BundledModel| model.name.eq_ignore_ascii_case(wanted);
        let names = self.bundled.iter().map(|it| it.name);
        let unknown = || UnknownName::new("bundled model", wanted, names);
        let found = self.bundled.iter().rfind(is_wanted);
        found.ok_or_else(unknown)?.load(self.architectures, device)
    }
}

impl Named {
    /// Either kind, as a proposer.
    pub fn proposer(&self) -> &dyn Proposer {
        match self {
            Self::Repairer(repairer) => repairer,
            Self::Outside(proposer) => proposer,
        }
    }

    /// The same, owned.
    pub fn into_proposer(self) -> Box<dyn Proposer> {
        match self {
            Self::Repairer(repairer) => repairer,
            Self::Outside(proposer) => proposer,
        }
    }

    /// The repairer, unless this is an outside proposer.
    pub fn repairer(&self) -> Option<&Repairer> {
        match self {
            Self::Repairer(repairer) => Some(repairer),
            Self::Outside(_) => None,
        }
    }
}

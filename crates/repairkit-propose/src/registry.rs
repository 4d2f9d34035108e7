//! Proposers by name.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::{Error, Proposer};

/// A proposer that any thread may ask.
pub type SharedProposer = Box<dyn Proposer + Send + Sync>;

type Open = dyn Fn(&str, &OpenOptions) -> Result<SharedProposer, Error> + Send + Sync;

/// The kinds of proposer that a program offers, each known by how its names start.
#[derive(Clone)]
pub struct Proposers(Vec<(String, Arc<Open>)>);

/// What a proposer is opened with besides its name. Start from the default and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenOptions {
    /// The model that a server is asked for.
    pub model_name: Option<String>,
    /// How long one answer may take. The default is five minutes.
    pub timeout: Duration,
    /// Seeds a proposer that samples.
    pub seed: u64,
    /// Set it to stop waiting for an answer.
    pub cancel: Arc<AtomicBool>,
}

impl Proposers {
    /// None yet.
    pub fn empty() -> Self {
        Self(Vec::new())
    }

    /// This crate's own.
    pub fn builtin() -> Self {
        Self::empty()
    }

    /// Adds a kind whose names start with `prefix`, such as `rules:`. `open` is given the whole name.
    pub fn register(
        &mut self,
        prefix: &str,
        open: impl Fn(&str, &OpenOptions) -> Result<SharedProposer, Error> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        if self.prefixes().any(|known| known == prefix) {
            return Err(Error::Duplicate(prefix.into()));
        }
        self.0.push((prefix.into(), Arc::new(open)));
        Ok(())
    }

    /// How the names start that it can open.
    pub fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(prefix, _)| prefix.as_str())
    }

    /// Whether a name is of a registered kind.
    pub fn knows(&self, name: &str) -> bool {
        self.prefixes().any(|prefix| name.starts_with(prefix))
    }

    /// Opens a proposer, if its name is of a registered kind. The latest kind that fits is taken.
    pub fn open(&self, name: &str, options: &OpenOptions) -> Result<Option<SharedProposer>, Error> {
        let found = self.0.iter().rfind(|(prefix, _)| name.starts_with(prefix));
        found.map(|(_, open)| open(name, options)).transpose()
    }
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self {
            model_name: None,
            timeout: Duration::from_secs(300),
            seed: 0,
            cancel: Arc::default(),
        }
    }
}

impl fmt::Debug for Proposers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.prefixes()).finish()
    }
}

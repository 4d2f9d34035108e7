//! Proposers by name.

use std::fmt;
use std::sync::Arc;

use repairkit_core::UnknownName;

#[cfg(unix)]
use crate::program::Program;
#[cfg(feature = "server")]
use crate::server::Server;
use crate::{Error, OpenOptions, Proposer, Rules, Source};

/// A proposer that any thread may ask.
pub type SharedProposer = Box<dyn Proposer + Send + Sync>;

type Open = dyn Fn(&str, &OpenOptions) -> Result<SharedProposer, Error> + Send + Sync;

/// The kinds of proposer that a program offers, each known by how its names start.
#[derive(Clone)]
pub struct Proposers(Vec<(String, Arc<Open>)>);

impl Proposers {
    /// None yet.
    pub fn empty() -> Self {
        Self(Vec::new())
    }

    /// `rk-rules` and the other [`Source`]s, `exec:COMMAND` for an outside program, and `http://` and `https://` for a server with
    /// OpenAI's chat API. Opening one only checks its name and options: the first request starts
    /// the program or calls the server.
    pub fn builtin() -> Self {
        let mut all = Self::empty();
        for source in Source::ALL {
            (all.register(source.name(), open_source)).expect("the names differ");
        }
        (all.register("exec:", open_program))
            .and_then(|()| all.register("http://", open_server))
            .and_then(|()| all.register("https://", open_server))
            .expect("the prefixes differ");
        all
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

impl fmt::Debug for Proposers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.prefixes()).finish()
    }
}

fn open_source(name: &str, _: &OpenOptions) -> Result<SharedProposer, Error> {
    let names = Source::ALL.iter().map(|source| source.name());
    match Source::ALL.iter().find(|source| source.name() == name) {
        Some(Source::Rules) => Ok(Box::new(Rules)),
        Some(&source) => Ok(Box::new(source)),
        None => Err(Error::other(UnknownName::new("proposer", name, names))),
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn open_program(name: &str, options: &OpenOptions) -> Result<SharedProposer, Error> {
    cfg_select! {
        unix => { Ok(Box::new(Program::new(name, options)?)) }
        _ => { Err(Error::Unsupported) }
    }
}

#[cfg_attr(not(feature = "server"), allow(unused_variables))]
fn open_server(name: &str, options: &OpenOptions) -> Result<SharedProposer, Error> {
    cfg_select! {
        feature = "server" => { Ok(Box::new(Server::new(name, options)?)) }
        _ => { Err(Error::NoServerFeature) }
    }
}

//! The flags for a project's own build and tests.

pub mod locations;
pub mod tell;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use repairkit_patch::{Confinement, FailurePattern, Validation};

use super::interrupt::Watch;
use super::options;

#[derive(Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("commands").args(["build", "test"]).multiple(true))]
pub struct Commands {
    /// A shell command that builds the project, in a scratch copy
    #[arg(long, value_name = "CMD")]
    pub build: Option<String>,
    /// A shell command that tests it
    #[arg(long, value_name = "CMD")]
    pub test: Option<String>,
    /// Output of the test command that means failure whatever its status, as a regular expression
    #[arg(long, value_name = "PATTERN", requires = "test")]
    fail_on: Option<FailurePattern>,
    /// The limit for each run of a command [default: 300 unpatched, and then by that run's time]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, requires = "commands")]
    timeout: Option<Duration>,
    #[command(flatten)]
    allowances: Allowances,
}

/// Exceptions to the confinement of the project's commands.
#[derive(Args)]
#[group(skip)]
pub struct Allowances {
    /// Let the commands, and so every candidate, change this file or folder too; can be repeated
    #[arg(long, value_name = "PATH")]
    allow_write: Vec<PathBuf>,
    /// Let them use this machine's network, and not only a loopback of their own
    #[arg(long)]
    allow_network: bool,
    /// Run them with all your rights; a candidate can then change or delete any of your files
    #[arg(long)]
    unconfined: bool,
}

impl Allowances {
    pub fn confinement(&self) -> Confinement {
        let mut confinement = Confinement::default();
        confinement.writable.clone_from(&self.allow_write);
        (confinement.allows_network, confinement.is_off) = (self.allow_network, self.unconfined);
        confinement
    }
}

impl Commands {
    pub fn validation(&self, project: &Path, watch: &Watch) -> Validation {
        let mut validation = Validation::new(project, self.build.as_deref(), self.test.as_deref());
        validation.failure_pattern.clone_from(&self.fail_on);
        (validation.timeout, validation.cancel) = (self.timeout, watch.flag());
        validation.confinement = self.allowances.confinement();
        validation
    }
}

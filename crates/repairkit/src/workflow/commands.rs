//! A project's own build and tests, and what the user is told of them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use repairkit_locate::TestCommand;
use repairkit_patch::{Confinement, Event, FailurePattern, Validation, last_lines};
use serde::Deserialize;

use super::{Monitor, Result, values};

const LINES_SHOWN: usize = 20;

/// The commands that check a project.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("commands").args(["build", "test"]).multiple(true))]
#[serde(default)]
#[non_exhaustive]
pub struct Commands {
    /// A shell command that builds the project, in a scratch copy
    #[arg(long, value_name = "CMD")]
    pub build: Option<String>,
    /// A shell command that tests it [default, where tests are needed: the project's own]
    #[arg(long, value_name = "CMD")]
    pub test: Option<String>,
    /// Output of the test command that means failure whatever its status, as a regular expression
    #[arg(long, value_name = "PATTERN")]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub fail_on: Option<FailurePattern>,
    /// The limit for each run of a command [default: 300 unpatched, and then by that run's time]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    #[serde(deserialize_with = "values::read::seconds")]
    pub timeout: Option<Duration>,
    /// What they may reach outside the copy.
    #[command(flatten)]
    #[serde(flatten)]
    pub allowances: Allowances,
}

/// Exceptions to the confinement of a project's commands.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct Allowances {
    /// Let the commands, and so every candidate, change this file or folder too; can be repeated
    #[arg(long, value_name = "PATH")]
    pub allow_write: Vec<PathBuf>,
    /// Let them use this machine's network, and not only a loopback of their own
    #[arg(long)]
    pub allow_network: bool,
    /// Run them with all your rights; a candidate can then change or delete any of your files
    #[arg(long)]
    pub unconfined: bool,
}

impl Allowances {
    pub(crate) fn confinement(&self) -> Confinement {
        let mut confinement = Confinement::default();
        confinement.writable.clone_from(&self.allow_write);
        (confinement.allows_network, confinement.is_off) = (self.allow_network, self.unconfined);
        confinement
    }
}

impl Commands {
    pub(super) fn validation(&self, project: &Path, monitor: &Monitor) -> Validation {
        let mut validation = Validation::new(project, self.build.as_deref(), self.test.as_deref());
        validation.failure_pattern.clone_from(&self.fail_on);
        (validation.timeout, validation.cancel) = (self.timeout, monitor.flag());
        validation.confinement = self.allowances.confinement();
        validation
    }

    /// Without a test command, it takes the project's own, or else the build.
    pub(super) fn validation_with_test(
        &self,
        project: &Path,
        monitor: &Monitor,
    ) -> Result<Validation> {
        let mut validation = self.validation(project, monitor);
        if validation.test.is_some() {
            return Ok(validation);
        }
        let is_online = self.allowances.allow_network || self.allowances.unconfined;
        validation.test = match TestCommand::find(project, is_online) {
            Err(repairkit_locate::Error::NoTestCommand) if self.build.is_some() => {
                validation.build.take()
            }
            found => {
                let TestCommand {
                    text,
                    manifest,
                    linters,
                    ..
                } = found?;
                let without = linters.iter().map(|step| format!(", without `{step}`"));
                monitor.note(format!(
                    "the test command, from {manifest}{}, is: {text}",
                    String::from_iter(without)
                ));
                Some(text)
            }
        };
        Ok(validation)
    }
}

pub(super) fn note_unpatched(event: Event<'_>, monitor: &Monitor) {
    match event {
        Event::PassedOver(path) => monitor.note(format!(
            "the copy lacks {}, which could not be read or has vanished",
            path.display()
        )),
        Event::Baseline(run) => monitor.note(format!("before any patch, {run}")),
        Event::Denied(denial) => monitor.note(format!("by their output, {denial}")),
        _ => {}
    }
}

/// The tests may fail for a cause that no patch can mend, such as a missing module.
pub(super) fn note_end_of_output(output: &str, monitor: &Monitor) {
    let lines = last_lines(output, LINES_SHOWN);
    if !lines.is_empty() {
        monitor.note("without a patch, the output of the tests ends:");
    }
    for line in lines {
        monitor.note(format!("    {line}"));
    }
}

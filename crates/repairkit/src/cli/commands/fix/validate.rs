//! Trying patches against the project's own build and tests.

use std::path::PathBuf;

use clap::Args;
use repairkit_patch::{Error, Event, Patch, Report, validate};

use super::report::verdict;
use crate::cli::interrupt::Watch;
use crate::cli::output::note;
use crate::cli::project::{Commands, tell};

#[derive(Args)]
#[group(skip)]
pub struct Checks {
    #[command(flatten)]
    commands: Commands,
    /// The folder that is copied, where the commands run
    #[arg(long, value_name = "DIR", default_value = ".", requires = "commands")]
    pub project: PathBuf,
    /// Leave the other patches untried once one passes
    #[arg(long, requires = "commands")]
    pub first: bool,
}

impl Checks {
    pub fn has_tests(&self) -> bool {
        self.commands.test.is_some()
    }

    /// `None` if there is no command or no patch.
    pub fn run(&self, patches: &[Patch], stop_at_first: bool) -> Result<Option<Report>, Error> {
        if patches.is_empty() || (self.commands.build.is_none() && !self.has_tests()) {
            return Ok(None);
        }
        let watch = Watch::start();
        let mut validation = self.commands.validation(&self.project, &watch);
        validation.stop_at_first = stop_at_first;
        let report = validate(patches, &validation, |event| match event {
            Event::Tried(index, outcome) => note(format!(
                "patch {}/{}: {}",
                index + 1,
                patches.len(),
                verdict(outcome)
            )),
            event => tell::baseline(event),
        });
        report.map(Some)
    }

    /// What the tests print, if they fail without a patch.
    pub fn failure(&self) -> Result<Option<String>, Error> {
        (self.commands.validation(&self.project, &Watch::start())).failure()
    }
}

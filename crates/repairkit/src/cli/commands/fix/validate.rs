//! Trying patches against the project's own build and tests.

use std::path::PathBuf;

use clap::Args;
use repairkit_patch::{Event, Patch};
use repairkit_search::{Judged, judge};

use super::report::verdict;
use crate::cli::interrupt::Watch;
use crate::cli::output::note;
use crate::cli::project::{Commands, tell};
use crate::cli::{Result, Toolkit};

#[derive(Args)]
#[group(skip)]
pub struct Checks {
    #[command(flatten)]
    commands: Commands,
    /// The folder that is copied, where the commands run
    #[arg(long, value_name = "DIR", default_value = ".", requires = "commands")]
    pub project: PathBuf,
    /// Leave the other patches untried once one is recommended
    #[arg(long, requires = "commands")]
    pub first: bool,
}

impl Checks {
    pub fn has_tests(&self) -> bool {
        self.commands.test.is_some()
    }

    /// `None` if there is no command or no patch.
    pub fn run(
        &self,
        patches: &[Patch],
        stop_at_first: bool,
        toolkit: &Toolkit,
        watch: &Watch,
    ) -> Result<Option<Judged>> {
        if patches.is_empty() || (self.commands.build.is_none() && !self.has_tests()) {
            return Ok(None);
        }
        let mut validation = self.commands.validation(&self.project, watch);
        validation.stop_at_first = stop_at_first;
        let judged = judge(
            patches,
            &validation,
            toolkit.front_ends.iter(),
            |event| match event {
                Event::Tried(index, outcome) => note(format!(
                    "patch {}/{}: {}",
                    index + 1,
                    patches.len(),
                    verdict(outcome)
                )),
                event => tell::baseline(event),
            },
        );
        Ok(Some(judged?))
    }

    /// What the tests print, if they fail without a patch.
    pub fn failure(&self, watch: &Watch) -> Result<Option<String>> {
        Ok(self.commands.validation(&self.project, watch).failure()?)
    }
}

//! Trying patches against the project's own build and tests.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use repairkit_patch::{Error, Event, Patch, Report, Validation, validate};

use crate::cli::interrupt::Watch;
use crate::cli::options;
use crate::cli::output::note;

#[derive(Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("commands").args(["build", "test"]).multiple(true))]
pub struct Checks {
    /// A shell command that builds the project; each patch is tried in a scratch copy
    #[arg(long, value_name = "CMD")]
    build: Option<String>,
    /// A shell command that tests it
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// The folder that is copied, where the commands run
    #[arg(long, value_name = "DIR", default_value = ".", requires = "commands")]
    project: PathBuf,
    /// The limit for each run of a command [default: 5 times the unpatched run, and at least 30]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, requires = "commands")]
    timeout: Option<Duration>,
    /// Leave the other patches untried once one passes
    #[arg(long, requires = "commands")]
    first: bool,
}

impl Checks {
    /// `None` if there is no command or no patch.
    pub fn run(&self, patches: &[Patch]) -> Result<Option<Report>, Error> {
        if patches.is_empty() || (self.build.is_none() && self.test.is_none()) {
            return Ok(None);
        }
        let watch = Watch::start();
        let report = validate(patches, &self.validation(&watch), |event| match event {
            Event::Baseline(run) => note(format!("before any patch, {run}")),
            Event::TestsAlreadyPass => {
                note("the tests do not show the bug, so a plausible patch only keeps them passing")
            }
            Event::Tried(index, outcome) => note(format!(
                "patch {}/{}: {}",
                index + 1,
                patches.len(),
                outcome.status
            )),
            _ => {}
        });
        report.map(Some)
    }

    /// What the tests print, if they fail without a patch.
    pub fn failure(&self) -> Result<Option<String>, Error> {
        self.validation(&Watch::start()).failure()
    }

    fn validation(&self, watch: &Watch) -> Validation {
        let mut validation =
            Validation::new(&self.project, self.build.as_deref(), self.test.as_deref());
        validation.timeout = self.timeout;
        validation.stop_at_first = self.first;
        validation.cancel = watch.flag();
        validation
    }
}

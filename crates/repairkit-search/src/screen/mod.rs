//! Fast ways to reject a candidate. Each is used only if it reproduces the unpatched failure.

mod batch;
mod commands;
#[cfg(unix)]
mod java_schema;
#[cfg(unix)]
mod jvm;
#[cfg(unix)]
mod jvm_tests;
mod schema;
mod variant;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use repairkit_locate::{Launch, Sources, Test, Traced};
use repairkit_patch::{Patch, Scratch, Status, Validation};

use self::batch::BatchScreen;
pub(crate) use self::batch::{Throughput, Verdicts};
use self::commands::Commands;
pub(crate) use self::commands::Shortcut;
use crate::{Error, Repair};

/// A patched run may take this many times as long as the unpatched one, and a little more.
pub(crate) const SLOWDOWN: u32 = 5;
pub(crate) const SPARE: Duration = Duration::from_secs(3);
/// The least time for one test.
const SHORTEST_TEST_LIMIT: Duration = Duration::from_millis(500);
/// What Node and Java say when another worker's test has their port.
const CLASHES: [&str; 2] = ["EADDRINUSE", "Address already in use"];

/// What a screen says of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Screen {
    Passed,
    Rejected(Status),
    /// It failed for want of something that another worker may have held.
    Clashed,
}

/// One worker's copy, and what is known of the unpatched project.
#[derive(Clone, Copy)]
pub(crate) struct WorkerContext<'a> {
    pub validation: &'a Validation,
    pub traced: &'a Traced,
    pub sources: &'a Sources<'a>,
    pub copy: &'a Scratch,
}

pub(crate) struct Screens<'a> {
    commands: Commands<'a>,
    context: WorkerContext<'a>,
    throughput: &'a Throughput,
    /// Why a slower way was taken.
    remarks: Vec<String>,
    #[cfg(unix)]
    java: Option<jvm_tests::JvmTests<'a>>,
}

impl<'a> Screens<'a> {
    /// Finds the fastest screens that work. The first worker finds the `shortcut` for all.
    pub fn new(
        context: WorkerContext<'a>,
        shortcut: &Mutex<Option<Shortcut>>,
        throughput: &'a Throughput,
    ) -> Result<Self, Error> {
        let (commands, mut remarks) = (Commands::new(context, shortcut)?, Vec::new());
        let mut screens = Self {
            #[cfg(unix)]
            java: jvm_tests::JvmTests::new(context, &mut remarks)?,
            commands,
            context,
            throughput,
            remarks,
        };
        if !screens.are_quick() && screens.remarks.is_empty() {
            screens.remarks.push(match Self::have_shortcut(context.traced) {
                true => "every candidate runs all the tests, since the failing ones end differently when they run alone",
                false => "every candidate runs the whole command, since the failure is in no test of a known runner",
            }.into());
        }
        let launch = BatchScreen::new(&screens.commands, throughput).map(|batches| batches.launch);
        #[cfg(unix)]
        let launch = launch.or(screens.java.as_ref().map(|_| jvm_tests::ONE_ALONE));
        throughput.begin(launch);
        Ok(screens)
    }

    /// Whether tests may be run without the user's commands, so that a copy must be built already.
    pub fn have_shortcut(traced: &Traced) -> bool {
        traced
            .run
            .failing()
            .all(|test| test.runner().is_for_node() || java_launch(test).is_some())
    }

    /// Whether a screen leaves out tests of Node's runners.
    pub fn skip_node_tests(&self) -> bool {
        self.commands.skip_tests()
    }

    /// Whether a screen is faster than the user's commands.
    pub fn are_quick(&self) -> bool {
        #[cfg(unix)]
        if self.java.is_some() {
            return true;
        }
        self.skip_node_tests()
    }

    /// Whether nothing that this worker runs can disturb another's tests.
    pub fn are_isolated(&self) -> bool {
        self.context.copy.is_isolated()
    }

    /// Whether the user's commands, given their full time and run alone, might pass a candidate that was rejected so.
    pub fn may_err(&self, status: Status) -> bool {
        status == Status::TimedOut
            || status == Status::Compilable && (self.are_quick() || !self.are_isolated())
    }

    /// Tries a patch with the user's commands, in this worker's copy.
    pub fn hear_appeal(&self, patch: &Patch) -> Result<Screen, Error> {
        self.commands.run_patiently(patch)
    }

    pub fn take_remarks(&mut self) -> impl Iterator<Item = String> {
        self.remarks.drain(..)
    }

    /// Screens at once those candidates that allow it.
    pub fn screen_batch(&mut self, batch: &[Repair], sources: &Sources) -> Result<Verdicts, Error> {
        #[cfg(unix)]
        if let Some(java) = self.java.as_mut().filter(|_| batch.len() > 1) {
            let start = Instant::now();
            let verdicts = java.screen_batch(batch, &mut self.remarks)?;
            self.throughput.add(verdicts.len(), start.elapsed());
            return Ok(verdicts);
        }
        BatchScreen::new(&self.commands, self.throughput).map_or(Ok(Verdicts::new()), |batches| {
            batches.screen_batch(batch, sources)
        })
    }

    pub fn screen(&mut self, patch: Option<&Patch>) -> Result<Screen, Error> {
        #[cfg(unix)]
        if let Some(java) = &mut self.java
            && let Some(screen) = java.screen(patch, &mut self.remarks)?
        {
            return Ok(screen);
        }
        self.commands.screen(patch)
    }
}

impl Screen {
    pub fn status(self) -> Status {
        match self {
            Self::Passed => Status::Plausible,
            Self::Rejected(status) => status,
            Self::Clashed => Status::Compilable,
        }
    }

    fn of_failure(failure: &str) -> Self {
        match CLASHES.iter().any(|clash| failure.contains(clash)) {
            true => Self::Clashed,
            false => Self::Rejected(Status::Compilable),
        }
    }
}

impl WorkerContext<'_> {
    /// Resets the copy, and patches it.
    fn prepare(&self, patches: &[Patch]) -> Result<(), Error> {
        self.copy.restore_own_files(&self.validation.cancel)?;
        Ok(patches
            .iter()
            .try_for_each(|patch| self.copy.apply(patch))?)
    }

    /// A patch's file, relative to the project.
    fn file_of(&self, patch: &Patch) -> Result<PathBuf, Error> {
        let copy = self.copy.copy_of(patch.path())?;
        Ok(copy.strip_prefix(self.copy.root()).unwrap_or(&copy).into())
    }

    /// A text with the paths of the traced copy leading into this one.
    fn relocate(&self, text: &str) -> String {
        let mut roots = [self.traced.copy.root(), self.copy.root()];
        // What lies above the project is copied too.
        while roots[0].file_name() == roots[1].file_name() && roots[0].parent().is_some() {
            roots = roots.map(|root| root.parent().unwrap_or(root));
        }
        let [from, to] = roots.map(Path::to_string_lossy);
        text.replace(&*from, &to)
    }

    /// Those that a process of the tests had, leading into this copy.
    fn variables(&self, launch: &Launch) -> Vec<(String, OsString)> {
        let relocated =
            |(name, value): (&String, &String)| (name.clone(), self.relocate(value).into());
        launch.env.iter().map(relocated).collect()
    }

    /// Whether a failure has the message that it had under the user's command. Numbers may differ
    /// only if they differ `once_more` too, as times and ports do.
    fn is_reproduced(
        &self,
        traced: &str,
        again: &str,
        once_more: impl FnOnce() -> Result<Option<String>, Error>,
    ) -> Result<bool, Error> {
        let message = |failure: &str| -> String {
            let lines = failure.lines().map(str::trim);
            lines.take_while(|line| !line.starts_with("at ")).collect()
        };
        let letters = |text: &str| text.replace(|letter: char| !letter.is_alphabetic(), "");
        let (traced, again) = (message(&self.relocate(traced)), message(again));
        Ok(traced == again
            || letters(&traced) == letters(&again)
                && once_more()?.is_some_and(|third| message(&third) != again))
    }

    /// How long one test may take, by those that ended of their own accord.
    fn test_limit<'t>(&self, tests: impl Iterator<Item = &'t Test>) -> Duration {
        let slowest = tests
            .filter(|test| !test.hung)
            .map(|test| test.duration)
            .max();
        let derived = SHORTEST_TEST_LIMIT.max(slowest.unwrap_or_default() * SLOWDOWN);
        self.validation
            .timeout
            .map_or(derived, |timeout| timeout.min(derived))
    }
}

fn java_launch(test: &Test) -> Option<&Launch> {
    test.launch
        .as_deref()
        .filter(|launch| !launch.class_path.is_empty())
}

/// Words for `sh`. A process's arguments cannot hold the NUL that alone cannot be quoted.
fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

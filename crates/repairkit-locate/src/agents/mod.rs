//! Code that is loaded into the processes of a test command, and the records that it writes.

mod assemble;
mod attempts;
mod environments;
mod java;
mod node;
mod records;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use self::attempts::Attempts;
pub(crate) use self::environments::{EnvironmentPipe, Environments};
pub(crate) use self::java::{JavaAgent, NOTICE};
pub use self::node::NodeAgent;
pub(crate) use self::records::Records;
use crate::error::at;
use crate::{Error, Test};

/// What an agent is to do in one run. The default only records verdicts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan<'a> {
    /// One more than the highest number of a probe in the source, or 0 without any.
    pub(crate) probes: usize,
    /// Code that is busy for this long, and comes to no new probe, counts as hanging.
    pub(crate) patience: Option<Duration>,
    /// A named pipe that takes the variables of each process that runs tests.
    pub(crate) environments: Option<&'a Path>,
    /// Unless this is empty, all other tests are skipped.
    pub only: Vec<&'a Test>,
    /// Files of tests that need not be loaded.
    pub skipped_files: Vec<&'a Path>,
    /// Whether the first failure ends the command.
    pub stops_at_failure: bool,
    /// A test that takes longer fails, and ends the command.
    pub test_limit: Option<Duration>,
    /// After this long, each process writes what it has and ends.
    pub limit: Option<Duration>,
    /// The slot of each variant in a mutant schema, or `None` for one to leave out. If there are any, Node
    /// repeats each test of `only` for the variants that it reaches, and records [`Attempts`].
    ///
    /// In the code, `__repairkit(SLOT)` tells whether a variant of that slot is switched on, and
    /// `__repairkit.variant` is its index. The function exists only where tests run.
    pub variants: Vec<Option<usize>>,
}

type Env = Vec<(String, OsString)>;

/// A time in milliseconds that no run reaches, and that JavaScript still counts exactly.
const NEVER: u128 = 1 << 48;

impl<'a> Plan<'a> {
    /// One that runs these of all the tests, and loads no other test's file.
    pub fn running_only(only: Vec<&'a Test>, all: &'a [Test]) -> Self {
        let mut skipped_files: Vec<_> =
            all.iter().filter_map(|test| test.file.as_deref()).collect();
        skipped_files.dedup();
        skipped_files.retain(|file| {
            !only.is_empty() && !only.iter().any(|test| test.file.as_deref() == Some(file))
        });
        Self {
            only,
            skipped_files,
            ..Self::default()
        }
    }

    fn deadline(&self) -> u128 {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        (now.as_millis() + milliseconds(self.limit)).min(NEVER)
    }
}

fn milliseconds(limit: Option<Duration>) -> u128 {
    limit.map_or(NEVER, |limit| limit.as_millis().min(NEVER))
}

/// Writes files into a folder, and returns their paths.
fn unpack(folder: &Path, files: &[(&str, &str)]) -> Result<Vec<PathBuf>, Error> {
    let write = |(name, text): &(&str, &str)| {
        let path = folder.join(name);
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        (made.and_then(|()| fs::write(&path, text))).map_err(at(&path))?;
        Ok(path)
    };
    files.iter().map(write).collect()
}

/// A variable of options, with one more before those that the user has set.
pub(crate) fn with_option(variable: &str, option: &str) -> (String, OsString) {
    let own = std::env::var(variable).unwrap_or_default();
    (variable.into(), format!("{option} {own}").trim().into())
}

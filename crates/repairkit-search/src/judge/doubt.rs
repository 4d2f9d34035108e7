//! What can speak against a patch that passes the tests.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use repairkit_patch::Denial;

/// A reason not to trust a patch that has passed. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// The tests passed without it from the start.
    TestsPass,
    /// The tests failed at first, and then passed without it.
    UnsteadyFailure,
    /// The tests passed with it, and then failed with it.
    UnsteadyPass,
    /// The unpatched tests were stopped at this limit, and may only be slow.
    Stopped(Duration),
    /// The tests failed by a time limit, and the patch changes how long the code waits.
    ShortensWait,
    /// Without it, the failing tests pass when they run alone.
    OrderDependent,
    /// The unpatched tests were refused something that the patched ones no longer ask for.
    Denied(Denial),
    /// The search ended before the runs that confirm it.
    Unconfirmed,
    /// It changes or deletes this test, or this part of the tests' configuration.
    ChangesTests(PathBuf),
    /// It takes behaviour away. The text says which.
    RemovesBehaviour(String),
    /// Its line and its change are so unlikely that it may pass by chance.
    Unlikely,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TestsPass => write!(f, "the tests also pass without a patch"),
            Self::UnsteadyFailure => write!(
                f,
                "the failure is not steady: the tests passed in a later run without a patch"
            ),
            Self::UnsteadyPass => write!(
                f,
                "the tests are not steady: with this patch they pass only in some runs"
            ),
            Self::Stopped(limit) => write!(
                f,
                "the unpatched tests were stopped after {} s and may only be slow; `--timeout` says how long they may take",
                limit.as_secs()
            ),
            Self::ShortensWait => write!(
                f,
                "the tests only ran out of time, and it changes how long the code waits"
            ),
            Self::OrderDependent => write!(
                f,
                "without a patch, the failing tests pass when they run alone, so the fault may lie in their order"
            ),
            Self::Unconfirmed => write!(
                f,
                "it passed once, but the search ended before it was confirmed; a larger `--budget` may do that"
            ),
            Self::Denied(denial) => write!(f, "it may only get round the confinement: {denial}"),
            Self::ChangesTests(file) => write!(
                f,
                "it changes the tests or how they run: {}",
                file.display()
            ),
            Self::RemovesBehaviour(what) => write!(f, "it removes behaviour: {what}"),
            Self::Unlikely => write!(
                f,
                "it is an unlikely change or on an unlikely line, and such patches often pass by chance"
            ),
        }
    }
}

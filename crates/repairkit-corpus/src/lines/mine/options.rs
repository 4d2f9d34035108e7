//! Which changes are mined, and into which split.

use std::str::FromStr;

use crate::{Error, Exclusion, LineOptions};

/// Which commits to mine. The default is all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MineOptions {
    /// Whether to keep only commits whose message has "fix" or "solve", and "bug", "issue",
    /// "problem" or "error", as Bugs2Fix does.
    pub only_fix_messages: bool,
    /// Whether to keep only commits that [look like bug fixes](repairkit_core::Commit::is_fix). That is a wider rule.
    pub only_fixes: bool,
    /// The kinds of change to leave out.
    pub leave_out: Vec<Exclusion>,
    /// Leaves out a file whose path has one of these in it, in any letter case.
    pub excluded_paths: Vec<String>,
    /// Leaves out a commit that changes more files of the language than this, apart from tests.
    pub max_files: Option<usize>,
    /// The test split then holds commits from this day on, and the others hold earlier ones.
    pub test_from: Option<Date>,
    /// The seed and the filter.
    pub lines: LineOptions,
}

/// A day, read from `YYYY-MM-DD`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Date(String);

impl Date {
    /// Whether a day that git has printed is this one or later.
    pub(super) fn is_reached_on(&self, day: &str) -> bool {
        day >= self.0.as_str()
    }
}

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match jiff::civil::Date::strptime("%Y-%m-%d", text) {
            // A year of two digits would silently lie before every commit.
            Ok(day) if day.year() >= 1000 => Ok(Self(day.to_string())),
            _ => Err(Error::NotADate(text.into())),
        }
    }
}

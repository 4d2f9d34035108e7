//! Which changes are mined, and into which split.

use std::str::FromStr;

use crate::Exclusion;
use crate::{Error, LineOptions};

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
        let numbers: Option<Vec<u32>> = text.split('-').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[year @ 1000..=9999, month @ 1..=12, day @ 1..=31])
                if day <= days_in(year, month) =>
            {
                Ok(Self(format!("{year}-{month:02}-{day:02}")))
            }
            _ => Err(Error::NotADate(text.into())),
        }
    }
}

fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

//! A command to run in a scratch copy.

use std::ffi::OsString;
use std::str::FromStr;
use std::time::Duration;

use regex_lite::Regex;

use crate::{Error, Stage};

/// How much of the end of a command's output is kept by default.
pub(crate) const OUTPUT_BYTES: usize = 4096;

/// A shell command with its limits. Start from [`Command::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    /// What it is for.
    pub stage: Stage,
    /// What `sh -c` is given.
    pub text: String,
    /// How long it may run.
    pub limit: Duration,
    /// Variables to set for it.
    pub env: Vec<(String, OsString)>,
    /// How many of the last bytes of its output are kept. It starts as 4,096.
    pub kept_bytes: usize,
    /// Output that makes it fail whatever its status.
    pub failure: Option<FailurePattern>,
}

/// A regular expression for a line of output that means failure, such as `Failing tests: [1-9]`.
#[derive(Clone, Debug)]
pub struct FailurePattern(Regex);

impl Command {
    /// With the caller's variables, and no pattern.
    pub fn new(stage: Stage, text: impl Into<String>, limit: Duration) -> Self {
        Self {
            stage,
            text: text.into(),
            limit,
            env: Vec::new(),
            kept_bytes: OUTPUT_BYTES,
            failure: None,
        }
    }
}

impl FailurePattern {
    /// As it was written.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Whether it is found in any line.
    pub fn is_in(&self, output: &str) -> bool {
        output.lines().any(|line| self.0.is_match(line))
    }
}

impl FromStr for FailurePattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self, Error> {
        let regex = Regex::new(pattern).map_err(|cause| Error::Pattern(cause.to_string()))?;
        Ok(Self(regex))
    }
}

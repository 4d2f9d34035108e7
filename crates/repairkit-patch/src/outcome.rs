//! What validation finds.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The outcomes of the unpatched project and of the patches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The unpatched project. Its tests are expected to fail or hang, since it has the bug.
    pub baseline: Outcome,
    /// One for each patch that was tried, in the order given.
    pub outcomes: Vec<Outcome>,
}

/// The build and tests of one version of the project.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict.
    pub status: Status,
    /// The commands that ran. Tests run only after a good build.
    pub runs: Vec<Run>,
}

/// The verdict on a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The build fails.
    Uncompilable,
    /// The build passes or there is none, and the tests fail or there are none.
    Compilable,
    /// The tests pass.
    Plausible,
    /// The build or the tests ran out of time.
    TimedOut,
}

/// One run of a command. It displays as a sentence that says what happened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Which command it was.
    pub stage: Stage,
    /// Its text.
    pub command: String,
    /// How it ended.
    pub exit: Exit,
    /// How long it ran.
    pub duration: Duration,
    /// The end of what it printed, on both streams.
    pub output: String,
    /// How many processes outlived it and were killed. They are counted on Linux only.
    pub left_behind: usize,
    /// Whether it had only a loopback of its own, and a connection or a look-up failed there.
    pub missed_network: bool,
}

/// Which of the two commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Stage {
    Build,
    Test,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// With status 0.
    Passed,
    /// With this status, which is above 128 after a signal.
    Failed(i32),
    /// With status 0, and with output that matches the [failure pattern](crate::FailurePattern).
    Matched,
    /// The shell found no such program, or could not execute it.
    Missing,
    /// It was killed at its time limit.
    TimedOut,
}

/// The end of a command's output, without colours, and with long lines cut short.
pub fn last_lines(output: &str, count: usize) -> Vec<String> {
    let plain = anstream::adapter::strip_str(output).to_string();
    let lines: Vec<_> = plain.trim_end().lines().collect();
    let last = lines[lines.len().saturating_sub(count)..].iter();
    last.map(|line| line[..line.floor_char_boundary(300)].into())
        .collect()
}

impl Report {
    /// The index of the patch to apply: the first plausible one or, if there is no test command,
    /// the first compilable one.
    pub fn best(&self) -> Option<usize> {
        self.outcomes.iter().position(Outcome::passed)
    }
}

impl Outcome {
    /// Whether every command passed.
    pub fn passed(&self) -> bool {
        self.runs.iter().all(|run| run.exit == Exit::Passed)
    }

    /// That of these runs, of which only the last may have failed.
    pub fn new(runs: Vec<Run>) -> Self {
        let status = match runs.last().map(|run| (run.stage, run.exit)) {
            Some((_, Exit::TimedOut)) => Status::TimedOut,
            Some((Stage::Test, Exit::Passed)) => Status::Plausible,
            Some((Stage::Test, _) | (Stage::Build, Exit::Passed)) => Status::Compilable,
            Some((Stage::Build, _)) | None => Status::Uncompilable,
        };
        Self { status, runs }
    }
}

impl Run {
    /// The program that the shell has complained of, as in `sh: 1: eslint: not found`.
    fn missing_program(&self) -> Option<&str> {
        let complaints = [
            "not found",
            "command not found",
            "Permission denied",
            "No such file or directory",
        ];
        self.output.lines().rev().find_map(|line| {
            let mut parts = line.trim_end().rsplit(": ");
            let program = parts
                .next()
                .filter(|last| complaints.contains(last))
                .and(parts.next())?;
            Some(program.trim_matches(['\'', '‘', '’']))
        })
    }
}

/// In words, its status or that the tests fail.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Status::Compilable if !self.passed() => f.pad("tests fail"),
            status => status.fmt(f),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Uncompilable => "uncompilable",
            Self::Compilable => "compilable",
            Self::Plausible => "plausible",
            Self::TimedOut => "timed out",
        })
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Build => "build",
            Self::Test => "test",
        })
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} command `{}` ", self.stage, self.command)?;
        match self.exit {
            Exit::Passed => write!(f, "passed"),
            Exit::Failed(status) => write!(f, "failed with status {status}"),
            Exit::Matched => write!(f, "printed the pattern that means failure"),
            Exit::Missing => match self.missing_program() {
                Some(program) if !self.command.starts_with(program) => {
                    write!(
                        f,
                        "needs `{program}`, which was not found or is not executable"
                    )
                }
                _ => write!(f, "was not found or is not executable"),
            },
            Exit::TimedOut => write!(f, "timed out after {:.1?}", self.duration),
        }?;
        match self.left_behind {
            0 => Ok(()),
            1 => write!(f, " and left 1 process behind, now killed"),
            count => write!(f, " and left {count} processes behind, now killed"),
        }
    }
}

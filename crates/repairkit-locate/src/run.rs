//! What is known of one run of a project's tests. Its paths are relative to the project.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::frames::{is_frame, without_colours};

/// The name of the one test that stands for a command whose tests are unknown.
pub(crate) const WHOLE_COMMAND: &str = "the test command";

/// Line numbers by file.
pub type Lines = BTreeMap<PathBuf, BTreeSet<u32>>;

/// The tests that ran, of which at least one failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestRun {
    /// Without a known runner, each program that ran counts as one test.
    pub tests: Vec<Test>,
    /// How much is known of the lines that ran.
    pub method: Method,
    /// For each source file that ran only after a build step, the file that it was built into.
    pub built: BTreeMap<PathBuf, PathBuf>,
}

/// How much is known of the lines that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Those of each test.
    CoverageByTest,
    /// Those of the whole run, or of each process.
    CoverageOfRun,
    /// Only those in stack traces.
    StackTraces,
}

/// One test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Test {
    /// Its name, after those of its suites or its class.
    pub name: String,
    /// The file that defines it.
    pub file: Option<PathBuf>,
    /// Its error with the stack trace, if it failed.
    pub failure: Option<String>,
    /// The expected and the actual value of its failure, if the runner gives them.
    pub compared: Option<[String; 2]>,
    /// The places in the project that this trace names, innermost first.
    pub frames: Vec<(PathBuf, u32)>,
    /// Whether it was stopped at a time limit.
    pub hung: bool,
    /// How long it took.
    pub duration: Duration,
    /// What it ran.
    pub lines: Lines,
    /// If it failed, those lines from the one that ran last back to the first.
    pub trail: Vec<(PathBuf, u32)>,
    /// What its process ran outside any test, such as the top level of modules.
    pub setup: Arc<Lines>,
    /// How its process was started.
    #[serde(skip)]
    pub launch: Option<Arc<Launch>>,
    /// For Java, its class and then its display name, unique id or method.
    pub selector: Vec<String>,
}

/// How to start a process that ran tests again. Its paths are those of the scratch copy.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Launch {
    /// What ran the tests.
    #[serde(skip)]
    pub runner: Runner,
    /// Its current folder.
    pub folder: PathBuf,
    /// The program and its arguments. Of a JVM's, these are those before the class path.
    pub arguments: Vec<String>,
    /// Its variables.
    #[serde(skip)]
    pub env: BTreeMap<String, String>,
    /// A JVM's class path. It is empty for Node.
    #[serde(default)]
    pub class_path: Vec<String>,
    /// A JVM's main class and its arguments.
    #[serde(default)]
    pub main: Vec<String>,
}

/// A test runner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Runner {
    /// No known one: the whole program is the test.
    #[default]
    Program,
    #[serde(rename = "node:test")]
    NodeTest,
    Mocha,
    Jest,
    Vitest,
    Junit4,
    Junit5,
    Tap,
    Ava,
    Tape,
    Uvu,
    Jasmine,
    Qunit,
    Testng,
}

impl Runner {
    /// Whether it is one that [`NodeAgent`](crate::NodeAgent) can direct.
    pub fn is_for_node(self) -> bool {
        !matches!(
            self,
            Self::Program | Self::Junit4 | Self::Junit5 | Self::Testng
        )
    }
}

impl TestRun {
    /// From tests that another tool has recorded.
    pub fn new(tests: Vec<Test>, method: Method) -> Self {
        Self {
            tests,
            method,
            built: BTreeMap::new(),
        }
    }

    /// The tests that failed.
    pub fn failing(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.failure.is_some())
    }
}

impl Test {
    /// One that passed and ran nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The lines of a file that it or its process's setup ran.
    pub fn lines_of<'a>(&'a self, file: &Path) -> impl Iterator<Item = u32> + use<'a> {
        static NONE: BTreeSet<u32> = BTreeSet::new();
        let [own, setup] = [&self.lines, &self.setup].map(|lines| lines.get(file).unwrap_or(&NONE));
        own.union(setup).copied()
    }

    /// Whether two records are of the same test, as far as a name can tell.
    pub fn is_namesake(&self, other: &Self) -> bool {
        self.name == other.name && self.file == other.file
    }

    /// Its error without the stack trace and without colours.
    pub(crate) fn message(&self) -> String {
        let text = without_colours(self.failure.as_deref().unwrap_or_default());
        let lines: Vec<_> = text.lines().filter(|line| !is_frame(line)).collect();
        lines.join("\n").trim().into()
    }

    /// For a test of Java, the name of its method.
    pub(crate) fn method(&self) -> Option<&str> {
        let is_method = self.file.as_deref().is_some_and(is_java);
        self.name
            .split(['(', '['])
            .next()?
            .rsplit('.')
            .next()
            .filter(|_| is_method)
    }

    /// What ran it.
    pub fn runner(&self) -> Runner {
        self.launch
            .as_ref()
            .map_or(Runner::Program, |launch| launch.runner)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::CoverageByTest => "coverage by test",
            Self::CoverageOfRun => "coverage of the whole run",
            Self::StackTraces => "stack traces alone",
        })
    }
}

pub(crate) fn is_java(file: &Path) -> bool {
    file.extension().is_some_and(|ext| ext == "java")
}

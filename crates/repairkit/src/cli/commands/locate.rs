use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use repairkit_locate::{
    Listed, Localisers, Method, Reports, Sources, Suspect, TestRun, Traced, Tracing,
};
use repairkit_patch::Validation;
use repairkit_seq2seq::Device;
use serde::Serialize;

use crate::cli::interrupt::Watch;
use crate::cli::output::{Format, comment, note, visible};
use crate::cli::project::{Commands, locations, tell};
use crate::cli::{Result, Status, Toolkit};

/// Failing tests that are named in text. JSON names them all.
const TESTS_SHOWN: usize = 10;

/// Rank the lines that may hold the bug behind a failing test
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit locate --test 'npm test'
  repairkit locate --lcov coverage/lcov.info --junit report.xml

The output is a list for `fix --locations`.
The exit status is 0 with a line, 1 with none, and 2 for an error, such as tests that pass.")]
#[command(group = clap::ArgGroup::new("run").args(["test", "lcov", "junit"]).multiple(true).required(true))]
pub struct Locate {
    #[command(flatten)]
    failure: Failure,
    /// The most lines to print
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
}

/// A project whose tests fail.
#[derive(Args)]
#[group(skip)]
pub struct Failure {
    /// The project's folder, which is copied, and where the commands run
    #[arg(default_value = ".")]
    dir: PathBuf,
    #[command(flatten)]
    commands: Commands,
    /// A folder with JaCoCo's jars, for Java's coverage [default: those of Maven, Gradle or Debian]
    #[arg(long, value_name = "DIR")]
    jacoco: Option<PathBuf>,
    /// Take coverage from this LCOV file of the project, which a test command must write; can be repeated
    #[arg(long, value_name = "FILE")]
    lcov: Vec<PathBuf>,
    /// Take verdicts from this JUnit XML file or folder of the project; can be repeated
    #[arg(long, value_name = "PATH")]
    junit: Vec<PathBuf>,
    /// Also suspect the lines of another localiser's ranked list, with FILE:LINE on each line
    #[arg(long, value_name = "FILE")]
    locations: Option<PathBuf>,
}

/// What `locate` prints, and `repair` begins with.
#[derive(Serialize)]
pub struct Located {
    pub failing_tests: Vec<String>,
    method: Method,
    locations: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    path: String,
    line: u32,
    score: f64,
    reasons: Vec<String>,
}

impl Locate {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (failure, watch) = (&self.failure, Watch::start());
        let sources = failure.sources(toolkit)?;
        let localisers = failure.localisers(&sources)?;
        let tracing = failure.tracing(&watch);
        let (run, traced) = if tracing.validation.test.is_none() {
            (tracing.reports.read(&failure.dir, "", &sources)?, None)
        } else {
            let Some(traced) = trace(&tracing, &sources, &watch)? else {
                return Ok(Status::Interrupted);
            };
            (traced.run.clone(), Some(traced))
        };
        let suspects = rank(localisers, &run, &sources, toolkit, &Device::cpu())?;
        if suspects.is_empty() {
            traced.iter().try_for_each(Traced::require_code_ran)?;
        }
        let located = Located::new(&run, &suspects[..self.top.min(suspects.len())], &sources);
        format.print(&located, |out| {
            located.write_tests(out)?;
            located.write_lines(out, "")
        })?;
        if suspects.is_empty() {
            note(NO_SUSPECT);
            tell::end_of_output(traced.as_ref().map_or("", Traced::output));
            return Ok(Status::Negative);
        }
        Ok(Status::Success)
    }
}

pub const NO_SUSPECT: &str = "the failure leads to no line of the project's own code; if that is compiled first, it needs source maps";

impl Failure {
    pub fn sources<'a>(&self, toolkit: &'a Toolkit) -> Result<Sources<'a>> {
        Ok(Sources::new(&self.dir, toolkit.front_ends.iter())?)
    }

    pub fn validation(&self, watch: &Watch) -> Validation {
        self.commands.validation(&self.dir, watch)
    }

    pub fn tracing(&self, watch: &Watch) -> Tracing {
        let (mut tracing, mut reports) = (Tracing::new(self.validation(watch)), Reports::default());
        (reports.lcov, reports.junit) = (self.lcov.clone(), self.junit.clone());
        (tracing.jacoco, tracing.reports) = (self.jacoco.clone(), reports);
        tracing
    }

    /// It is made before the tests run, so that a bad list is refused at once.
    pub fn localisers(&self, sources: &Sources) -> Result<Localisers<'static>> {
        let mut localisers = Localisers::builtin();
        if let Some(list) = &self.locations {
            let listed = locations::read(list)?;
            for location in &listed {
                if sources.resolve(&location.path, "".as_ref())?.is_none() {
                    note(format!(
                        "skipped {}, which is no source file of the project",
                        visible(location.path.display())
                    ));
                }
            }
            localisers.register(Listed(listed));
        }
        Ok(localisers)
    }
}

/// `None` after Ctrl-C.
pub fn trace(tracing: &Tracing, sources: &Sources, watch: &Watch) -> Result<Option<Traced>> {
    note(match tracing.validation.timeout {
        Some(_) => "running the tests in a copy of the project",
        None => "running the tests in a copy of the project; if they hang, set --timeout",
    });
    let traced = tracing.run(sources, |event| {
        if !matches!(event, repairkit_patch::Event::TestsAlreadyPass) {
            tell::baseline(event);
        }
    });
    if watch.is_interrupted() {
        return Ok(None);
    }
    let traced = traced?;
    traced.remark.iter().for_each(note);
    Ok(Some(traced))
}

pub fn rank(
    mut localisers: Localisers,
    run: &TestRun,
    sources: &Sources,
    toolkit: &Toolkit,
    device: &Device,
) -> Result<Vec<Suspect>> {
    toolkit.add_localisers(&mut localisers, sources.languages(), device)?;
    Ok(localisers.rank(run, sources)?)
}

impl Located {
    pub fn new(run: &TestRun, suspects: &[Suspect], sources: &Sources) -> Self {
        let place = |it: &Suspect| Place {
            path: sources.path(&it.file).display().to_string(),
            line: it.line,
            score: it.score,
            reasons: it.reasons.clone(),
        };
        Self {
            failing_tests: run.failing().map(|it| it.name.clone()).collect(),
            method: run.method,
            locations: suspects.iter().map(place).collect(),
        }
    }

    pub fn write_tests(&self, out: &mut dyn Write) -> io::Result<()> {
        for name in self.failing_tests.iter().take(TESTS_SHOWN) {
            comment(out, format!("fails: {name}"))?;
        }
        if let Some(more @ 1..) = self.failing_tests.len().checked_sub(TESTS_SHOWN) {
            comment(out, format!("and {more} more"))?;
        }
        comment(out, format!("lines are ranked by {}", self.method))
    }

    pub fn write_lines(&self, out: &mut dyn Write, prefix: &str) -> io::Result<()> {
        for Place {
            path,
            line,
            score,
            reasons,
        } in &self.locations
        {
            let text = format!("{prefix}{path}:{line}  {score:.3}  {}", reasons.join("; "));
            writeln!(out, "{}", visible(text))?;
        }
        Ok(())
    }
}

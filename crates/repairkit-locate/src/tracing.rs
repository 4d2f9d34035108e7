//! Running a project's own test command under the agents.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use repairkit_patch::{Command, Event, Exit, Outcome, Run, Scratch, Stage, Status, Validation};

use crate::agents::{EnvironmentPipe, JavaAgent, Records, jacoco};
use crate::run::is_java;
use crate::{Error, Method, NodeAgent, Plan, Reports, Sources, TestRun};

/// Agents stop this long before their command would be killed, to write what they have.
const LAST_MOMENT: Duration = Duration::from_secs(1);

/// How to run a project's tests. Start from [`Tracing::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracing {
    /// The project and its commands.
    pub validation: Validation,
    /// A folder that holds JaCoCo's jars. Without one, Maven's, Gradle's and Debian's are searched.
    pub jacoco: Option<PathBuf>,
    /// Reports that the test command writes into the project. They then replace what the agents record.
    pub reports: Reports,
}

/// A run of the tests, and the copy that it ran in.
#[derive(Debug)]
#[non_exhaustive]
pub struct Traced {
    /// The tests and their lines.
    pub run: TestRun,
    /// How the build and the tests went.
    pub outcome: Outcome,
    /// The copy, with what the commands have built.
    pub copy: Arc<Scratch>,
    /// Why less is known than could be, such as that JaCoCo is missing.
    pub remark: Option<String>,
}

impl Tracing {
    /// With the installed JaCoCo, and no reports.
    pub fn new(validation: Validation) -> Self {
        Self {
            validation,
            jacoco: None,
            reports: Reports::default(),
        }
    }

    /// Builds and tests a scratch copy. Tests that pass are an error.
    pub fn run(
        &self,
        sources: &Sources,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Traced, Error> {
        if self.validation.test.is_none() {
            return Err(Error::NoTestCommand);
        }
        let copy = Arc::new(self.validation.scratch()?);
        let (node, java) = (NodeAgent::install(&copy)?, self.java_agent(&copy, sources)?);
        let (mut pipe, mut prepared) = (EnvironmentPipe::open(&copy)?, Ok(()));
        let limit = Cell::new(Duration::MAX);
        // The agents end their processes just before the command would be killed.
        let corrected = |run: &Run| {
            let mut run = run.clone();
            if run.stage == Stage::Test
                && run.exit != Exit::Passed
                && run.duration + LAST_MOMENT / 2 >= limit.get()
            {
                run.exit = Exit::TimedOut;
            }
            run
        };
        let adjust = |command: &mut Command| {
            if command.stage == Stage::Test {
                limit.set(command.limit);
                self.reports.remove_stale(copy.root());
                if self.reports.is_empty() {
                    prepared = self.attach(
                        command,
                        &node,
                        pipe.path(),
                        java.as_ref().and_then(|agent| agent.as_ref().ok()),
                    );
                }
            }
        };
        let mut outcome = self
            .validation
            .baseline(&copy, adjust, |event| match event {
                Event::Baseline(run) => progress(Event::Baseline(&corrected(run))),
                event => progress(event),
            })?;
        prepared?;
        let test = outcome.runs.last_mut().ok_or(Error::NoTestCommand)?;
        let lines = test.output.split_inclusive('\n');
        test.output = (lines.filter(|it| !it.starts_with("Picked up JAVA_TOOL_OPTIONS"))).collect();
        if outcome.status == Status::Plausible {
            return Err(Error::TestsPass);
        }
        *test = corrected(test);
        let command = test.clone();

        let (run, remark) = if self.reports.is_empty() {
            let find = |path: &Path| sources.find(path).map(Into::into);
            let mut records = Records::read(node.records(), &find, pipe.close())?;
            let problem = records.problem.take();
            let run = records.into_run(&command, sources);
            let no_agent = java
                .and_then(Result::err)
                .filter(|_| run.method == Method::StackTraces);
            let remark = problem.or(no_agent);
            (run, remark)
        } else {
            (
                self.reports.read(copy.root(), &command.output, sources)?,
                None,
            )
        };
        if ran_original(&run, &copy) {
            let project = copy.project().into();
            return Err(repairkit_patch::Error::TestsOriginal {
                run: command,
                project,
            }
            .into());
        }
        let denial = run
            .failing()
            .find_map(|test| copy.denial(test.failure.as_deref()?));
        if let Some(denial) = denial {
            return Err(repairkit_patch::Error::Denied(denial).into());
        }
        Ok(Traced {
            run,
            outcome,
            copy,
            remark,
        })
    }

    /// The agent or why there is none, if the project has Java.
    pub(crate) fn java_agent(
        &self,
        copy: &Scratch,
        sources: &Sources,
    ) -> Result<Option<Result<JavaAgent, String>>, Error> {
        if !self.reports.is_empty() || !sources.files().any(is_java) {
            return Ok(None);
        }
        let Some(jars) = jacoco(self.jacoco.as_deref())? else {
            let remark = "Java's coverage needs JaCoCo: install it (Debian: libjacoco-java), or name its folder";
            return Ok(Some(Err(remark.into())));
        };
        let agent = JavaAgent::install(copy, &jars, &self.validation.cancel)?;
        let explain = |output| {
            format!(
                "Java's coverage needs a JDK, JaCoCo and ASM, but compiling with them gave:\n{output}"
            )
        };
        Ok(Some(agent.map_err(explain)))
    }

    fn attach(
        &self,
        command: &mut Command,
        node: &NodeAgent,
        environments: &Path,
        java: Option<&JavaAgent>,
    ) -> Result<(), Error> {
        let plan = Plan {
            covers: true,
            environments: Some(environments),
            limit: Some(command.limit),
            ..Plan::default()
        };
        command.limit = command.limit.saturating_add(LAST_MOMENT);
        command.env.extend_from_slice(node.preload());
        command.env.extend(node.prepare(&plan)?);
        command
            .env
            .extend(java.into_iter().flat_map(|it| it.env(&plan)));
        Ok(())
    }
}

/// Whether the runner covered nothing of the copy, and was started in the project itself or on a file of it.
fn ran_original(run: &TestRun, copy: &Scratch) -> bool {
    let is_original = |path: &Path| {
        path.starts_with(copy.project())
            && !path.starts_with(copy.root())
            && !path.iter().any(|part| part == "node_modules")
    };
    let mut launches = run.failing().filter_map(|test| test.launch.as_deref());
    run.tests
        .iter()
        .all(|test| test.lines.is_empty() && test.setup.is_empty())
        && launches.any(|launch| {
            is_original(&launch.folder)
                || launch
                    .arguments
                    .iter()
                    .any(|word| is_original(word.as_ref()))
        })
}

impl Traced {
    /// Fails with the command's own words if no test, line or stack frame of the project was seen,
    /// as when the command is mistyped.
    pub fn require_code_ran(&self) -> Result<(), Error> {
        let has_sign = self.run.method != Method::StackTraces
            || self.remark.is_some()
            || self
                .run
                .tests
                .iter()
                .any(|test| !test.frames.is_empty() || test.file.is_some());
        match self
            .outcome
            .runs
            .last()
            .filter(|run| !has_sign && !run.output.trim().is_empty())
        {
            Some(run) => Err(repairkit_patch::Error::NoCodeTested(run.clone()).into()),
            None => Ok(()),
        }
    }

    /// How long the tests were waited for, if they did not end. A search's budget leaves that out.
    pub fn waited(&self) -> Duration {
        let stopped = self
            .outcome
            .runs
            .iter()
            .filter(|run| run.exit == Exit::TimedOut);
        stopped.map(|run| run.duration).sum()
    }

    /// The end of what the test command printed.
    pub fn output(&self) -> &str {
        self.outcome.runs.last().map_or("", |it| &it.output)
    }
}

//! Running a project's own test command: with probes for the lines, and without for the verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use repairkit_patch::{Command, Event, Exit, Outcome, Run, Scratch, Stage, Status, Validation};

use crate::agents::{EnvironmentPipe, Environments, JavaAgent, Records, with_option};
use crate::frames::frames;
use crate::probes::ProbeMap;
use crate::run::is_java;
use crate::test_command::MAVEN_WITHOUT_LINTERS;
use crate::{Error, Lines, Method, NodeAgent, Plan, Reports, Sources, Test, TestRun};

/// Agents stop this long before their command would be killed, to write what they have.
const LAST_MOMENT: Duration = Duration::from_secs(1);
/// A loop has shown all its lines by then, and only the run without probes waits for its end.
const PATIENCE: Duration = Duration::from_secs(10);
/// Stack traces may come long before the end of the output.
const OUTPUT_BYTES: usize = 1 << 20;

/// How to run a project's tests. Start from [`Tracing::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracing {
    /// The project and its commands.
    pub validation: Validation,
    /// Reports that the test command writes into the project. They then take the place of probes.
    pub reports: Reports,
    /// Share one between the runs of a project, to keep its copy warm.
    pub cache: TraceCache,
}

/// The last run of one project's tests, which stands until a file or a command changes, and the copy that the
/// next one starts from. Clones share it, so their runs must take turns.
#[derive(Clone, Debug, Default)]
pub struct TraceCache(Option<Arc<Mutex<Kept>>>);

#[derive(Debug, Default)]
struct Kept {
    copy: Option<Arc<Scratch>>,
    run: Option<(u64, Traced)>,
}

impl TraceCache {
    /// The default keeps nothing.
    pub fn keeping() -> Self {
        Self(Some(Arc::default()))
    }
}

/// A run of the tests, and the copy that it ran in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Traced {
    /// The tests and their lines.
    pub run: TestRun,
    /// How the build and the tests went, without probes.
    pub outcome: Outcome,
    /// The copy, without probes, and with what the commands have built.
    pub copy: Arc<Scratch>,
    /// Why less is known than could be.
    pub remark: Option<String>,
    waited: Duration,
}

/// One copy, and the agent that is beside it.
struct Session<'a> {
    validation: &'a Validation,
    sources: &'a Sources<'a>,
    copy: &'a Scratch,
    node: NodeAgent<'a>,
}

/// Those of the commands and of single tests, without probes.
type Verdicts = (Outcome, Vec<Test>);

/// What the run with probes has shown.
struct Probing {
    records: Records,
    outcome: Outcome,
    built: BTreeMap<PathBuf, PathBuf>,
    map: ProbeMap,
    /// Why Java has no agent.
    remark: Option<String>,
}

impl Tracing {
    /// With no reports.
    pub fn new(validation: Validation) -> Self {
        Self {
            validation,
            reports: Reports::default(),
            cache: TraceCache::default(),
        }
    }

    /// Builds and tests a scratch copy. Tests that pass are an error. A build that fails counts as a
    /// failing test if it names a line of the project.
    pub fn run(&self, sources: &Sources, progress: impl FnMut(Event<'_>)) -> Result<Traced, Error> {
        if self.validation.test.is_none() {
            return Err(Error::NoTestCommand);
        }
        let Some(mut kept) = self.cache.0.as_deref().map(Mutex::lock) else {
            return self.run_in(Arc::new(self.validation.scratch()?), sources, progress);
        };
        let fingerprint = self.validation.fingerprint();
        kept.run.take_if(|(known, _)| *known != fingerprint);
        if let Some((_, traced)) = &mut kept.run {
            traced.waited = Duration::ZERO;
            return Ok(traced.clone());
        }
        let copy = match &kept.copy {
            Some(copy) => copy,
            None => kept.copy.insert(Arc::new(self.validation.scratch()?)),
        };
        let traced = self.run_in(copy.clone(), sources, progress)?;
        kept.run = Some((fingerprint, traced.clone()));
        Ok(traced)
    }

    fn run_in(
        &self,
        copy: Arc<Scratch>,
        sources: &Sources,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Traced, Error> {
        for path in copy.restore(&self.validation.cancel)? {
            progress(Event::PassedOver(&path));
        }
        let session = Session::new(&self.validation, sources, &copy)?;
        let (mut probing, (outcome, plain)) = match self.reports.is_empty() {
            true => session
                .trace(Some(PATIENCE))
                .map(|(probing, plain)| (Some(probing), plain))?,
            false => (
                None,
                session.run_plain(None, || self.reports.remove_stale(copy.root()))?,
            ),
        };
        for run in &outcome.runs {
            progress(Event::Baseline(run));
        }
        let command = outcome.runs.last().ok_or(Error::NoTestCommand)?.clone();
        if outcome.status == Status::Plausible {
            progress(Event::TestsAlreadyPass);
            return Err(Error::TestsPass);
        }
        copy.denial(&command.output)
            .inspect(|denial| progress(Event::Denied(denial)));

        let probed = probing.iter().flat_map(|probing| &probing.outcome.runs);
        let stopped = probed
            .chain(&outcome.runs)
            .filter(|run| run.exit == Exit::TimedOut);
        let waited = stopped.map(|run| run.duration).sum();
        let run = match &mut probing {
            Some(probing) => probing.finish(plain, &command, sources),
            None => self.reports.read(copy.root(), &command.output, sources)?,
        };
        if ran_original(&run, &copy) {
            let project = copy.project().into();
            return Err(repairkit_patch::Error::TestsOriginal {
                run: command,
                project,
            }
            .into());
        }
        let denial = (run.failing()).find_map(|test| copy.denial(test.failure.as_deref()?));
        if let Some(denial) = denial {
            return Err(repairkit_patch::Error::Denied(denial).into());
        }
        let remark = probing.and_then(|probing| probing.explain(&run, &command));
        Ok(Traced {
            run,
            outcome,
            copy,
            remark,
            waited,
        })
    }

    /// Runs the failing tests again, and gives the last values of the local variables that each of these
    /// lines has read, as `name = value`. A statement of several lines counts as its first.
    pub fn watch(
        &self,
        run: &TestRun,
        sources: &Sources,
        lines: &Lines,
    ) -> Result<BTreeMap<(PathBuf, u32), Vec<String>>, Error> {
        let copy = self.validation.scratch()?;
        copy.restore(&self.validation.cancel)?;
        let chosen = run.failing().filter(|test| test.runner().is_for_node());
        let mut plan = Plan::running_only(chosen.collect(), &run.tests);
        plan.patience = Some(PATIENCE);
        let Probing { records, map, .. } =
            Session::new(&self.validation, sources, &copy)?.probe(plan, lines)?;
        let place = |(probe, values)| Some((map.trail(&[probe]).into_iter().next()?, values));
        Ok(records.values.into_iter().rev().filter_map(place).collect())
    }
}

impl<'a> Session<'a> {
    fn new(
        validation: &'a Validation,
        sources: &'a Sources<'a>,
        copy: &'a Scratch,
    ) -> Result<Self, Error> {
        let node = NodeAgent::install(copy)?;
        Ok(Self {
            validation,
            sources,
            copy,
            node,
        })
    }

    fn trace(&self, patience: Option<Duration>) -> Result<(Probing, Verdicts), Error> {
        let plan = Plan {
            patience,
            ..Plan::default()
        };
        let probing = self.probe(plan, &Lines::new())?;
        let verdicts = self.confirm(&probing)?;
        let was_only_slow = probing.records.has_hung && verdicts.0.status == Status::Compilable;
        if was_only_slow && patience.is_some() {
            self.copy.restore(&self.validation.cancel)?;
            return self.trace(None);
        }
        Ok((probing, verdicts))
    }

    fn probe(&self, plan: Plan, watched: &Lines) -> Result<Probing, Error> {
        let cancel = &self.validation.cancel;
        let has_java = self.sources.files().any(is_java);
        let java = has_java
            .then(|| JavaAgent::install(self.copy, cancel))
            .transpose()?;
        // A file's time may be coarser than the clock.
        let start = SystemTime::now() - Duration::from_secs(1);
        let map = ProbeMap::insert(self.copy, self.sources, watched, cancel)?;
        let (mut pipe, mut prepared) = (EnvironmentPipe::open(self.copy)?, Ok(()));
        let mut limit = Duration::MAX;
        let mut outcome = self.validation.attempt(self.copy, None, |command| {
            command.kept_bytes = OUTPUT_BYTES;
            let plan = Plan {
                probes: map.len(),
                environments: Some(pipe.path()),
                ..plan.clone()
            };
            limit = command.limit;
            command
                .env
                .push(with_option("MAVEN_OPTS", MAVEN_WITHOUT_LINTERS));
            let java = java
                .iter()
                .flatten()
                .next()
                .filter(|_| command.stage == Stage::Test);
            prepared = self.attach(command, plan, java);
        })?;
        prepared?;
        let records = self.records(&map, pipe.close())?;
        mark_stopped(&mut outcome, limit, &records);
        let explain = |output| {
            format!("Java's coverage needs a JDK, but compiling its agent gave:\n{output}")
        };
        Ok(Probing {
            remark: java.and_then(Result::err).map(explain),
            records,
            outcome,
            built: map.built(self.copy, start),
            map,
        })
    }

    /// Probes may change what a test sees, so the commands run once more without them. That is
    /// limited to the tests that have failed, if they all fail again.
    fn confirm(&self, probing: &Probing) -> Result<Verdicts, Error> {
        let tests = &probing.records.tests;
        let failing: Vec<_> = tests.iter().filter(|test| test.failure.is_some()).collect();
        let is_node = |test: &&Test| test.runner().is_for_node();
        if failing.is_empty() && probing.outcome.passed()
            || !tests.is_empty() && !tests.iter().any(|test| is_node(&test))
        {
            return self.run_plain(None, || {});
        }
        if !failing.is_empty() && failing.iter().all(is_node) && probing.records.have_coverage() {
            let plan = Plan::running_only(failing.clone(), tests);
            let (mut outcome, plain) = self.run_plain(Some(plan), || {})?;
            // One that needs an earlier test may fail for another reason now.
            let fails_again = |test: &&Test| {
                let mut namesakes = plain.iter().filter(|other| other.is_namesake(test));
                namesakes.any(|other| other.failure.is_some() && other.message() == test.message())
            };
            if !outcome.passed() && failing.iter().all(fails_again) {
                // Time limits follow from this outcome.
                for (run, whole) in outcome.runs.iter_mut().zip(&probing.outcome.runs) {
                    run.duration = run.duration.max(whole.duration);
                    run.missed_network |= whole.missed_network;
                }
                return Ok((outcome, plain));
            }
        }
        self.run_plain(Some(Plan::default()), || {})
    }

    /// With a plan, Node's agent records the verdicts.
    fn run_plain(&self, plan: Option<Plan>, before_tests: impl Fn()) -> Result<Verdicts, Error> {
        self.node.prepare(&Plan::default())?;
        let (mut prepared, mut limit) = (Ok(()), Duration::MAX);
        let adjust = |command: &mut Command| {
            if command.stage == Stage::Test {
                before_tests();
                if let Some(plan) = plan.clone() {
                    limit = command.limit;
                    prepared = self.attach(command, plan, None);
                }
            }
        };
        let mut outcome = match self.validation.baseline(self.copy, adjust, |_| {}) {
            Err(repairkit_patch::Error::Baseline(build))
                if matches!(build.exit, Exit::Failed(_))
                    && !frames(&build.output, self.sources).is_empty() =>
            {
                Outcome::new(vec![build])
            }
            outcome => outcome?,
        };
        prepared?;
        let records = self.records(&ProbeMap::default(), Environments::new())?;
        mark_stopped(&mut outcome, limit, &records);
        Ok((outcome, records.tests))
    }

    fn attach(
        &self,
        command: &mut Command,
        mut plan: Plan,
        java: Option<&JavaAgent>,
    ) -> Result<(), Error> {
        plan.limit = Some(command.limit);
        command.limit = command.limit.saturating_add(LAST_MOMENT);
        self.node.prepare(&plan)?;
        command.env.extend_from_slice(self.node.preload());
        let java = java.map(|agent| agent.prepare(&plan, self.node.records()));
        command.env.extend(java.transpose()?.unwrap_or_default());
        Ok(())
    }

    fn records(&self, map: &ProbeMap, environments: Environments) -> Result<Records, Error> {
        let find = |path: &Path| self.sources.find(path).map(Into::into);
        Records::read(self.node.records(), map, &find, environments)
    }
}

impl Probing {
    /// `plain` and `command` are from the run without probes.
    fn finish(&mut self, plain: Vec<Test>, command: &Run, sources: &Sources) -> TestRun {
        let mut records = std::mem::take(&mut self.records);
        if command.stage == Stage::Build {
            records = Records::default();
        }
        records.correct(plain, &command.output);
        let mut run = records.into_run(command, sources);
        run.built = std::mem::take(&mut self.built);
        run
    }

    /// Why no line is known to have run.
    fn explain(self, run: &TestRun, command: &Run) -> Option<String> {
        let probed = self.outcome.runs.last()?;
        let has_lines = run
            .tests
            .iter()
            .any(|test| !test.lines.is_empty() || !test.setup.is_empty());
        let has_tests = run.method == Method::CoverageByTest;
        if has_lines || command.stage == Stage::Build {
            None
        } else if probed.stage == Stage::Build
            || probed.output.contains("__covProbe")
            || probed.output.contains("Probes$")
        {
            let lines: Vec<_> = probed.output.trim_end().lines().collect();
            let end = lines[lines.len().saturating_sub(10)..].join("\n");
            Some(format!(
                "there is no coverage, since the commands refuse the probes in the source:\n{end}"
            ))
        } else {
            let unbuilt = "the tests ran none of the project's source files; if those must be compiled first, give --build";
            self.remark.or(has_tests.then(|| unbuilt.into()))
        }
    }
}

/// The agents end their processes just before the command would be killed, or as soon as code loops.
fn mark_stopped(outcome: &mut Outcome, limit: Duration, records: &Records) {
    let is_stopped = |run: &&mut Run| {
        run.exit != Exit::Passed && (records.has_hung || run.duration + LAST_MOMENT / 2 >= limit)
    };
    if let Some(run) = outcome.runs.last_mut().filter(is_stopped) {
        (run.exit, outcome.status) = (Exit::TimedOut, Status::TimedOut);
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
        self.waited
    }

    /// The end of what the test command printed.
    pub fn output(&self) -> &str {
        self.outcome.runs.last().map_or("", |run| &run.output)
    }
}

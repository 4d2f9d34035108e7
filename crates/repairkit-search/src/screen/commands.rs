//! Screens that start a process for each candidate, or for a batch of them.

use std::slice;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use repairkit_locate::{Attempts, Launch, NodeAgent, Plan, Runner, Test};
use repairkit_patch::{Command, Exit, Outcome, Patch, Run, Stage, Status};

use super::schema::Schema;
use super::{SLOWDOWN, SPARE, Screen, WorkerContext, quoted};
use crate::Error;

/// What an appeal may take beyond a screen's limit.
const APPEAL_TIME: Duration = Duration::from_secs(12);

#[derive(Clone, Copy, PartialEq)]
enum RunMode {
    /// The processes of the failing tests are started directly, and run only those.
    Relaunch,
    /// The user's commands run, and the agent skips the other tests.
    Selected,
    /// The user's commands run as they are.
    Whole,
}

/// The fastest mode that reproduces a failure.
#[derive(Clone)]
pub(crate) struct Shortcut {
    mode: RunMode,
    /// For each failing test, whether it fails in that mode as it did before.
    reproduced: Vec<bool>,
    /// How long they took.
    time: Option<Duration>,
    /// Whether they all pass, without any patch, when no other test runs.
    pub pass_alone: bool,
}

pub(super) struct Commands<'a> {
    context: WorkerContext<'a>,
    agent: NodeAgent<'a>,
    failing: Vec<&'a Test>,
    mode: RunMode,
    /// It is unknown while the shortcut is sought, and if there is none.
    shortcut_time: Option<Duration>,
}

impl<'a> Commands<'a> {
    pub fn new(
        context: WorkerContext<'a>,
        shared: &Mutex<Option<Shortcut>>,
    ) -> Result<Self, Error> {
        let mut commands = Self {
            agent: NodeAgent::install(context.copy)?,
            failing: context.traced.run.failing().collect(),
            mode: RunMode::Whole,
            shortcut_time: None,
            context,
        };
        let shortcut = match &mut *shared.lock() {
            Some(known) => known.clone(),
            unknown => unknown.insert(commands.find_shortcut()?).clone(),
        };
        let mut reproduced = shortcut.reproduced.into_iter();
        commands
            .failing
            .retain(|_| reproduced.next().unwrap_or(true));
        (commands.mode, commands.shortcut_time) = (shortcut.mode, shortcut.time);
        Ok(commands)
    }

    /// A test that needs the ones before it fails otherwise when it runs alone, and so must not reject.
    fn find_shortcut(&self) -> Result<Shortcut, Error> {
        let are_known = self.failing.iter().all(|test| test.runner().is_for_node());
        let mut pass_alone = false;
        for mode in [RunMode::Relaunch, RunMode::Selected]
            .into_iter()
            .filter(|_| are_known)
        {
            let start = Instant::now();
            let (first, mut second) = (self.run(mode, &[])?.1, None::<Vec<Test>>);
            let time = Some(start.elapsed());
            let has_passed = |test: &&Test| {
                first
                    .iter()
                    .any(|ended| ended.is_namesake(test) && ended.failure.is_none())
            };
            pass_alone = self.failing.iter().all(has_passed);
            let mut reproduced = Vec::new();
            for test in &self.failing {
                let failure_in = |ended: &[Test]| {
                    let mut namesakes = ended.iter().filter(|other| other.is_namesake(test));
                    namesakes.find_map(|it| it.failure.clone())
                };
                let once_more = || match &mut second {
                    Some(ended) => Ok(failure_in(ended)),
                    none => Ok(failure_in(none.insert(self.run(mode, &[])?.1))),
                };
                reproduced.push(match test.failure.as_ref().zip(failure_in(&first)) {
                    Some((before, again)) => {
                        self.context.is_reproduced(before, &again, once_more)?
                    }
                    None => false,
                });
            }
            if reproduced.contains(&true) {
                return Ok(Shortcut {
                    mode,
                    reproduced,
                    time,
                    pass_alone,
                });
            }
        }
        Ok(Shortcut {
            mode: RunMode::Whole,
            reproduced: Vec::new(),
            time: None,
            pass_alone,
        })
    }

    pub fn skip_tests(&self) -> bool {
        self.mode != RunMode::Whole
    }

    /// The tests that judge a candidate.
    pub fn failing(&self) -> impl Iterator<Item = &'a Test> {
        self.failing.iter().copied()
    }

    /// The tests that pass, and share a file with one that fails.
    pub fn passing_neighbours(&self) -> impl Iterator<Item = &'a Test> {
        let tests = self.context.traced.run.tests.iter();
        tests.filter(|test| {
            test.failure.is_none() && self.failing().any(|failing| failing.file == test.file)
        })
    }

    pub fn shortcut_time(&self) -> Option<Duration> {
        self.shortcut_time
    }

    pub fn screen(&self, patch: Option<&Patch>) -> Result<Screen, Error> {
        let patches = patch.map_or(&[][..], slice::from_ref);
        Ok(self.run(self.mode_for(patches)?, patches)?.0)
    }

    /// The user's commands, with time for a mended test that goes on to do more.
    pub fn run_patiently(&self, patch: &Patch) -> Result<Screen, Error> {
        let limit = self
            .context
            .validation
            .timeout
            .unwrap_or(self.limit(Stage::Test) + APPEAL_TIME);
        let runs = self.start(
            RunMode::Whole,
            slice::from_ref(patch),
            &Plan::default(),
            Some(limit),
        )?;
        let outcome = Outcome::new(runs);
        Ok(if outcome.passed() {
            Screen::Passed
        } else {
            Screen::Rejected(outcome.status)
        })
    }

    /// Runs some tests of the failing tests' files for each variant of a schema.
    pub fn repeat(
        &self,
        tests: &[&'a Test],
        schema: &Schema,
        limit: Duration,
    ) -> Result<Attempts, Error> {
        let mode = self.mode_for(&schema.patches)?;
        let mut plan = self.plan();
        (plan.only, plan.variants) = (tests.to_vec(), schema.slots.clone());
        self.start(mode, &schema.patches, &plan, Some(limit))?;
        Ok(self.agent.attempts()?)
    }

    fn mode_for(&self, patches: &[Patch]) -> Result<RunMode, Error> {
        for patch in patches.iter().filter(|_| self.mode == RunMode::Relaunch) {
            if (self.context.traced.run.built).contains_key(&self.context.file_of(patch)?) {
                return Ok(RunMode::Selected);
            }
        }
        Ok(self.mode)
    }

    /// `limit` replaces that of the tests.
    fn start(
        &self,
        mode: RunMode,
        patches: &[Patch],
        plan: &Plan,
        limit: Option<Duration>,
    ) -> Result<Vec<Run>, Error> {
        let WorkerContext {
            validation,
            traced,
            copy,
            ..
        } = self.context;
        self.context.prepare(patches)?;
        self.agent.prepare(plan)?;
        if mode != RunMode::Relaunch {
            let adjust = |command: &mut Command| {
                command.limit = command.limit.min(self.limit(command.stage));
                if command.stage == Stage::Test {
                    command.env = self
                        .agent
                        .preload()
                        .iter()
                        .filter(|_| mode == RunMode::Selected)
                        .cloned()
                        .collect();
                    command.limit = limit.unwrap_or(command.limit);
                }
            };
            return Ok((validation.attempt(copy, Some(&traced.outcome), adjust)?).runs);
        }
        let mut runs = Vec::new();
        for launch in self.launches() {
            let mut command = self.relaunch(launch);
            command.limit = limit.unwrap_or(command.limit);
            runs.push(copy.run(&command, &validation.cancel)?);
            let has_failed = self.agent.tests()?.iter().any(|it| it.failure.is_some());
            if has_failed && self.shortcut_time.is_some()
                || runs.iter().any(|run| run.exit == Exit::TimedOut)
            {
                break;
            }
        }
        Ok(runs)
    }

    /// The verdict, and the tests that the agent saw end.
    fn run(&self, mode: RunMode, patches: &[Patch]) -> Result<(Screen, Vec<Test>), Error> {
        let runs = self.start(mode, patches, &self.plan(), None)?;
        let ended = if mode == RunMode::Whole {
            Vec::new()
        } else {
            self.agent.tests()?
        };
        let failed = ended.iter().find(|it| it.failure.is_some());
        // With tests skipped, a status may only say that coverage is too low.
        let is_mended = |test: &&Test| ended.iter().any(|other| other.is_namesake(test));
        let screen = match (runs.last(), failed) {
            (_, Some(test)) if test.hung => Screen::Rejected(Status::TimedOut),
            (_, Some(test)) => Screen::of_failure(test.failure.as_deref().unwrap_or_default()),
            (Some(run), _) if run.exit == Exit::TimedOut => Screen::Rejected(Status::TimedOut),
            (Some(run), _) if run.stage == Stage::Build => Screen::Rejected(Status::Uncompilable),
            (Some(run), _) if mode == RunMode::Whole && run.exit == Exit::Passed => Screen::Passed,
            _ if mode != RunMode::Whole && self.failing.iter().all(is_mended) => Screen::Passed,
            (run, _) => Screen::of_failure(run.map_or("", |it| &it.output)),
        };
        Ok((screen, ended))
    }

    fn plan(&self) -> Plan<'a> {
        let tests = &self.context.traced.run.tests;
        let mut plan = Plan::running_only(self.failing.clone(), tests);
        plan.stops_at_failure = self.shortcut_time.is_some();
        if self.failing.iter().any(|test| test.hung) {
            plan.test_limit = Some(self.context.test_limit(tests.iter()));
        }
        plan
    }

    fn launches(&self) -> Vec<&'a Launch> {
        let mut launches = Vec::new();
        for launch in self.failing.iter().filter_map(|it| it.launch.as_deref()) {
            if !launches.contains(&launch) {
                launches.push(launch);
            }
        }
        launches
    }

    fn relaunch(&self, launch: &Launch) -> Command {
        let relocate = |text: &str| self.context.relocate(text);
        let mut words: Vec<_> = launch.arguments.iter().map(|word| relocate(word)).collect();
        let files = self.failing.iter().filter_map(|test| test.file.as_ref());
        let files = files.map(|file| self.context.copy.root().join(file).display().to_string());
        match launch.runner {
            Runner::Jest => {
                words.retain(|word| !matches!(&**word, "--coverage" | "--collectCoverage"));
                words.push("--coverage=false".into());
            }
            Runner::Vitest => {
                words.retain(|word| !word.starts_with("--coverage"));
                words.push("--coverage.enabled=false".into());
                words.extend(files);
            }
            Runner::Ava => words.extend(files),
            _ => {}
        }
        let folder = relocate(&launch.folder.to_string_lossy());
        let text = format!("cd {} && {}", quoted(&[folder]), quoted(&words));
        let limit =
            (self.shortcut_time).map_or(self.limit(Stage::Test), |time| SPARE + time * SLOWDOWN);
        let mut command = Command::new(
            Stage::Test,
            text,
            self.context.validation.timeout.unwrap_or(limit),
        );
        command.env = self.context.variables(launch);
        command
    }

    /// The time for which the unpatched tests hung is no measure of a run that is mended.
    fn limit(&self, stage: Stage) -> Duration {
        let WorkerContext {
            validation, traced, ..
        } = self.context;
        let run = traced.outcome.runs.iter().find(|run| run.stage == stage);
        let hangs = self
            .failing
            .iter()
            .filter(|test| test.hung)
            .map(|test| test.duration);
        let taken = match (run, hangs.max()) {
            (Some(run), _) if run.exit != Exit::TimedOut => run.duration,
            (Some(run), Some(hang)) if !hang.is_zero() => {
                run.duration.saturating_sub(hang).max(SPARE)
            }
            _ => SPARE,
        };
        validation.timeout.unwrap_or(SPARE + taken * SLOWDOWN)
    }
}

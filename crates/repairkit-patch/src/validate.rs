//! Tries patches against a project's own build and tests.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use repairkit_files::fingerprint_folder;

use crate::command::OUTPUT_BYTES;
use crate::{
    Command, Confinement, Denial, Error, Exit, FailurePattern, Outcome, Patch, Report, Scratch,
    Stage, Status,
};

const BASELINE_LIMIT: Duration = Duration::from_secs(300);
const SHORTEST_LIMIT: Duration = Duration::from_secs(30);
/// A patched run may take this many times as long as the unpatched one.
const SLOWDOWN: u32 = 5;
/// Stack traces and complaints may come long before the end of the unpatched run's output.
const BASELINE_OUTPUT_BYTES: usize = 1 << 20;

/// A project and how to check it. Start from [`Validation::new`] and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The folder that is copied. Commands run at the top of the copy.
    pub project: PathBuf,
    /// A shell command that builds the project.
    pub build: Option<String>,
    /// A shell command that tests it.
    pub test: Option<String>,
    /// Output of the test command that means failure, for one whose status is always 0.
    pub failure_pattern: Option<FailurePattern>,
    /// The limit for each run of a command. Without one, the unpatched run gets 5 minutes, and a
    /// patched run 5 times what the unpatched one took, but at least 30 seconds.
    pub timeout: Option<Duration>,
    /// What the commands may reach outside the copy.
    pub confinement: Confinement,
    /// Whether to leave the other patches untried once one has passed every command.
    pub stop_at_first: bool,
    /// Set it, as from a Ctrl-C handler, to kill the running command and remove the copy.
    pub cancel: Arc<AtomicBool>,
}

/// What [`validate`] reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// This could not be read, or vanished while it was copied, so the copy lacks it.
    PassedOver(&'a Path),
    /// A command has run on the unpatched project. Its `Display` says how it went.
    Baseline(&'a crate::Run),
    /// The tests pass without any patch, so a plausible patch only keeps them passing.
    TestsAlreadyPass,
    /// The unpatched tests have failed, and their output shows that they were refused something.
    Denied(&'a Denial),
    /// The patch with this index has been tried.
    Tried(usize, &'a Outcome),
}

impl Validation {
    /// With the given commands, of which there must be at least one.
    pub fn new(project: impl Into<PathBuf>, build: Option<&str>, test: Option<&str>) -> Self {
        Self {
            project: project.into(),
            build: build.map(str::to_owned),
            test: test.map(str::to_owned),
            failure_pattern: None,
            timeout: None,
            confinement: Confinement::default(),
            stop_at_first: false,
            cancel: Arc::default(),
        }
    }

    /// Builds and tests the unpatched project in a scratch copy. If the tests fail or run out of
    /// time, it gives the end of their output.
    pub fn failure(&self) -> Result<Option<String>, Error> {
        if self.test.is_none() {
            return Ok(None);
        }
        let last = validate(&[], self, |_| {})?.baseline.runs.pop();
        Ok(last.filter(|run| run.exit != Exit::Passed).map(|run| {
            let start = run.output.len().saturating_sub(OUTPUT_BYTES);
            run.output[run.output.ceil_char_boundary(start)..].into()
        }))
    }

    /// An empty copy of the project, under this confinement.
    pub fn scratch(&self) -> Result<Scratch, Error> {
        if cfg!(not(unix)) {
            return Err(Error::Unsupported);
        }
        Scratch::new(&self.project, &self.confinement)
    }

    /// A number that changes with the commands and the project's files, within one process.
    pub fn fingerprint(&self) -> u64 {
        // Packages are too large to read each time. Their manager's own files in `node_modules` tell of them.
        let is_package = |path: &Path| {
            path.parent()
                .is_some_and(|parent| parent.ends_with("node_modules"))
                && path.is_dir()
        };
        let files = fingerprint_folder(&self.project, is_package);
        let mut hasher = DefaultHasher::new();
        (files, &self.build, &self.test).hash(&mut hasher);
        hasher.finish()
    }

    /// A copy in which these patches can be tried, and its [`baseline`](Self::baseline).
    pub fn prepare(
        &self,
        patches: &[Patch],
        progress: impl FnMut(Event<'_>),
    ) -> Result<(Scratch, Outcome), Error> {
        let copy = self.scratch()?;
        (patches.iter()).try_for_each(|patch| copy.copy_of(patch.path()).map(drop))?;
        let baseline = self.baseline(&copy, |_| {}, progress)?;
        Ok((copy, baseline))
    }

    /// Tries each patch alone. Under `stop_at_first`, it ends once `is_enough` says so.
    pub fn try_each<E: From<Error>>(
        &self,
        copy: &Scratch,
        patches: &[Patch],
        baseline: &Outcome,
        mut progress: impl FnMut(Event<'_>),
        mut is_enough: impl FnMut(&Patch, &Outcome) -> Result<bool, E>,
    ) -> Result<Vec<Outcome>, E> {
        let mut outcomes = Vec::new();
        for (index, patch) in patches.iter().enumerate() {
            outcomes.push(self.attempt_afresh(
                copy,
                std::slice::from_ref(patch),
                baseline,
                |_| {},
            )?);
            progress(Event::Tried(index, &outcomes[index]));
            if is_enough(patch, &outcomes[index])? && self.stop_at_first {
                break;
            }
        }
        Ok(outcomes)
    }

    /// Makes a copy equal to the project again, patches it, and builds and tests it as [`attempt`](Self::attempt) does.
    pub fn attempt_afresh(
        &self,
        copy: &Scratch,
        patches: &[Patch],
        baseline: &Outcome,
        adjust: impl FnMut(&mut Command),
    ) -> Result<Outcome, Error> {
        copy.restore(&self.cancel)?;
        patches.iter().try_for_each(|patch| copy.apply(patch))?;
        self.attempt(copy, Some(baseline), adjust)
    }

    /// Builds and tests a copy as it stands. `adjust` may change each command before it runs.
    /// The time limits follow from `baseline`, which is the outcome of the unpatched project.
    pub fn attempt(
        &self,
        copy: &Scratch,
        baseline: Option<&Outcome>,
        mut adjust: impl FnMut(&mut Command),
    ) -> Result<Outcome, Error> {
        let mut runs = Vec::new();
        for (stage, text) in [(Stage::Build, &self.build), (Stage::Test, &self.test)] {
            let Some(text) = text else { continue };
            let mut command = Command::new(stage, text, self.limit(stage, baseline));
            command.failure = (self.failure_pattern.clone()).filter(|_| stage == Stage::Test);
            adjust(&mut command);
            let run = copy.run(&command, &self.cancel)?;
            let passed = run.exit == Exit::Passed;
            runs.push(run);
            if !passed {
                break;
            }
        }
        Ok(Outcome::new(runs))
    }

    /// Fills a copy, and builds and tests it unpatched. A command that is missing or works on the
    /// original, and a build that fails, are errors.
    pub fn baseline(
        &self,
        copy: &Scratch,
        mut adjust: impl FnMut(&mut Command),
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Outcome, Error> {
        if self.build.is_none() && self.test.is_none() {
            return Err(Error::NoCommand);
        }
        for path in copy.restore(&self.cancel)? {
            progress(Event::PassedOver(&path));
        }
        let baseline = self.attempt(copy, None, |command| {
            command.kept_bytes = BASELINE_OUTPUT_BYTES;
            adjust(command);
        })?;
        for run in &baseline.runs {
            let has_failed = run.exit != Exit::Passed;
            if has_failed {
                self.require_copy_is_used(run, &baseline)?;
            }
            let denial = copy.denial(&run.output).filter(|_| has_failed);
            if run.exit == Exit::Missing || (run.stage == Stage::Build && has_failed) {
                let denial = denial.filter(|_| run.exit != Exit::Missing);
                return Err(denial.map_or_else(|| Error::Baseline(run.clone()), Error::Denied));
            }
            progress(Event::Baseline(run));
            denial.inspect(|denial| progress(Event::Denied(denial)));
        }
        if baseline.status == Status::Plausible {
            progress(Event::TestsAlreadyPass);
        }
        Ok(baseline)
    }

    pub(crate) fn limit(&self, stage: Stage, baseline: Option<&Outcome>) -> Duration {
        let mut runs = baseline.into_iter().flat_map(|baseline| &baseline.runs);
        let measured = runs.find(|run| run.stage == stage && run.exit != Exit::TimedOut);
        let derived = measured.map(|run| SHORTEST_LIMIT.max(run.duration * SLOWDOWN));
        self.timeout.or(derived).unwrap_or(BASELINE_LIMIT)
    }
}

/// Builds and tests the unpatched project, and then each patch in turn, in a scratch copy.
///
/// The patches may be for any files of the project. Each is tried alone, on a copy from which the
/// traces of earlier runs have been removed. No process that a command starts outlives it.
///
/// ```
/// use repairkit_core::{Edit, SourceFile, Span};
/// use repairkit_patch::{Patch, Status, Validation, validate};
///
/// let project = tempfile::tempdir()?;
/// std::fs::write(project.path().join("sum.sh"), "echo $((2 - 3))")?;
/// let file = SourceFile::read(project.path().join("sum.sh"))?;
/// let operator = |symbol| Patch::new(&file, Edit::new(Span::new(10, 11), symbol));
/// let patches = [operator("*")?, operator("+")?];
///
/// let validation = Validation::new(project.path(), None, Some("test $(sh sum.sh) = 5"));
/// let report = validate(&patches, &validation, |_| {})?;
/// assert_eq!(report.outcomes[0].status, Status::Compilable);
/// assert_eq!(report.best(), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn validate(
    patches: &[Patch],
    validation: &Validation,
    mut progress: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    let (copy, baseline) = validation.prepare(patches, &mut progress)?;
    let is_enough = |_: &Patch, outcome: &Outcome| Ok::<_, Error>(outcome.passed());
    let outcomes = validation.try_each(&copy, patches, &baseline, progress, is_enough)?;
    Ok(Report { baseline, outcomes })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_baseline_sets_the_time_limit() {
        let validation = Validation::new(".", None, Some("true"));
        let limit_after = |exit, seconds| {
            let baseline = Outcome::new(vec![crate::Run {
                stage: Stage::Test,
                command: String::new(),
                exit,
                duration: Duration::from_secs(seconds),
                output: String::new(),
                left_behind: 0,
                missed_network: false,
            }]);
            validation.limit(Stage::Test, Some(&baseline)).as_secs()
        };
        assert_eq!(limit_after(Exit::Failed(1), 1), 30);
        assert_eq!(limit_after(Exit::Failed(1), 100), 500);
        assert_eq!(limit_after(Exit::TimedOut, 300), 300);
    }
}

//! The screen for Java: the failing tests, and then the others that run the patched file, in a warm JVM.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use repairkit_core::{Edit, ParsedFile, Role, Site};
use repairkit_locate::{Runner, Test};
use repairkit_patch::{Patch, Status};

use super::java_schema::JavaSchema;
use super::jvm::{Answer, Code, Jvm};
use super::{Screen, Verdicts, WorkerContext, java_launch};
use crate::{Error, Repair};

/// About what it takes to compile and try one candidate.
pub(super) const ONE_ALONE: Duration = Duration::from_millis(100);
/// Each run loads all of a schema's copies.
const LARGEST_SCHEMA: usize = 150;
/// The compiler reports errors of syntax, of types and of flow in turn.
const MOST_COMPILATIONS: usize = 5;
/// A variant may loop for this long, and three times as long as the slowest test took.
const LOOPING: Duration = Duration::from_millis(50);

const SLOW: &str = "candidates run the whole build and tests";

pub(super) struct JvmTests<'a> {
    context: WorkerContext<'a>,
    jvm: Jvm<'a>,
    failing: Vec<&'a Test>,
    /// Each with the last file that it passed with here, unpatched. The last to reject a candidate comes first.
    passing: Vec<(&'a Test, Option<PathBuf>)>,
    /// Whether each file, compiled here unpatched, fails as before. One that needs an annotation
    /// processor or an option of the compiler does not.
    compiles_alike: HashMap<PathBuf, bool>,
}

impl<'a> JvmTests<'a> {
    /// `None` unless a failing test fails here as it did under the user's command.
    pub fn new(
        context: WorkerContext<'a>,
        remarks: &mut Vec<String>,
    ) -> Result<Option<Self>, Error> {
        let run = &context.traced.run;
        let Some(launch) = run.failing().filter_map(java_launch).last() else {
            return Ok(None);
        };
        let Some(jvm) = Jvm::new(context, launch)? else {
            remarks.push(format!(
                "{SLOW}, since the tests' Java has no compiler that knows their runner"
            ));
            return Ok(None);
        };
        let same_jvm = run.tests.iter().filter(|test| {
            java_launch(test).is_some_and(|other| {
                other.runner == launch.runner && other.class_path == launch.class_path
            })
        });
        let (failing, passing): (Vec<_>, Vec<_>) =
            same_jvm.partition(|test| test.failure.is_some());
        let mut screen = Self {
            passing: passing.into_iter().map(|test| (test, None)).collect(),
            failing: Vec::new(),
            compiles_alike: HashMap::new(),
            context,
            jvm,
        };
        for test in failing {
            // One test that hangs shows that hangs are reproduced, and each costs its whole limit.
            let is_shown = test.hung && screen.failing.iter().any(|other| other.hung);
            if is_shown || screen.fails_as_before(test, None)? {
                screen.failing.push(test);
            }
        }
        screen
            .failing
            .sort_by_key(|test| (test.hung, test.duration));
        if screen.failing.is_empty() {
            remarks.push(format!(
                "{SLOW}, since the failing tests end differently in a JVM of their own"
            ));
        }
        Ok((!screen.failing.is_empty()).then_some(screen))
    }

    /// `None` if only the user's own commands can tell.
    pub fn screen(
        &mut self,
        patch: Option<&Patch>,
        remarks: &mut Vec<String>,
    ) -> Result<Option<Screen>, Error> {
        let file = patch.map(|patch| self.context.file_of(patch)).transpose()?;
        let file = file.as_deref();
        let is_alike = file.map_or(Ok(true), |file| self.compiles_alike(file, remarks))?;
        if patch
            .zip(file)
            .is_some_and(|(patch, file)| self.may_change_constant(patch, file))
        {
            remarks.push(format!(
                "{SLOW} for a constant, since other classes hold copies of it"
            ));
            return Ok(None);
        }
        if !is_alike {
            return Ok(None);
        }
        loop {
            let tests = self.tests_for(file);
            let (index, screen) = match self.run(patch, file, &tests)? {
                Answer::Passed => return Ok(Some(Screen::Passed)),
                Answer::Uncompilable(_) => return Ok(Some(Screen::Rejected(Status::Uncompilable))),
                Answer::Lost => return Ok(None),
                Answer::Failed(index, error) => (index, Screen::of_failure(&error)),
                Answer::Hung(index) => (index, Screen::Rejected(Status::TimedOut)),
            };
            if self.may_reject(tests[index.min(tests.len() - 1)], file)? {
                return Ok(Some(screen));
            }
        }
    }

    /// Screens the candidates that change a method's body, with one compilation for many of them.
    pub fn screen_batch(
        &mut self,
        batch: &[Repair],
        remarks: &mut Vec<String>,
    ) -> Result<Verdicts, Error> {
        let mut files = BTreeMap::<&Path, (ParsedFile, Vec<_>)>::new();
        for (index, repair) in batch.iter().enumerate() {
            let path = repair.suspect.file.as_path();
            if let Some((file, _)) = self.context.sources.parse(path)
                && let Some(edit) = repair.patch.edit().trimmed(&file)
                && JavaSchema::method_of(&file, &edit).is_some()
            {
                let (_, edits) = files.entry(path).or_insert((file, Vec::new()));
                edits.push((index, edit));
            }
        }
        let mut verdicts = Verdicts::new();
        for (path, (file, edits)) in files {
            if self.compiles_alike(path, remarks)? {
                for edits in edits.chunks(LARGEST_SCHEMA) {
                    self.screen_schema(
                        path,
                        &file,
                        edits.iter().cloned().collect(),
                        &mut verdicts,
                    )?;
                }
            }
        }
        Ok(verdicts)
    }

    fn screen_schema(
        &mut self,
        path: &Path,
        file: &ParsedFile,
        mut edits: BTreeMap<usize, Edit>,
        verdicts: &mut Verdicts,
    ) -> Result<(), Error> {
        let mut is_loaded = false;
        while is_loaded || self.load_schema(path, file, &mut edits, verdicts)? {
            let Some(&number) = edits.keys().next() else {
                break;
            };
            let tests = self.tests_for(Some(path));
            let answer = self
                .jvm
                .run(Code::Variant(number), &tests, self.limits(&tests))?;
            is_loaded = self.jvm.is_running();
            let (rejecting, status) = match answer {
                Answer::Passed => (None, Some(Status::Plausible)),
                Answer::Failed(index, _) => (tests.get(index), Some(Status::Compilable)),
                Answer::Hung(index) => (tests.get(index), Some(Status::TimedOut)),
                _ => (None, None),
            };
            if let Some(test) = rejecting {
                // Checking a test for the first time compiles the unpatched file.
                is_loaded &= self.is_trusted(test, Some(path));
                if !self.may_reject(test, Some(path))? {
                    continue;
                }
            }
            edits.remove(&number);
            verdicts.extend(status.map(|status| (number, status)));
        }
        Ok(())
    }

    /// Compiles a schema of the edits, and takes out those that do not compile. It says whether
    /// that has left one which, with every variant off, fails as the unpatched project does.
    fn load_schema(
        &mut self,
        path: &Path,
        file: &ParsedFile,
        edits: &mut BTreeMap<usize, Edit>,
        verdicts: &mut Verdicts,
    ) -> Result<bool, Error> {
        for _ in 0..MOST_COMPILATIONS {
            let Some(schema) = JavaSchema::new(file, edits).filter(|_| !edits.is_empty()) else {
                break;
            };
            let patch = Patch::new(file.source(), Edit::new(file.span(), &*schema.text))?;
            let control = Vec::from_iter(self.failing.iter().copied().find(|test| !test.hung));
            let lines = match self.run(Some(&patch), Some(path), &control)? {
                Answer::Uncompilable(lines) => lines,
                Answer::Failed(..) => return Ok(self.jvm.is_running()),
                answer => return Ok(answer == Answer::Passed && control.is_empty()),
            };
            let broken = lines.iter().filter_map(|line| schema.candidate_at(*line));
            let count = edits.len();
            for number in broken {
                edits.remove(&number);
                verdicts.insert(number, Status::Uncompilable);
            }
            if edits.len() == count {
                break;
            }
        }
        Ok(false)
    }

    /// The failing tests, and then the others that run a file.
    fn tests_for(&self, file: Option<&Path>) -> Vec<&'a Test> {
        let runs_file =
            |test: &&Test| file.is_some_and(|file| test.lines_of(file).next().is_some());
        let others = self.passing.iter().map(|entry| entry.0).filter(runs_file);
        self.failing.iter().copied().chain(others).collect()
    }

    fn compiles_alike(&mut self, file: &Path, remarks: &mut Vec<String>) -> Result<bool, Error> {
        if let Some(&is_alike) = self.compiles_alike.get(file) {
            return Ok(is_alike);
        }
        let is_alike = self.fails_as_before(self.failing[0], Some(file))?;
        self.compiles_alike.insert(file.into(), is_alike);
        let why = format!(
            "{SLOW} for {}, which needs more than `javac` to compile",
            file.display()
        );
        remarks.extend((!is_alike).then_some(why));
        Ok(is_alike)
    }

    fn may_change_constant(&self, patch: &Patch, file: &Path) -> bool {
        let is_constant = |(file, _): (ParsedFile, _)| {
            let node = Site::line(&file, patch.line()).ok()?.node()?.id();
            let field = file.node(node)?.enclosing(Role::FIELD | Role::FUNCTION)?;
            let has = |word| field.tokens().any(|token| token.text == word);
            let is_final = has("final") || field.kind() == "constant_declaration";
            Some(field.has(Role::FIELD) && is_final && !has("private") && !has("new"))
        };
        self.context.sources.parse(file).and_then(is_constant) == Some(true)
    }

    /// Whether it is known already that a test's failure counts.
    fn is_trusted(&self, test: &Test, file: Option<&Path>) -> bool {
        let mut passing = self.passing.iter();
        let entry = passing.find(|entry| std::ptr::eq(entry.0, test));
        entry.is_none_or(|entry| entry.1.as_deref() == file)
    }

    /// Whether a test's failure counts. One that fails here even unpatched is dropped.
    fn may_reject(&mut self, test: &'a Test, file: Option<&Path>) -> Result<bool, Error> {
        let Some(index) = self
            .passing
            .iter()
            .position(|entry| std::ptr::eq(entry.0, test))
        else {
            return Ok(true);
        };
        let is_known = self.passing.remove(index).1.as_deref() == file;
        let passes = is_known || self.run(None, file, &[test])? == Answer::Passed;
        if passes {
            self.passing.insert(0, (test, file.map(Into::into)));
        }
        Ok(passes)
    }

    fn fails_as_before(&mut self, test: &Test, file: Option<&Path>) -> Result<bool, Error> {
        let (before, context) = (test.failure.as_deref().unwrap_or_default(), self.context);
        match self.run(None, file, &[test])? {
            Answer::Hung(_) => Ok(test.hung),
            // A program's failure is its whole output.
            Answer::Failed(_, error) if test.runner() == Runner::Program => {
                Ok(before.contains(&error))
            }
            Answer::Failed(_, error) => {
                let once_more = || match self.run(None, file, &[test])? {
                    Answer::Failed(_, error) => Ok(Some(error)),
                    _ => Ok(None),
                };
                context.is_reproduced(before.lines().next().unwrap_or_default(), &error, once_more)
            }
            _ => Ok(false),
        }
    }

    /// `file` is compiled anew, whether it is patched or not.
    fn run(
        &mut self,
        patch: Option<&Patch>,
        file: Option<&Path>,
        tests: &[&Test],
    ) -> Result<Answer, Error> {
        self.context
            .prepare(patch.map_or(&[], std::slice::from_ref))?;
        let file = file.map(|file| self.context.copy.root().join(file));
        (self.jvm).run(Code::Compiled(file.as_deref()), tests, self.limits(tests))
    }

    /// For one test, and for one that is in a variant's loop.
    fn limits(&self, tests: &[&Test]) -> [Duration; 2] {
        let all = self.failing.iter().chain(tests).copied();
        let ended = all.clone().filter(|test| !test.hung);
        let slowest = ended.map(|test| test.duration).max().unwrap_or_default();
        let is_program = |test: &&Test| test.runner() == Runner::Program && !test.hung;
        // A program has no time of its own, only that of the command.
        let command = (self.context.traced.outcome.runs.last())
            .filter(|_| tests.iter().any(is_program))
            .map_or(Duration::ZERO, |run| run.duration);
        [self.context.test_limit(all), LOOPING + slowest * 3].map(|limit| limit + command)
    }
}

//! The screen for Java: the failing tests, and then the others that run the patched file, in a warm JVM.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use repairkit_core::{ParsedFile, Role, Site};
use repairkit_locate::{Runner, Test};
use repairkit_patch::{Patch, Status};

use super::jvm::{Answer, Jvm};
use super::{Screen, WorkerContext, java_launch};
use crate::Error;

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
        if let Some(file) = file.filter(|file| !self.compiles_alike.contains_key(*file)) {
            let is_alike = self.fails_as_before(self.failing[0], Some(file))?;
            self.compiles_alike.insert(file.into(), is_alike);
            let why = format!(
                "{SLOW} for {}, which needs more than `javac` to compile",
                file.display()
            );
            remarks.extend((!is_alike).then_some(why));
        }
        if patch
            .zip(file)
            .is_some_and(|(patch, file)| self.may_change_constant(patch, file))
        {
            remarks.push(format!(
                "{SLOW} for a constant, since other classes hold copies of it"
            ));
            return Ok(None);
        }
        if file.is_some_and(|file| !self.compiles_alike[file]) {
            return Ok(None);
        }
        loop {
            let runs_file =
                |test: &&Test| file.is_some_and(|file| test.lines_of(file).next().is_some());
            let others = self.passing.iter().map(|entry| entry.0).filter(runs_file);
            let tests: Vec<_> = self.failing.iter().copied().chain(others).collect();
            let (index, screen) = match self.run(patch, file, &tests)? {
                Answer::Passed => return Ok(Some(Screen::Passed)),
                Answer::Uncompilable => return Ok(Some(Screen::Rejected(Status::Uncompilable))),
                Answer::Lost => return Ok(None),
                Answer::Failed(index, error) => (index, Screen::of_failure(&error)),
                Answer::Hung(index) => (index, Screen::Rejected(Status::TimedOut)),
            };
            if self.may_reject(tests[index.min(tests.len() - 1)], file)? {
                return Ok(Some(screen));
            }
        }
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
        let WorkerContext { copy, traced, .. } = self.context;
        self.context
            .prepare(patch.map_or(&[], std::slice::from_ref))?;
        let mut limit = (self.context).test_limit(self.failing.iter().chain(tests).copied());
        let is_program = |test: &&Test| test.runner() == Runner::Program && !test.hung;
        // A program has no time of its own, only that of the command.
        if let Some(run) = traced
            .outcome
            .runs
            .last()
            .filter(|_| tests.iter().any(is_program))
        {
            limit += run.duration;
        }
        let file = file.map(|file| copy.root().join(file));
        self.jvm.run(file.as_deref(), tests, limit)
    }
}

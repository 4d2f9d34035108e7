//! From the records of many processes to one test run.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use repairkit_files::Exclusion;
use repairkit_patch::{Exit, Run};

use super::{NOTICE, Records};
use crate::frames::frames;
use crate::run::{WHOLE_COMMAND, is_java};
use crate::{Lines, Method, Runner, Sources, Test, TestRun};

impl Records {
    /// Takes the verdicts of a run without probes, which may have seen only some tests, and for Java sees none.
    pub fn correct(&mut self, mut plain: Vec<Test>, output: &str) {
        let mut namesakes = HashMap::<_, VecDeque<Test>>::new();
        plain.sort_by_key(|test| test.failure.is_none());
        for test in plain {
            let key = (test.file.clone(), test.name.clone());
            namesakes.entry(key).or_default().push_back(test);
        }
        // Tests may share a name and run in any order, so a failure goes to one that has failed before.
        let (failing, passing): (Vec<_>, Vec<_>) = self
            .tests
            .iter_mut()
            .partition(|test| test.failure.is_some());
        for test in failing.into_iter().chain(passing) {
            let key = (test.file.clone(), test.name.clone());
            if let Some(plain) = namesakes.get_mut(&key).and_then(VecDeque::pop_front) {
                (test.failure, test.compared) = (plain.failure, plain.compared);
                (test.hung, test.duration) = (plain.hung, plain.duration);
            }
        }
        let mut unseen: Vec<_> = namesakes.into_values().flatten().collect();
        unseen.retain(|test| test.failure.is_some());
        unseen.sort_by(|a, b| (&a.file, &a.name).cmp(&(&b.file, &b.name)));
        self.tests.extend(unseen);
        // Every runner names the tests that fail.
        self.tests.retain(|test| {
            let is_ours = test
                .failure
                .as_ref()
                .is_some_and(|failure| failure.contains(NOTICE))
                || !output.contains(test.method().unwrap_or_default());
            !(is_ours && self.starting_jvms.contains(&test.name))
        });
    }

    /// `command` is the test command's run. Where no known runner saw a failure, processes take the place of tests.
    pub fn into_run(self, command: &Run, sources: &Sources) -> TestRun {
        let Self {
            mut tests,
            processes,
            ..
        } = self;
        let has_failing_test = tests.iter().any(|test| test.failure.is_some());
        // A server that tests talk to, or the program whose output they check.
        let is_under_test = |process: &Test| {
            let file = process.file.as_deref().unwrap_or(Path::new(""));
            let has_passed =
                process.failure.is_none() && !is_java(file) && command.exit != Exit::Matched;
            let is_a_test = Exclusion::Tests.has_path(&file.to_string_lossy());
            process.runner() == Runner::Program && (has_failing_test || has_passed && !is_a_test)
        };
        let (under_test, processes): (Vec<_>, Vec<_>) =
            processes.into_iter().partition(is_under_test);
        let method = match has_failing_test {
            true => Method::CoverageByTest,
            false if processes.is_empty() && under_test.is_empty() => Method::StackTraces,
            false => Method::CoverageOfRun,
        };
        if !has_failing_test {
            tests.extend(as_tests(processes, command));
        }
        share(&under_test, &mut tests);
        for test in &mut tests {
            test.frames = frames(test.failure.as_deref().unwrap_or_default(), sources);
        }
        TestRun::new(tests, method)
    }
}

fn as_tests(mut processes: Vec<Test>, command: &Run) -> Vec<Test> {
    if processes.is_empty() {
        processes.push(Test::default());
    }
    let knows_which = processes.iter().any(|process| process.failure.is_some());
    for process in &mut processes {
        let file = process.file.as_ref().map(|path| path.display().to_string());
        process.name = file.unwrap_or(WHOLE_COMMAND.into());
        if process.failure.is_some() || !knows_which {
            process.failure = Some(command.output.clone());
            process.hung |= command.exit == Exit::TimedOut;
        }
        // A runner that failed outside its tests cannot be told to run that part alone.
        process
            .launch
            .take_if(|launch| launch.runner != Runner::Program);
    }
    processes
}

/// Adds what the processes ran to every test's setup, since it is not known which test caused it.
///
/// It takes out what a failing test has run itself. A function of one line is also defined at load,
/// which says nothing about who calls it.
fn share(processes: &[Test], tests: &mut [Test]) {
    let failing = tests.iter().filter(|test| test.failure.is_some());
    let called: Vec<_> = failing.flat_map(|test| test.lines.clone()).collect();
    let mut revised = HashMap::<*const Lines, [Arc<Lines>; 2]>::new();
    for test in tests {
        // The old setup is kept too, so that its address is not used again.
        let [_, setup] = revised.entry(Arc::as_ptr(&test.setup)).or_insert_with(|| {
            let mut setup = Lines::clone(&test.setup);
            for (file, lines) in processes.iter().flat_map(|process| process.setup.iter()) {
                setup.entry(file.clone()).or_default().extend(lines);
            }
            for (file, lines) in &called {
                setup
                    .entry(file.clone())
                    .and_modify(|shared| shared.retain(|line| !lines.contains(line)));
            }
            [test.setup.clone(), Arc::new(setup)]
        });
        test.setup = setup.clone();
    }
}

//! From the records of many processes to one test run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use repairkit_files::Exclusion;
use repairkit_patch::{Exit, Run};

use super::Records;
use crate::frames::frames;
use crate::run::is_java;
use crate::{Lines, Method, Runner, Sources, Test, TestRun};

/// How many lines before a Java exception count as run. JaCoCo marks lines only once they are left normally.
const UNMARKED_LINES: u32 = 5;

impl Records {
    /// `command` is the test command's run. Where no known runner saw a failure, processes take the place of tests.
    pub fn into_run(self, command: &Run, sources: &Sources) -> TestRun {
        let Self {
            mut tests,
            processes,
            built,
            ..
        } = self;
        let has_failing_test = tests.iter().any(|it| it.failure.is_some());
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
            if method != Method::StackTraces {
                cover_frames(test);
            }
        }
        TestRun {
            tests,
            method,
            built,
        }
    }
}

fn as_tests(mut processes: Vec<Test>, command: &Run) -> Vec<Test> {
    if processes.is_empty() {
        processes.push(Test::default());
    }
    let knows_which = processes.iter().any(|it| it.failure.is_some());
    for process in &mut processes {
        let file = process.file.as_ref().map(|path| path.display().to_string());
        process.name = file.unwrap_or("the test command".into());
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
fn share(processes: &[Test], tests: &mut [Test]) {
    let mut extended = HashMap::<*const Lines, [Arc<Lines>; 2]>::new();
    for test in tests.iter_mut().filter(|_| !processes.is_empty()) {
        // The old setup is kept too, so that its address is not used again.
        let [_, setup] = extended.entry(Arc::as_ptr(&test.setup)).or_insert_with(|| {
            let mut setup = Lines::clone(&test.setup);
            for (file, lines) in processes.iter().flat_map(|it| it.setup.iter()) {
                setup.entry(file.clone()).or_default().extend(lines);
            }
            [test.setup.clone(), Arc::new(setup)]
        });
        test.setup = setup.clone();
    }
}

fn cover_frames(test: &mut Test) {
    for (file, line) in test.frames.iter().filter(|frame| is_java(&frame.0)) {
        let marked = test.lines_of(file).filter(|covered| covered <= line).max();
        let first = marked.unwrap_or(0).max(line.saturating_sub(UNMARKED_LINES));
        test.lines
            .entry(file.clone())
            .or_default()
            .extend(first + 1..=*line);
    }
}

//! Trying and judging a patch of any origin, test by test.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use repairkit_core::FrontEnd;
use repairkit_locate::{Failure, Method, Recorder, Sources, Test, TestRun};
use repairkit_patch::{Effect, Event, Outcome, Patch, Validation};

use crate::judge::{Judge, is_test_or_setting};
use crate::{Doubt, Error};

/// Verifies patches for one project and its commands. It keeps its copy from one to the next, and
/// what it knows of the unpatched project until a file of that changes.
#[derive(Default)]
pub struct Verifier {
    recorder: Option<Recorder>,
    unpatched: Option<Unpatched>,
}

/// How a patch did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// Its first build and run of the tests.
    pub outcome: Outcome,
    /// The tests that fail without it, and pass with it.
    pub mended: Vec<String>,
    /// Those that fail only with it.
    pub broken: Vec<String>,
    /// All that fail with it.
    pub failures: Vec<Failure>,
    /// What speaks against it.
    pub doubts: Vec<Doubt>,
}

struct Unpatched {
    fingerprint: u64,
    outcome: Outcome,
    run: TestRun,
    is_steady: Option<bool>,
}

impl Verifier {
    /// Builds and tests the project with a patch, and judges one that passes as a [`Search`](crate::Search) does.
    pub fn verify<'a>(
        &mut self,
        patch: &Patch,
        validation: &Validation,
        front_ends: impl IntoIterator<Item = &'a dyn FrontEnd>,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Verification, Error> {
        let front_ends: Vec<_> = front_ends.into_iter().collect();
        let sources = Sources::new(&validation.project, front_ends.iter().copied())?;
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            empty => empty.insert(Recorder::new(validation, &sources)?),
        };
        let (copy, fingerprint) = (recorder.copy(), validation.fingerprint());
        self.unpatched
            .take_if(|known| known.fingerprint != fingerprint);
        let unpatched = match &mut self.unpatched {
            Some(known) => known,
            empty => {
                let (outcome, run) = recorder.record(&sources, |adjust| {
                    validation.baseline(copy, adjust, &mut progress)
                })?;
                empty.insert(Unpatched {
                    fingerprint,
                    outcome,
                    run,
                    is_steady: None,
                })
            }
        };
        let (baseline, before) = (&unpatched.outcome, &unpatched.run);
        let (outcome, after) = recorder.record(&sources, |adjust| {
            validation.attempt_afresh(copy, slice::from_ref(patch), baseline, adjust)
        })?;
        progress(Event::Tried(0, &outcome));

        let (mut doubts, mut code, mut new_test) = (Vec::new(), Vec::new(), None::<PathBuf>);
        for patch in patch.files() {
            let in_copy = copy.copy_of(patch.path())?;
            let file = in_copy.strip_prefix(copy.root()).unwrap_or(&in_copy);
            match is_test_or_setting(&patch, file, before, &sources, validation) {
                true if patch.effect() == Effect::Create => new_test = Some(file.into()),
                true => doubts.push(Doubt::ChangesTests(file.into())),
                false => code.push(patch),
            }
        }
        if outcome.passed() && doubts.is_empty() {
            // A new test is welcome, unless the others pass only because it is there.
            match new_test {
                Some(file)
                    if !validation
                        .attempt_afresh(copy, &code, baseline, |_| {})?
                        .passed() =>
                {
                    doubts.push(Doubt::ChangesTests(file));
                }
                _ => {
                    let mut judge = Judge::of_run(validation, baseline, before, &sources);
                    judge.is_steady = unpatched.is_steady;
                    let front_end = |path: &Path| {
                        front_ends
                            .iter()
                            .copied()
                            .find(|front_end| front_end.accepts(path))
                    };
                    doubts = judge.doubts(patch, &front_end, &outcome, copy, &mut |_| Ok(None))?;
                    unpatched.is_steady = judge.is_steady;
                }
            }
        } else if !outcome.passed()
            && before.method == Method::StackTraces
            && before.failing().all(|test| test.frames.is_empty())
        {
            code.retain(|patch| patch.effect() != Effect::Create);
            validation.require_patches_are_tested(copy, baseline, &code)?;
        }

        let names = |run: &TestRun, has_failed: bool| -> BTreeSet<String> {
            let tests = run
                .tests
                .iter()
                .filter(|test| test.failure.is_some() == has_failed);
            tests.map(|test: &Test| test.name.clone()).collect()
        };
        let (failed, fail, pass) = (
            names(before, true),
            names(&after, true),
            names(&after, false),
        );
        // Without a runner, what passes may go by another name than what failed.
        let is_all_mended = outcome.passed() && before.method != Method::CoverageByTest;
        let mended = failed
            .difference(&fail)
            .filter(|name| is_all_mended || pass.contains(*name));
        Ok(Verification {
            mended: mended.cloned().collect(),
            broken: fail.difference(&failed).cloned().collect(),
            failures: after.failures(&sources),
            outcome,
            doubts,
        })
    }
}

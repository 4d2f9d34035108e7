//! Whether a patch that has passed the tests can be trusted.

mod doubt;
mod mutants;
mod removal;
mod syntax;
mod tampering;

use std::path::{Path, PathBuf};
use std::time::Duration;

use repairkit_core::FrontEnd;
use repairkit_locate::{Sources, TestRun};
use repairkit_patch::{
    Command, Denial, Effect, Exit, Outcome, Patch, Run, Scratch, Stage, Validation,
};

pub use self::doubt::Doubt;
use self::mutants::{Mutant, Patched};
pub(crate) use self::tampering::is_test_or_setting;
use crate::Error;
use crate::screen::{SLOWDOWN, SPARE};

/// The runs that follow a patch's first pass, until one patch has come through them. With the first,
/// the unpatched tests must fail ten times, which one that fails half of its runs does once in 1,024.
/// The order has no period, so one that fails at regular turns does not get through either.
const STEADINESS: [(Version, Depth); 12] = {
    use self::{Depth::*, Version::*};
    [
        (Unpatched, Whole),
        (Unpatched, Screen),
        (Patched, Whole),
        (Patched, Screen),
        (Unpatched, Screen),
        (Unpatched, Screen),
        (Unpatched, Screen),
        (Patched, Screen),
        (Unpatched, Whole),
        (Unpatched, Screen),
        (Unpatched, Screen),
        (Unpatched, Screen),
    ]
};
/// Tests that were stopped at the default limit count as hanging if a patch makes them this many times as fast.
const HANG_RATIO: u32 = 10;
/// Those that were stopped at the user's limit are run once more for this many times as long, or 30 seconds.
const PATIENCE: (u32, Duration) = (4, Duration::from_secs(30));
/// How many `throw` statements in the stack traces are looked at.
const MOST_THROWS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Unpatched,
    Patched,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// The user's commands.
    Whole,
    /// The failing tests alone, if there is a way to run them.
    Screen,
}

/// Whether the failing tests pass with a patch or with none, if that can be told quickly.
pub(crate) type QuickCheck<'a> = &'a mut dyn FnMut(Option<&Patch>) -> Result<Option<bool>, Error>;

/// It remembers what it has learnt of the unpatched project.
pub(crate) struct Judge<'a> {
    validation: &'a Validation,
    baseline: &'a Outcome,
    /// The project without each `throw` that the failure came from, and whether its tests pass.
    throws: Vec<(Mutant, Option<bool>)>,
    pub is_steady: Option<bool>,
    /// Whether the failure goes away with more time or with the network, once that has been tried.
    is_ours: Option<bool>,
}

/// The means to run the tests once more for one patch.
struct Reruns<'a> {
    validation: &'a Validation,
    baseline: &'a Outcome,
    copy: &'a Scratch,
    quick: QuickCheck<'a>,
    /// For code that may hang.
    short_limit: Duration,
}

impl<'a> Judge<'a> {
    /// `frames` are the places in the stack traces of the unpatched failure.
    pub fn new(
        validation: &'a Validation,
        baseline: &'a Outcome,
        frames: &[(PathBuf, u32)],
        sources: Option<&Sources>,
    ) -> Self {
        let throws = frames.iter().filter_map(|(file, line)| {
            let (file, front_end) = sources?.parse(file)?;
            Some((mutants::without_throw(&file, front_end, *line)?, None))
        });
        Self {
            validation,
            baseline,
            throws: throws.take(MOST_THROWS).collect(),
            is_steady: None,
            is_ours: None,
        }
    }

    /// For a failure whose tests are known.
    pub fn of_run(
        validation: &'a Validation,
        baseline: &'a Outcome,
        run: &TestRun,
        sources: &Sources,
    ) -> Self {
        let innermost = run
            .failing()
            .filter_map(|test| test.frames.first().cloned());
        let mut frames: Vec<_> = innermost
            .filter(|(file, _)| sources.may_change(file, run))
            .collect();
        frames.dedup();
        Self::new(validation, baseline, &frames, Some(sources))
    }

    /// Whether the unpatched tests have passed after all, so that no patch can be trusted.
    pub fn is_flaky(&self) -> bool {
        self.is_steady == Some(false)
    }

    /// `passed` is the patch's first run of the user's commands.
    pub fn doubts<'f>(
        &mut self,
        patch: &Patch,
        front_end: &dyn Fn(&Path) -> Option<&'f dyn FrontEnd>,
        passed: &Outcome,
        copy: &Scratch,
        quick: QuickCheck,
    ) -> Result<Vec<Doubt>, Error> {
        let Some((before, after)) = self
            .baseline
            .runs
            .last()
            .zip(passed.runs.last())
            .filter(|(_, after)| after.stage == Stage::Test)
        else {
            return Ok(Vec::new());
        };
        if self.baseline.passed() {
            return Ok(vec![Doubt::TestsPass]);
        }
        let mut reruns = Reruns {
            validation: self.validation,
            baseline: self.baseline,
            short_limit: SPARE + after.duration * SLOWDOWN,
            copy,
            quick: &mut |patch| quick(patch),
        };
        if let Some(doubt) = self.unsteadiness(patch, &mut reruns)? {
            return Ok(vec![doubt]);
        }
        let has_timed_out = before.exit == Exit::TimedOut;
        let places = Patched::places(patch, front_end);
        let mut doubts = Vec::new();
        if self.is_failure_ours(before)? {
            let network = || Denial::Network("they pass with it".into());
            doubts.push(if has_timed_out {
                Doubt::Stopped(before.duration)
            } else {
                Doubt::Denied(network())
            });
        } else if has_timed_out
            && self.validation.timeout.is_none()
            && after.duration * HANG_RATIO > before.duration
        {
            doubts.push(Doubt::Stopped(before.duration));
        } else if (has_timed_out || says_timed_out(&before.output))
            && places.iter().any(Patched::changes_wait)
        {
            doubts.push(Doubt::ShortensWait);
        }
        let denial = copy
            .denial(&before.output)
            .filter(|_| copy.denial(&after.output).is_none());
        doubts.extend(denial.map(Doubt::Denied));
        let removal = match removed(patch, front_end) {
            None => self.surviving_mutant(&places, &mut reruns)?,
            words => words,
        };
        doubts.extend(removal.map(Doubt::RemovesBehaviour));
        Ok(doubts)
    }

    /// Whether the unpatched tests pass once they get the time, or the network, that they were refused.
    fn is_failure_ours(&mut self, failed: &Run) -> Result<bool, Error> {
        let timeout = self
            .validation
            .timeout
            .filter(|_| failed.exit == Exit::TimedOut);
        if self.is_ours.is_none() && (timeout.is_some() || failed.missed_network) {
            let mut lenient = self.validation.clone();
            lenient.timeout = timeout
                .map(|limit| limit.saturating_mul(PATIENCE.0).max(PATIENCE.1))
                .or(lenient.timeout);
            lenient.confinement.allows_network |= failed.missed_network;
            let outcome =
                lenient.attempt_afresh(&lenient.scratch()?, &[], self.baseline, |_| {})?;
            self.is_ours = Some(outcome.passed());
        }
        Ok(self.is_ours == Some(true))
    }

    fn unsteadiness(&mut self, patch: &Patch, reruns: &mut Reruns) -> Result<Option<Doubt>, Error> {
        let schedule: &[_] = match self.is_steady {
            None => &STEADINESS,
            Some(true) => &[(Version::Patched, Depth::Whole)],
            Some(false) => return Ok(Some(Doubt::UnsteadyFailure)),
        };
        for &(version, depth) in schedule {
            let patch = (version == Version::Patched).then_some(patch);
            let screened = if depth == Depth::Screen {
                (reruns.quick)(patch)?
            } else {
                None
            };
            let passes = screened.map_or_else(|| reruns.passes(patch, patch.is_none()), Ok)?;
            match (version, passes) {
                (Version::Unpatched, true) => {
                    self.is_steady = Some(false);
                    return Ok(Some(Doubt::UnsteadyFailure));
                }
                (Version::Patched, false) => return Ok(Some(Doubt::UnsteadyPass)),
                _ => {}
            }
        }
        self.is_steady = Some(true);
        Ok(None)
    }

    fn surviving_mutant(
        &mut self,
        places: &[Patched],
        reruns: &mut Reruns,
    ) -> Result<Option<String>, Error> {
        let explain =
            |mutant: &Mutant| Ok(Some(format!("the tests pass as well if {}", mutant.change)));
        for mutant in places.iter().flat_map(Patched::mutants) {
            if reruns.survives(&mutant)? {
                return explain(&mutant);
            }
        }
        let may_get_past = places.iter().any(|place| !place.moves_boundary());
        for (mutant, survives) in self.throws.iter_mut().filter(|_| may_get_past) {
            if *survives.insert(survives.map_or_else(|| reruns.survives(mutant), Ok)?) {
                return explain(mutant);
            }
        }
        Ok(None)
    }
}

/// What the trees of a patch's files have lost, in words. A file that is gone may have moved to a new one.
pub(crate) fn removed<'f>(
    patch: &Patch,
    front_end: &dyn Fn(&Path) -> Option<&'f dyn FrontEnd>,
) -> Option<String> {
    let files = patch.files();
    let has_new_file = files.iter().any(|file| file.effect() == Effect::Create);
    let mut kept = files
        .iter()
        .filter(|file| !has_new_file || file.effect() != Effect::Delete);
    kept.find_map(|file| {
        let patched = Patched::new(file, front_end(file.path())?)?;
        removal::removed(&patched.old, &patched.new).map(Into::into)
    })
}

/// In the words of the runners, which have time limits of their own.
fn says_timed_out(output: &str) -> bool {
    let output = output.to_lowercase();
    ["timed out", "timeout of", "timeoutexception"]
        .iter()
        .any(|words| output.contains(words))
}

impl Reruns<'_> {
    fn survives(&mut self, mutant: &Mutant) -> Result<bool, Error> {
        Ok((self.quick)(Some(&mutant.patch))? != Some(false)
            && self.passes(Some(&mutant.patch), true)?)
    }

    fn passes(&self, patch: Option<&Patch>, may_hang: bool) -> Result<bool, Error> {
        let shorten = |command: &mut Command| {
            if may_hang && command.stage == Stage::Test {
                command.limit = command.limit.min(self.short_limit);
            }
        };
        let patches = patch.map_or(&[][..], std::slice::from_ref);
        Ok(self
            .validation
            .attempt_afresh(self.copy, patches, self.baseline, shorten)?
            .passed())
    }
}

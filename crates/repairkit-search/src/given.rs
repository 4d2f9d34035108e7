//! Trying and judging patches that are already at hand, as `fix --test` does.

use std::path::Path;

use repairkit_core::FrontEnd;
use repairkit_locate::{Method, Sources, TestRun, frames};
use repairkit_patch::{Event, Outcome, Patch, Validation};

use crate::judge::Judge;
use crate::{Doubt, Error};

/// What [`judge`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judged {
    /// The unpatched project.
    pub baseline: Outcome,
    /// One for each patch that was tried, in the order given.
    pub verdicts: Vec<Verdict>,
}

/// How one patch did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Its first build and run of the tests.
    pub outcome: Outcome,
    /// What speaks against it, if it has passed.
    pub doubts: Vec<Doubt>,
}

impl Judged {
    /// The index of the first patch that is recommended.
    pub fn best(&self) -> Option<usize> {
        self.verdicts.iter().position(Verdict::is_recommended)
    }

    /// Whether the commands have passed without a patch, at first or later.
    pub fn shows_no_bug(&self) -> bool {
        let mut doubts = self.verdicts.iter().flat_map(|verdict| &verdict.doubts);
        self.baseline.passed() || doubts.any(|doubt| *doubt == Doubt::UnsteadyFailure)
    }
}

impl Verdict {
    /// Whether every command passed, and nothing speaks against the patch.
    pub fn is_recommended(&self) -> bool {
        self.outcome.passed() && self.doubts.is_empty()
    }
}

/// As [`validate`](repairkit_patch::validate), and each patch that passes is then judged as a
/// [`Search`](crate::Search) judges its own. `stop_at_first` waits for one that is recommended.
pub fn judge<'a>(
    patches: &[Patch],
    validation: &Validation,
    front_ends: impl IntoIterator<Item = &'a dyn FrontEnd>,
    mut progress: impl FnMut(Event<'_>),
) -> Result<Judged, Error> {
    let front_ends: Vec<_> = front_ends.into_iter().collect();
    let (copy, baseline) = validation.prepare(patches, &mut progress)?;
    let sources = Sources::new(&validation.project, front_ends.iter().copied()).ok();
    let output = baseline.runs.last().map_or("", |run| &run.output);
    let mut places = (sources.as_ref()).map_or(Vec::new(), |sources| frames(output, sources));
    // A test may assert with a `throw` of its own. The outermost frame is the test's.
    let (test, no_tests) = (
        places.last().map(|place| place.0.clone()),
        TestRun::new(Vec::new(), Method::StackTraces),
    );
    places.retain(|(file, _)| {
        let is_patched = patches.iter().any(|patch| patch.path().ends_with(file));
        is_patched
            || Some(file) != test.as_ref()
                && sources
                    .iter()
                    .any(|sources| sources.may_change(file, &no_tests))
    });
    let mut judge = Judge::new(validation, &baseline, &places, sources.as_ref());

    let front_end = |path: &Path| {
        front_ends
            .iter()
            .copied()
            .find(|front_end| front_end.accepts(path))
    };
    let mut verdicts = Vec::<Verdict>::new();
    validation.try_each(&copy, patches, &baseline, progress, |patch, outcome| {
        let doubts = match outcome.passed() {
            true => judge.doubts(patch, &front_end, outcome, &copy, &mut |_| Ok(None))?,
            false => Vec::new(),
        };
        let is_enough =
            outcome.passed() && (doubts.is_empty() || baseline.passed() || judge.is_flaky());
        let outcome = outcome.clone();
        verdicts.push(Verdict { outcome, doubts });
        Ok::<_, Error>(is_enough)
    })?;
    if !verdicts.is_empty() && !verdicts.iter().any(|verdict| verdict.outcome.passed()) {
        validation.require_patches_are_tested(&copy, &baseline, patches)?;
    }
    Ok(Judged { baseline, verdicts })
}

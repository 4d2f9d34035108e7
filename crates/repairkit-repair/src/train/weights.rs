//! Counting some bugs more than others.

use std::collections::BTreeMap;
use std::sync::Arc;

use repairkit_core::{Sample, UnknownName};
use repairkit_corpus::Dataset;
use repairkit_score::bug_name;
use serde::{Deserialize, Serialize};

/// How many times training counts each buggy sample of a bug. The default is once.
///
/// A model learns how common each bug is along with what it looks like, so a bug with few samples
/// loses to the others wherever the model is unsure.
#[derive(Clone, Debug, Default)]
pub struct Weights(BTreeMap<String, usize>);

/// What a sample's weight depends on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Label {
    bug: Arc<str>,
    variant: Option<Arc<str>>,
    is_correct: bool,
    is_fix: bool,
    is_sole_change: bool,
}

/// The names of the weights that multiply a bug's.
const FIXES: &str = "fixes";
const SOLE_CHANGES: &str = "sole-changes";

impl Label {
    pub fn of(sample: &Sample) -> Self {
        let commit = sample.commit.as_deref();
        Self {
            bug: sample.bug.clone(),
            variant: sample.variant.clone(),
            is_correct: sample.is_correct,
            is_fix: commit.is_some_and(|it| it.is_fix),
            is_sole_change: commit.is_some_and(|it| it.is_sole_change),
        }
    }
}

impl Weights {
    /// Sets the weight of `BUG` or of `BUG/VARIANT`, in any letter case. 0 leaves it out. The weights
    /// of `fixes` and `sole-changes` multiply that, for [those samples](repairkit_corpus::Only).
    pub fn set(&mut self, name: &str, times: usize) {
        self.0.insert(name.to_lowercase(), times);
    }

    pub(super) fn of(&self, sample: &Label) -> usize {
        if sample.is_correct || self.0.is_empty() {
            return 1;
        }
        let mut names = names(&sample.bug, sample.variant.as_deref());
        let of_bug = names.find_map(|name| self.0.get(&name));
        let of_fixes = self.0.get(FIXES).filter(|_| sample.is_fix);
        let of_sole_changes = self.0.get(SOLE_CHANGES).filter(|_| sample.is_sole_change);
        let weights = [of_bug, of_fixes, of_sole_changes];
        weights.into_iter().flatten().product()
    }

    /// Refuses a name that the data sets lack.
    pub(super) fn check<'a>(
        &self,
        data: impl Iterator<Item = &'a Dataset>,
    ) -> Result<(), UnknownName> {
        let bugs = data
            .flat_map(|data| data.manifest().splits.values())
            .flat_map(|it| &it.bugs);
        let mut valid: Vec<_> =
            (bugs.flat_map(|counts| names(&counts.bug, counts.variant.as_deref()))).collect();
        valid.sort();
        valid.dedup();
        valid.extend([FIXES, SOLE_CHANGES].map(String::from));
        match self.0.keys().find(|name| !valid.contains(name)) {
            Some(name) => Err(UnknownName::new("bug", name, valid)),
            None => Ok(()),
        }
    }
}

/// The narrower name first.
fn names(bug: &str, variant: Option<&str>) -> impl Iterator<Item = String> {
    let narrow = variant.is_some().then(|| bug_name(bug, variant));
    (narrow.into_iter().chain([bug.to_owned()])).map(|name| name.to_lowercase())
}

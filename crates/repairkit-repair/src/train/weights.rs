//! Counting some bugs more than others.

use std::collections::BTreeMap;

use repairkit_core::{Sample, UnknownName};
use repairkit_corpus::Dataset;
use repairkit_score::bug_name;

/// How many times training counts each buggy sample of a bug. The default is once.
///
/// A model learns how common each bug is along with what it looks like, so a bug with few samples
/// loses to the others wherever the model is unsure.
#[derive(Clone, Debug, Default)]
pub struct Weights(BTreeMap<String, usize>);

impl Weights {
    /// Sets the weight of `BUG` or of `BUG/VARIANT`, in any letter case. 0 leaves it out.
    pub fn set(&mut self, name: &str, times: usize) {
        self.0.insert(name.to_lowercase(), times);
    }

    pub(crate) fn of(&self, sample: &Sample) -> usize {
        if sample.is_correct || self.0.is_empty() {
            return 1;
        }
        let mut names = names(&sample.bug, sample.variant.as_deref());
        names
            .find_map(|name| self.0.get(&name).copied())
            .unwrap_or(1)
    }

    /// Refuses a name that the data set lacks.
    pub(super) fn check(&self, data: &Dataset) -> Result<(), UnknownName> {
        let bugs = data.manifest().splits.values().flat_map(|it| &it.bugs);
        let mut valid: Vec<_> =
            (bugs.flat_map(|it| names(&it.bug, it.variant.as_deref()))).collect();
        valid.sort();
        valid.dedup();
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

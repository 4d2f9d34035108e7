//! pass@k: the share of bugs that `k` candidates repair.

use std::collections::BTreeMap;

use repairkit_metrics::{Bootstrap, Draws, ExactMatch, PassAtK, Score};
use repairkit_patch::Status;
use serde::Serialize;

use crate::{BugResult, PatchResult};

/// The numbers of candidates that are reported below the whole.
const CUTS: [usize; 5] = [1, 5, 10, 50, 100];

/// pass@k of the bugs whose line was given, by `k`. One that could not be tried is a miss.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PassRates {
    /// How they were worked out.
    pub estimator: Estimator,
    /// How many bugs they are shares of.
    pub bugs: usize,
    /// A candidate passes if it makes the tests pass. This is plausible@k, and pass@k as Chen et al. define it.
    pub plausible: BTreeMap<usize, Score>,
    /// A candidate passes if it is the developer's fix, token for token.
    pub identical: BTreeMap<usize, Score>,
}

/// What `k` candidates are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Estimator {
    /// The first `k` of a ranked list of distinct patches. The share is counted, and not estimated.
    Ranked,
    /// Any `k` of the independent samples, by the unbiased estimator of Chen et al. (2021).
    Unbiased,
}

impl PassRates {
    /// Searches are left out: they stop early, and keep only the patches that pass.
    pub(crate) fn new(bugs: &[&BugResult], estimator: Estimator, top: usize) -> Option<Self> {
        let drawn = bugs
            .iter()
            .map(|bug| bug.samples)
            .filter(|&count| count > 0);
        let most = drawn.min().unwrap_or(top);
        let rates = |passes: fn(&BugResult, &PatchResult) -> bool| {
            let cuts = CUTS.into_iter().filter(|&k| k < most).chain([most]);
            cuts.map(|k| Some((k, score(bugs, estimator, k, passes)?)))
                .collect::<Option<_>>()
        };
        Some(Self {
            estimator,
            bugs: bugs.len(),
            plausible: rates(|bug, patch| {
                patch.status == Some(Status::Plausible) && !bug.tests_already_pass
            })?,
            identical: rates(|_, patch| patch.identical)?,
        })
    }
}

/// `None` without bugs.
fn score(
    bugs: &[&BugResult],
    estimator: Estimator,
    k: usize,
    passes: fn(&BugResult, &PatchResult) -> bool,
) -> Option<Score> {
    let rank =
        |bug: &&BugResult| Some(bug.patches.iter().position(|patch| passes(bug, patch))? + 1);
    let draws = |bug: &&BugResult| {
        let passing = bug.patches.iter().filter(|patch| passes(bug, patch));
        Draws {
            // A bug without samples is a miss at every `k`.
            drawn: bug.samples.max(k),
            passed: passing.map(|patch| patch.samples).sum(),
        }
    };
    let (bootstrap, bugs) = (Bootstrap::default(), bugs.iter());
    let score = match estimator {
        Estimator::Ranked => bootstrap.score(&ExactMatch::at(k), &Vec::from_iter(bugs.map(rank))),
        Estimator::Unbiased => bootstrap.score(&PassAtK::at(k), &Vec::from_iter(bugs.map(draws))),
    };
    score.ok()
}

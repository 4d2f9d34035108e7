//! From a model's scores to confidences, and the threshold on them.

mod curve;
mod fit;

use std::collections::BTreeMap;
use std::sync::Arc;

use repairkit_core::{Edit, Site, SiteKind};
use serde::{Deserialize, Serialize};

use self::curve::Curve;
pub(crate) use self::fit::{Evidence, Guess, Rows};

/// What a repairer's scores are worth, as fitted on the validation split.
///
/// A *confidence* is the chance that a suggested change is the right fix, in code where
/// [one site in a hundred](Self::BUG_RATE) holds a bug like those it was fitted on. Real code has far fewer bugs, so
/// there it ranks findings but overstates their chance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The confidence above which a change is reported by default.
    pub threshold: f64,
    /// How many sites of unchanged code it was fitted on.
    pub sites: usize,
    /// How many of those pass the threshold.
    pub warnings: usize,
    /// The share of the validation bugs that pass it with the right fix, by bug and variant.
    pub repaired: BTreeMap<String, f64>,
    bugs: BTreeMap<Repair, Bug>,
}

/// Which bug a suggestion would fix, and how likely it is to be right.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// The bug's name in the data set, such as `swapped-arguments`.
    pub bug: Arc<str>,
    /// From 0 to 1. See [`Calibration`].
    pub confidence: f64,
}

/// What a change does. A model says only that, so each kind stands for the bug it mostly fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Repair {
    Arguments,
    Operands,
    Operator,
    Line,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bug {
    name: Arc<str>,
    #[serde(flatten)]
    curve: Curve,
}

impl Calibration {
    /// The share of sites that a confidence takes to be buggy. Planted bugs are spread evenly over their kinds.
    pub const BUG_RATE: f64 = 0.01;

    /// By default, unseen code is to get at most one warning in this many lines.
    pub const LINES_PER_WARNING: usize = 25_000;

    /// The threshold that keeps other code under a rate of warnings, given the confidences of the
    /// alarms on some unchanged code, and how many warnings that rate would allow there.
    ///
    /// It aims at half the rate, since rates differ from project to project.
    pub fn threshold_for(confidences: &[f64], allowed: f64) -> f64 {
        let mut alarms = confidences.to_vec();
        alarms.sort_by(|a, b| b.total_cmp(a));
        // As much other code has, on average, `n` alarms above the `n`th highest.
        let rank = ((allowed / 2.0) as usize).max(1);
        alarms.get(rank - 1).copied().unwrap_or(0.0)
    }

    /// The names of the bugs that it tells of.
    pub fn bugs(&self) -> impl Iterator<Item = &str> {
        self.bugs.values().map(|bug| &*bug.name)
    }

    pub(crate) fn assess(&self, repair: Repair, score: f64) -> Option<Assessment> {
        let Bug { name, curve } = self.bugs.get(&repair)?;
        Some(Assessment {
            bug: name.clone(),
            confidence: curve.confidence(score),
        })
    }

    /// The highest confidence that a change with this score can have.
    pub(crate) fn ceiling(&self, score: f64) -> f64 {
        let confidences = self.bugs.values().map(|bug| bug.curve.confidence(score));
        confidences.fold(0.0, f64::max)
    }
}

impl Repair {
    /// A hint has no edit, so all hints for a binary expression count as one kind.
    pub fn of(site: &Site, edit: Option<&Edit>) -> Self {
        let is_swap = |edit: &Edit| site.swap(0, 1).is_ok_and(|swap| swap.edit == *edit);
        match site.kind() {
            SiteKind::Call => Self::Arguments,
            SiteKind::Binary if edit.is_some_and(is_swap) => Self::Operands,
            SiteKind::Binary => Self::Operator,
            _ => Self::Line,
        }
    }
}

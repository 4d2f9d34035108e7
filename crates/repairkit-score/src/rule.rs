//! The baseline that looks at no name: always swap, or try operators by frequency.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use repairkit_codec::Arrangement;
use repairkit_core::{Operator, Sample, SiteKind};
use serde::{Deserialize, Serialize};

/// No beam is wide enough to be compared with more swaps than this.
pub(crate) const MOST_SWAPS: usize = 100;

/// For each bug whose fixes change the operator, how often each operator is the right one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct FixedRule(BTreeMap<String, BTreeMap<Operator, usize>>);

impl FixedRule {
    /// Takes in a training sample.
    pub fn observe(&mut self, sample: &Sample) {
        if let Some(right) = sample.fixed.operator()
            && Some(right) != sample.buggy.operator()
        {
            let counts = self.0.entry(key(sample)).or_default();
            *counts.entry(right).or_default() += 1;
        }
    }

    /// Takes over the counts of the bugs that it has seen none of.
    pub fn inherit(&mut self, earlier: &Self) {
        for (bug, counts) in &earlier.0 {
            self.0.entry(bug.clone()).or_insert_with(|| counts.clone());
        }
    }

    /// Its guesses, best first. It is told which bug to expect, and nothing of the fix.
    pub fn guesses(&self, sample: &Sample) -> Vec<Arrangement> {
        let site = &sample.buggy;
        let changed = |change: &dyn Fn(&mut Arrangement)| {
            let mut arrangement = Arrangement::of(site);
            change(&mut arrangement);
            arrangement
        };
        match self.0.get(&key(sample)) {
            Some(counts) if site.kind() == SiteKind::Binary => {
                let mut operators = Operator::ALL.to_vec();
                operators.retain(|&operator| Some(operator) != site.operator());
                operators.sort_by_key(|operator| Reverse(counts.get(operator)));
                let with = |operator| changed(&|guess| guess.operator = Some(operator));
                operators.into_iter().map(with).collect()
            }
            _ => {
                let count = site.operands().len();
                let pairs = (1..count).flat_map(|gap| (gap..count).map(move |to| (to - gap, to)));
                let swapped = |(from, to)| changed(&|guess| guess.order.swap(from, to));
                pairs.take(MOST_SWAPS).map(swapped).collect()
            }
        }
    }
}

/// `BUG` or `BUG/VARIANT`, as saved models and flags spell it.
pub fn bug_name(bug: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| bug.to_owned(), |variant| format!("{bug}/{variant}"))
}

pub(crate) fn key(sample: &Sample) -> String {
    bug_name(&sample.bug, sample.variant.as_deref())
}

#[cfg(test)]
mod tests {
    use repairkit_core::{Operand, Site};

    use super::*;

    fn sample(bug: &str, buggy: &str, fixed: &str) -> Sample {
        let site = |symbol| {
            let [a, b] = ["a", "b"].map(Operand::identifier);
            Site::binary(a, Operator::from_symbol(symbol).unwrap(), b)
        };
        Sample::new("id", bug, site(buggy), site(fixed))
    }

    #[test]
    fn operators_come_by_training_frequency_without_the_one_written() {
        let mut rule = FixedRule::default();
        for fixed in ["<", "+", "+", "===", "===", "==="] {
            rule.observe(&sample("operator", "%", fixed));
        }
        let guesses = rule.guesses(&sample("operator", "+", "^"));
        let symbol = |guess: &Arrangement| guess.operator.unwrap().symbol();
        let symbols = Vec::from_iter(guesses.iter().map(symbol));
        assert_eq!(symbols[..2], ["===", "<"]);
        assert_eq!(symbols.len(), Operator::ALL.len() - 1);
    }

    #[test]
    fn other_bugs_get_swaps_with_neighbours_first() {
        let arguments = ["a", "b", "c"].map(Operand::identifier).to_vec();
        let call = Site::call(None, Operand::identifier("f"), arguments);
        let guesses = FixedRule::default().guesses(&Sample::correct("id", "swap", call));
        let orders: Vec<_> = guesses.into_iter().map(|it| it.order).collect();
        assert_eq!(orders, [[1, 0, 2], [0, 2, 1], [2, 1, 0]]);
    }
}

//! The baseline that reads only names: logistic regression on hashed features.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use repairkit_codec::Arrangement;
use repairkit_core::{Operand, Operator, Sample, Site};
use rustc_hash::FxBuildHasher;

use crate::rule::{MOST_SWAPS, key};
use crate::{Error, Samples};

const WEIGHT_BITS: u32 = 22;
const PASSES: u64 = 3;
const LEARNING_RATE: f32 = 0.1;
/// Keeps AdaGrad's first steps in proportion to their gradients.
const INITIAL_SQUARES: f32 = 0.1;

/// Logistic regression over the ways to arrange a call or binary expression. Its features are the
/// hashed names, name parts and types of the operands and the callee, the operator, and the kinds
/// of the two nodes above.
///
/// Like the fixed rule, it is told which bug to expect. It tries the changes that repaired that
/// bug in training: a swap of neighbours, or another operator.
#[derive(Clone)]
pub struct NamesOnly {
    changes: BTreeMap<String, Changes>,
    weights: Vec<f32>,
}

/// What the fixes of one bug do.
#[derive(Clone, Default)]
struct Changes {
    swaps: bool,
    /// By the operator written.
    operators: BTreeMap<Operator, BTreeSet<Operator>>,
}

/// A sample's input, as hashes.
struct Names {
    bug: String,
    as_written: Arrangement,
    /// The callee's name, which is 0 for a binary expression.
    callee: u64,
    context: Vec<u64>,
    operands: Vec<OperandFeatures>,
}

struct OperandFeatures {
    name: u64,
    value_type: u64,
    /// Those two, and the name's parts.
    all: Vec<u64>,
}

impl NamesOnly {
    /// Fits it on samples of the training split, both buggy and correct.
    pub fn fit(training: &Samples) -> Result<Self, Error> {
        let mut model = Self {
            changes: BTreeMap::new(),
            weights: vec![0.0; 1 << WEIGHT_BITS],
        };
        let mut examples = Vec::new();
        let read = |sample: &Sample| {
            let fix = Arrangement::between(&sample.buggy, &sample.fixed)?;
            Some((hash(&sample.id), Names::of(sample), fix))
        };
        training.stream(read, |example| {
            examples.extend(example);
            Ok(())
        })?;
        for (_, names, fix) in &examples {
            let changes = model.changes.entry(names.bug.clone()).or_default();
            changes.swaps |= fix.order != names.as_written.order;
            let operators = names.as_written.operator.zip(fix.operator);
            if let Some((written, right)) = operators.filter(|(a, b)| a != b) {
                changes.operators.entry(written).or_default().insert(right);
            }
        }
        let mut squares = vec![INITIAL_SQUARES; model.weights.len()];
        for pass in 0..PASSES {
            examples.sort_by_cached_key(|(id, ..)| mix(*id, pass));
            for (_, names, fix) in &examples {
                model.learn(names, fix, &mut squares);
            }
        }
        Ok(model)
    }

    /// Each arrangement that it considers, best first, with its log-odds against the site as
    /// written, which is among them. A line has none.
    pub(crate) fn rank(&self, sample: &Sample) -> Vec<(Arrangement, f32)> {
        if sample.buggy.operands().is_empty() {
            return Vec::new();
        }
        let names = Names::of(sample);
        let as_written = self.score(&names.features(&names.as_written));
        let scored = |arrangement| {
            let score = self.score(&names.features(&arrangement));
            (arrangement, score - as_written)
        };
        let mut ranked: Vec<_> = self.candidates(&names).into_iter().map(scored).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// The site as written comes first.
    fn candidates(&self, names: &Names) -> Vec<Arrangement> {
        let mut candidates = vec![names.as_written.clone()];
        let Some(changes) = self.changes.get(&names.bug) else {
            return candidates;
        };
        let places = (1..names.operands.len()).filter(|_| changes.swaps);
        for place in places.take(MOST_SWAPS) {
            let mut swapped = names.as_written.clone();
            swapped.order.swap(place - 1, place);
            candidates.push(swapped);
        }
        let written = names.as_written.operator;
        let others = written.and_then(|written| changes.operators.get(&written));
        for &operator in others.into_iter().flatten() {
            let mut replaced = names.as_written.clone();
            replaced.operator = Some(operator);
            candidates.push(replaced);
        }
        candidates
    }

    fn score(&self, features: &[usize]) -> f32 {
        features.iter().map(|&index| self.weights[index]).sum()
    }

    /// One step of AdaGrad on the softmax over the candidates.
    fn learn(&mut self, names: &Names, fix: &Arrangement, squares: &mut [f32]) {
        let candidates = self.candidates(names);
        let Some(right) = candidates.iter().position(|candidate| candidate == fix) else {
            return;
        };
        let features = Vec::from_iter(candidates.iter().map(|order| names.features(order)));
        let scores = Vec::from_iter(features.iter().map(|features| self.score(features)));
        let highest = scores.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = scores.iter().map(|score| (score - highest).exp()).sum();
        for (candidate, features) in features.iter().enumerate() {
            let chance = (scores[candidate] - highest).exp() / total;
            let gradient = chance - f32::from(candidate == right);
            for &index in features {
                squares[index] += gradient * gradient;
                self.weights[index] -= LEARNING_RATE * gradient / squares[index].sqrt();
            }
        }
    }
}

impl Names {
    fn of(sample: &Sample) -> Self {
        let site = &sample.buggy;
        let call = site.as_call();
        let mut context = vec![0];
        if let Some(call) = call {
            context.extend(OperandFeatures::of(&call.callee).all);
            context.extend(call.base.iter().map(|base| hash(("base", &base.name))));
        }
        context.extend(ancestor_kinds(site));
        Self {
            bug: key(sample),
            as_written: Arrangement::of(site),
            callee: call.map_or(0, |call| hash(&call.callee.name)),
            context,
            operands: site.operands().iter().map(OperandFeatures::of).collect(),
        }
    }

    /// The weights that count toward an arrangement.
    fn features(&self, arrangement: &Arrangement) -> Vec<usize> {
        let operator = hash(arrangement.operator.map(Operator::symbol));
        let head = mix(operator, self.callee);
        let mut features = Vec::with_capacity(64);
        let mut add = |feature: u64| features.push((feature >> (64 - WEIGHT_BITS)) as usize);
        if *arrangement == self.as_written {
            add(mix(hash(&self.bug), 0));
        }
        self.context
            .iter()
            .for_each(|&feature| add(mix(operator, feature)));
        let mut before: Option<&OperandFeatures> = None;
        for (place, &index) in (1..).zip(&arrangement.order) {
            let operand = &self.operands[index];
            for &feature in &operand.all {
                add(mix(feature, place));
                add(mix(mix(feature, place), head));
            }
            for &feature in &self.context[1..] {
                add(mix(mix(mix(operand.value_type, place), operator), feature));
            }
            if let Some(before) = before.replace(operand) {
                for left in [before.name, before.value_type] {
                    for right in [operand.name, operand.value_type] {
                        add(mix(mix(left, right), operator));
                    }
                }
            }
        }
        features
    }
}

impl OperandFeatures {
    fn of(operand: &Operand) -> Self {
        let name = hash(&operand.name);
        let value_type = hash((operand.kind.as_str(), operand.value_type.as_str()));
        let parts = parts(&operand.name).into_iter();
        let parts = parts.map(|part| hash(("part", part)));
        Self {
            name,
            value_type,
            all: [name, value_type].into_iter().chain(parts).collect(),
        }
    }
}

/// The kind of the site's parent, and with it that of its grandparent.
fn ancestor_kinds(site: &Site) -> impl Iterator<Item = u64> {
    let kinds = site.node().into_iter().flat_map(|node| node.ancestors());
    kinds.take(2).scan(0, |path, node| {
        *path = mix(*path, hash(node.kind()));
        Some(*path)
    })
}

/// The first few words of a name, in lower case: `row` and `count` in `rowCount` or `ROW_COUNT`.
fn parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_lower = false;
    for letter in name.chars() {
        if is_after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        is_after_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    let words = spaced.split_whitespace().take(6);
    words.map(str::to_lowercase).collect()
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Combines two hashes in order. The high bits of the result are the well-mixed ones.
fn mix(first: u64, second: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    (first.wrapping_mul(ODD).rotate_left(29) ^ second).wrapping_mul(ODD)
}

#[cfg(test)]
mod tests {
    use repairkit_core::{Protocol, ValueType};
    use repairkit_js::JavaScript;

    use super::*;

    fn fit(pairs: impl Iterator<Item = (Site, Site)>) -> NamesOnly {
        let samples = pairs.enumerate().flat_map(|(id, (buggy, fixed))| {
            [
                Sample::new(format!("b{id}"), "bug", buggy, fixed.clone()),
                Sample::correct(format!("c{id}"), "bug", fixed),
            ]
        });
        let samples: Vec<_> = samples.collect();
        NamesOnly::fit(&Samples::held(samples, Protocol::Strict, &JavaScript)).unwrap()
    }

    fn best(model: &NamesOnly, site: Site) -> Arrangement {
        model.rank(&Sample::correct("id", "bug", site)).remove(0).0
    }

    #[test]
    fn learns_an_order_from_the_parts_of_names_it_has_not_seen() {
        let call = |arguments: [String; 2]| {
            let arguments = arguments.map(Operand::identifier).to_vec();
            Site::call(None, Operand::identifier("resize"), arguments)
        };
        let sides = |what: &str| [format!("{what}Width"), format!("{what}Height")];
        let model = fit(["box", "page", "row"].into_iter().map(|what| {
            let [width, height] = sides(what);
            (call([height, width]), call(sides(what)))
        }));
        let [width, height] = ["ICON_WIDTH", "ICON_HEIGHT"].map(String::from);
        assert_eq!(best(&model, call([height, width])).order, [1, 0]);
        assert_eq!(best(&model, call(sides("icon"))).order, [0, 1]);
    }

    #[test]
    fn tries_only_the_operators_that_repaired_the_one_written() {
        let site = |symbol| {
            let left = Operand::identifier("index");
            let right = Operand::literal("10", ValueType::Number);
            Site::binary(left, Operator::from_symbol(symbol).unwrap(), right)
        };
        let model = fit((0..20).map(|_| (site("<="), site("<"))));
        assert_eq!(best(&model, site("<=")).operator, Some(Operator::Less));
        let unseen = Sample::correct("id", "bug", site("+"));
        assert_eq!(model.rank(&unseen).len(), 1);
    }
}

//! Synthesized types: a type for every argument, though JavaScript declares none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use repairkit_core::{Call, Operand, Protocol, Site, ValueType};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Arrangement, Input};

/// A fitted table of types.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Types {
    /// `paper`: by callee, the first known type seen at each position.
    ByPosition(BTreeMap<String, Vec<Option<ValueType>>>),
    /// `strict`: by name, the type that literals most often have where that name is passed.
    ByName(BTreeMap<String, ValueType>),
}

/// What the correct calls of the training split show, by callee and position.
pub struct TypeCounts {
    protocol: Protocol,
    callees: FxHashMap<String, Vec<Position>>,
}

#[derive(Default)]
struct Position {
    first: Option<ValueType>,
    types: Votes,
    /// The arguments of unknown type, counted under `strict` alone.
    names: FxHashMap<String, u64>,
}

#[derive(Default)]
struct Votes(BTreeMap<ValueType, u64>);

impl Types {
    /// A type for each operand of `site`. Those of a binary expression keep their own.
    pub fn of(&self, site: &Site, input: Input<'_>) -> Vec<ValueType> {
        let operands = site.operands().iter();
        match (self, site.as_call()) {
            (_, None) => operands.map(|operand| operand.value_type).collect(),
            (Self::ByName(table), _) => operands.map(|operand| by_name(table, operand)).collect(),
            (Self::ByPosition(table), Some(call)) => {
                let correct = input.leaked_fix().unwrap_or(input.site());
                let moved =
                    Arrangement::between(correct, site).unwrap_or_else(|| Arrangement::of(site));
                let known = table.get(&call.callee.name).map_or(&[][..], Vec::as_slice);
                let at = |position: usize| match known.get(position) {
                    Some(&Some(value_type)) => value_type,
                    _ => arbitrary(call, position),
                };
                moved.order.into_iter().map(at).collect()
            }
        }
    }
}

impl TypeCounts {
    pub fn new(protocol: Protocol) -> Self {
        Self {
            protocol,
            callees: FxHashMap::default(),
        }
    }

    pub fn observe(&mut self, correct: &Site) {
        let Some(call) = correct.as_call() else {
            return;
        };
        let positions = self.callees.entry(call.callee.name.clone()).or_default();
        positions.resize_with(positions.len().max(call.arguments.len()), Position::default);
        for (position, argument) in positions.iter_mut().zip(&call.arguments) {
            if argument.value_type != ValueType::Unknown {
                position.first.get_or_insert(argument.value_type);
                position.types.add(argument.value_type, 1);
            } else if self.protocol == Protocol::Strict && argument.is_named {
                *position.names.entry(argument.name.clone()).or_default() += 1;
            }
        }
    }

    pub fn finish(self) -> Types {
        if self.protocol == Protocol::Paper {
            let firsts = self.callees.into_iter().filter_map(|(callee, positions)| {
                let types = Vec::from_iter(positions.iter().map(|position| position.first));
                types.iter().any(Option::is_some).then_some((callee, types))
            });
            return Types::ByPosition(firsts.collect());
        }
        let mut names: BTreeMap<String, Votes> = BTreeMap::new();
        for position in self.callees.into_values().flatten() {
            if let Some(value_type) = position.types.winner() {
                for (name, count) in position.names {
                    names.entry(name).or_default().add(value_type, count);
                }
            }
        }
        let winner = |(name, votes): (String, Votes)| Some((name, votes.winner()?));
        Types::ByName(names.into_iter().filter_map(winner).collect())
    }
}

impl Votes {
    fn add(&mut self, value_type: ValueType, count: u64) {
        *self.0.entry(value_type).or_default() += count;
    }

    fn winner(&self) -> Option<ValueType> {
        Some(*self.0.iter().min_by_key(|&(_, count)| Reverse(count))?.0)
    }
}

fn by_name(table: &BTreeMap<String, ValueType>, operand: &Operand) -> ValueType {
    match operand.value_type {
        ValueType::Unknown => *table.get(&operand.name).unwrap_or(&ValueType::Object),
        own => own,
    }
}

/// The paper's random type. A hash gives each callee and position the same one every time, even
/// where training never saw them.
fn arbitrary(call: &Call, position: usize) -> ValueType {
    let hash = xxh3_64_with_seed(call.callee.name.as_bytes(), position as u64);
    ValueType::KNOWN[(hash % ValueType::KNOWN.len() as u64) as usize]
}

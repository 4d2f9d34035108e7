//! TF1, the abstraction of Tufano et al.: `Var_1 . Method_1 ( Var_2 , Number_1 )`.

use std::collections::BTreeSet;
use std::sync::Arc;

use repairkit_core::{Operand, Protocol, Sample, Site, ValueType};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use super::infix::{self, Place};
use super::types::{TypeCounts, Types};
use crate::{Codec, Error, Fitter, Info, Input, Representation, State, Writer};

/// How many of the training split's most frequent names are kept.
const IDIOMS: usize = 300;

/// ECMAScript's reserved words, with those of strict mode.
const KEYWORDS: &str = "await break case catch class const continue debugger default delete do else \
    enum export extends false finally for function if implements import in instanceof interface let \
    new null package private protected public return static super switch this throw true try typeof \
    var void while with yield";

pub struct Tufano(pub Info);

struct NameCounts {
    names: FxHashMap<String, u64>,
    types: Option<TypeCounts>,
}

#[derive(Serialize, Deserialize)]
struct Abstraction {
    /// The keywords and the frequent names.
    #[serde(serialize_with = "sorted")]
    kept: FxHashSet<String>,
    /// Present under `paper`, where an argument's category follows its synthesized type.
    types: Option<Types>,
}

/// Its name starts a placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Category {
    Var,
    Method,
    String,
    Number,
}

/// Numbers names within each category, in order of appearance.
#[derive(Default)]
struct Numbering<'a> {
    numbers: FxHashMap<(Category, &'a str), u32>,
    used: [u32; 4],
}

impl Representation for Tufano {
    fn info(&self) -> Info {
        self.0.clone()
    }

    fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter> {
        let types = (protocol == Protocol::Paper).then(|| TypeCounts::new(protocol));
        Box::new(NameCounts {
            names: FxHashMap::default(),
            types,
        })
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Arc::new(Abstraction::deserialize(state)?))
    }
}

impl Fitter for NameCounts {
    fn observe(&mut self, sample: &Sample) {
        for (_, operand) in infix::parts(&sample.fixed).filter(|(_, operand)| operand.is_named) {
            *self.names.entry(operand.name.clone()).or_default() += 1;
        }
        if let Some(types) = &mut self.types {
            types.observe(&sample.fixed);
        }
    }

    fn finish(self: Box<Self>) -> Arc<dyn Codec> {
        let mut ranked = Vec::from_iter(self.names);
        ranked.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let idioms = ranked.into_iter().take(IDIOMS).map(|(name, _)| name);
        let keywords = KEYWORDS.split(' ').map(String::from);
        Arc::new(Abstraction {
            kept: idioms.chain(keywords).collect(),
            types: self.types.map(TypeCounts::finish),
        })
    }
}

impl Codec for Abstraction {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        let mut numbering = Numbering::default();
        let numbered_from = input.leaked_fix().unwrap_or(input.site());
        if !std::ptr::eq(numbered_from, site) {
            for (category, name) in self.abstracted(numbered_from, input).flatten() {
                numbering.number(category, name);
            }
        }
        let mut abstracted = self.abstracted(site, input);
        infix::write(site, out, |out, _, operand| {
            match abstracted.next().flatten() {
                Some((category, name)) => {
                    out.marker(format!("{category:?}_{}", numbering.number(category, name)))
                }
                None => out.name(operand),
            }
        });
        Ok(())
    }

    fn state(&self) -> State {
        json!(self)
    }

    fn uses_fix(&self) -> bool {
        self.types.is_some()
    }
}

impl Abstraction {
    /// For each name of the site in the order of writing, its category unless it is kept.
    fn abstracted<'a>(
        &'a self,
        site: &'a Site,
        input: Input<'_>,
    ) -> impl Iterator<Item = Option<(Category, &'a str)>> + use<'a> {
        let synthesized = self.types.as_ref().map(|types| types.of(site, input));
        infix::parts(site).map(move |(place, operand)| {
            let category = match (place, &synthesized) {
                _ if self.keeps(operand) => return None,
                (Place::Callee, _) => Category::Method,
                (Place::Operand(index), Some(types)) => Category::of(types[index]),
                _ => Category::of(operand.value_type),
            };
            Some((category, operand.name.as_str()))
        })
    }

    fn keeps(&self, operand: &Operand) -> bool {
        !operand.is_named || self.kept.contains(&operand.name)
    }
}

impl Category {
    fn of(value_type: ValueType) -> Self {
        match value_type {
            ValueType::Function => Self::Method,
            ValueType::String => Self::String,
            ValueType::Number => Self::Number,
            _ => Self::Var,
        }
    }
}

impl<'a> Numbering<'a> {
    fn number(&mut self, category: Category, name: &'a str) -> u32 {
        *self.numbers.entry((category, name)).or_insert_with(|| {
            self.used[category as usize] += 1;
            self.used[category as usize]
        })
    }
}

fn sorted<S: Serializer>(names: &FxHashSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    names.iter().collect::<BTreeSet<_>>().serialize(serializer)
}

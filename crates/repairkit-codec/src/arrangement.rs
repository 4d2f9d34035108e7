//! A change to a call or binary expression, apart from any text.

use std::borrow::Cow;
use std::hash::Hash;

use repairkit_core::{Operator, Shape, Site, SpliceError};
use rustc_hash::FxHashMap;

use crate::decoded::names;
use crate::{Decoded, Error, Patch};

/// An order for a site's operands, and an operator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Arrangement {
    /// For each place, the index of the operand that goes there.
    pub order: Vec<usize>,
    /// The operator, if the site is a binary expression.
    pub operator: Option<Operator>,
}

impl Arrangement {
    /// The site as it is.
    pub fn of(site: &Site) -> Self {
        Self {
            order: (0..site.operands().len()).collect(),
            operator: site.operator(),
        }
    }

    /// What turns `from` into `to`, if they have the same operands. Operands are compared by their
    /// text where both sites have source, and otherwise by name. Callees are not compared.
    pub fn between(from: &Site, to: &Site) -> Option<Self> {
        if from.kind() != to.kind() {
            return None;
        }
        let order = match texts(from).zip(texts(to)) {
            Some((from, to)) => assign(&from, &to),
            None => assign(&names(from), &names(to)),
        };
        Some(Self {
            order: order?,
            operator: to.operator(),
        })
    }

    /// Makes the change: a patch if the site has source, and otherwise the changed names.
    pub fn apply(&self, site: &Site) -> Result<Decoded, Error> {
        if site.file().is_some() {
            let splice = site.rearrange(&self.order, self.operator)?;
            let mut patch = Patch::new(splice.edit);
            patch.needs_check = splice.needs_check;
            return Ok(Decoded::Patch(patch));
        }
        let operands = site.operands();
        let places: Vec<usize> = (0..operands.len()).collect();
        assign(&places, &self.order).ok_or(SpliceError::NotAPermutation)?;
        let moved = |place: usize| operands[self.order[place]].clone();
        let mut shape = site.shape().clone();
        match (&mut shape, self.operator) {
            (Shape::Binary(binary), operator) => {
                binary.operands = [0, 1].map(moved);
                binary.operator = operator.unwrap_or(binary.operator);
            }
            (_, Some(_)) => return Err(SpliceError::NoOperator.into()),
            (Shape::Call(call), None) => call.arguments = places.into_iter().map(moved).collect(),
            (_, None) => return Err(Error::NeedsSource),
        }
        Ok(Decoded::Names(Site::from_shape(shape)))
    }
}

/// For each item of `wanted`, the index of an equal item of `given`, using each once and moving
/// none that is already in its place.
pub(crate) fn assign<T: Eq + Hash>(given: &[T], wanted: &[T]) -> Option<Vec<usize>> {
    if given.len() != wanted.len() {
        return None;
    }
    let is_moved = |&place: &usize| given[place] != wanted[place];
    let mut free: FxHashMap<&T, Vec<usize>> = FxHashMap::default();
    for place in (0..given.len()).rev().filter(is_moved) {
        free.entry(&given[place]).or_default().push(place);
    }
    let source = |place| match is_moved(&place) {
        true => free.get_mut(&wanted[place])?.pop(),
        false => Some(place),
    };
    (0..given.len()).map(source).collect()
}

/// Parentheses are left out, because a rearrangement may have added them.
fn texts(site: &Site) -> Option<Vec<Cow<'_, str>>> {
    let text = |operand| Some(site.node_of(operand)?.without_parentheses().text());
    site.operands().iter().map(text).collect()
}

#[cfg(test)]
mod tests {
    use repairkit_core::Operand;

    use super::*;

    fn call(arguments: &str) -> Site {
        let arguments = arguments.split(' ').map(Operand::identifier).collect();
        Site::call(None, Operand::identifier("f"), arguments)
    }

    #[test]
    fn what_lies_between_two_sites_turns_one_into_the_other() {
        let (from, to) = (call("a b a c"), call("c b a a"));
        let arrangement = Arrangement::between(&from, &to).unwrap();
        assert_eq!(arrangement.order, [3, 1, 2, 0]);
        assert!(arrangement.apply(&from).unwrap().turns(&from, &to));
        assert!(!arrangement.apply(&from).unwrap().keeps(&from));
    }

    #[test]
    fn other_operands_are_no_arrangement() {
        assert_eq!(Arrangement::between(&call("a b"), &call("a c")), None);
        assert_eq!(Arrangement::between(&call("a b"), &call("a b b")), None);
    }

    #[test]
    fn an_order_that_is_no_permutation_is_an_error() {
        for order in [vec![0, 0], vec![0, 7], vec![1]] {
            let operator = None;
            assert!(Arrangement { order, operator }.apply(&call("a b")).is_err());
        }
    }
}

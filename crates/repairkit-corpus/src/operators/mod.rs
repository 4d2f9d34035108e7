//! The built-in mutation operators, and the registry that a consumer's own join.

mod swapped_arguments;
mod swapped_operands;
mod wrong_operator;

use std::sync::Arc;

use repairkit_core::{
    ByName, LeftOut, Mutation, MutationOperator, Protocol, Site, Splice, UnknownName,
};

pub use swapped_arguments::SwappedArguments;
pub use swapped_operands::SwappedOperands;
pub use wrong_operator::WrongOperator;
pub(crate) use wrong_operator::are_nearly_equal;

use crate::Error;

/// The name that selects every operator.
const ALL: &str = "all";

/// Mutation operators by name. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct Operators(ByName<Arc<dyn MutationOperator>>);

impl Operators {
    /// `swapped-arguments`, `wrong-operator` and `swapped-operands`.
    pub fn builtin() -> Self {
        let mut all = Self::default();
        (all.register(SwappedArguments))
            .and(all.register(WrongOperator))
            .and(all.register(SwappedOperands))
            .expect("the built-in names are distinct");
        all
    }

    /// Adds an operator, unless its name is taken. Any that a later release builds in will have a
    /// name that starts with `rk-`, so it cannot take yours.
    pub fn register(&mut self, operator: impl MutationOperator + 'static) -> Result<(), Error> {
        let name = operator.name().to_owned();
        if name.eq_ignore_ascii_case(ALL) {
            return Err(Error::NameTaken(name));
        }
        (self.0.insert(name, Arc::new(operator))).map_err(Error::NameTaken)
    }

    /// The operator of this name, in any letter case, or every one for `all`.
    pub fn select(&self, name: &str) -> Result<Operators, UnknownName> {
        if name.eq_ignore_ascii_case(ALL) {
            return Ok(self.clone());
        }
        let operator = self.0.get("bug", name).map_err(|mut unknown| {
            unknown.valid.push(ALL.into());
            unknown
        })?;
        let mut only = Self::default();
        _ = only.0.insert(operator.name(), operator.clone());
        Ok(only)
    }

    /// The operators, in the order they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn MutationOperator> {
        self.0.iter().map(|(_, operator)| &**operator)
    }
}

/// Under `strict`, a mutant must not give itself away by what was added to make it parse. Nor may
/// it have more or fewer redundant parentheses than its original. Removing them instead would need
/// an edit outside the site, and a decoder could not tell which to put back.
fn unmarked(splice: Splice, protocol: Protocol) -> Result<Mutation, LeftOut> {
    match protocol {
        Protocol::Strict if splice.adds_parentheses => Err(LeftOut("needs new parentheses")),
        Protocol::Strict if splice.adds_spaces => Err(LeftOut("needs new spaces")),
        Protocol::Strict if splice.makes_parentheses_redundant => {
            Err(LeftOut("makes parentheses redundant"))
        }
        Protocol::Strict if splice.makes_parentheses_necessary => {
            Err(LeftOut("makes parentheses necessary"))
        }
        _ => Ok(splice.into()),
    }
}

/// Swaps operand `first` with the next, unless the protocol is `strict` and they are the same code.
fn swap_with_next(site: &Site, first: usize, protocol: Protocol) -> Result<Mutation, LeftOut> {
    let tokens = |operand| {
        let node = site.node_of(operand).map(|node| node.without_parentheses());
        node.into_iter().flat_map(|node| node.tokens().texts())
    };
    if let Some([a, b]) = site.operands().get(first..first + 2)
        && protocol == Protocol::Strict
        && a.name == b.name
        && tokens(a).eq(tokens(b))
    {
        return Err(LeftOut("equal operands"));
    }
    unmarked(site.swap(first, first + 1)?, protocol)
}

//! Where an expression needs parentheses.

use crate::Operator;

/// How tightly an operand's text holds together, which decides where it needs parentheses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binding {
    /// It can stand beside any operator.
    #[default]
    Tight,
    /// It starts with a unary operator, so it cannot stand to the left of `**`.
    Prefix,
    /// It is a binary expression without parentheses.
    Operator(Operator),
    /// It can stand only where it is, like `#x` in `#x in y`.
    Fixed,
}

/// Where an expression stands in the binary expression directly around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// In none, or in parentheses.
    #[default]
    Free,
    /// To the left of this operator.
    LeftOf(Operator),
    /// To the right of this operator.
    RightOf(Operator),
}

/// What the code around a site demands of it. The front end fills this in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surroundings {
    /// Its place in a larger binary expression.
    pub slot: Slot,
    /// Whether a bare `in` would end it, as in the head of a `for`.
    pub forbids_in: bool,
    /// Words and punctuation that would be read as something else at its start.
    pub cannot_begin_with: &'static [&'static str],
    /// Whether the grammar has ambiguities beyond these, like TypeScript's `a < b > (c)`.
    pub is_ambiguous: bool,
}

impl Slot {
    /// To the left or to the right of an operator.
    pub fn beside(operator: Operator, is_left: bool) -> Self {
        match is_left {
            true => Self::LeftOf(operator),
            false => Self::RightOf(operator),
        }
    }

    pub(crate) fn needs_parentheses(self, inner: Binding) -> bool {
        let (outer, is_left) = match self {
            Slot::Free => return false,
            Slot::LeftOf(outer) => (outer, true),
            Slot::RightOf(outer) => (outer, false),
        };
        let Binding::Operator(inner) = inner else {
            return inner == Binding::Prefix && is_left && outer == Operator::Power;
        };
        let mixes_coalesce = inner.is_logical()
            && outer.is_logical()
            && (inner == Operator::Coalesce) != (outer == Operator::Coalesce);
        let groups_this_way = is_left != (outer == Operator::Power);
        mixes_coalesce
            || inner.precedence() < outer.precedence()
            || (inner.precedence() == outer.precedence() && !groups_this_way)
    }
}

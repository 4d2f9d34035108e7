//! The error for a name that is not in a fixed list.

use std::fmt::Display;

/// A name that is none of the valid ones.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} `{name}`; the valid ones are {}", .valid.join(", "))]
#[non_exhaustive]
pub struct UnknownName {
    /// What was being named.
    pub what: &'static str,
    /// The name given.
    pub name: String,
    /// The names that would do.
    pub valid: Vec<String>,
}

impl UnknownName {
    /// Says that `name` is not a `what`.
    pub fn new(what: &'static str, name: &str, valid: impl IntoIterator<Item: ToString>) -> Self {
        let valid = valid.into_iter().map(|name| name.to_string()).collect();
        Self {
            what,
            name: name.to_owned(),
            valid,
        }
    }

    /// The one of `all` that is displayed as `name`, in any letter case.
    pub fn find<T: Display + Clone>(what: &'static str, name: &str, all: &[T]) -> Result<T, Self> {
        let is_named = |value: &&T| value.to_string().eq_ignore_ascii_case(name);
        let found = all.iter().find(is_named).cloned();
        found.ok_or_else(|| Self::new(what, name, all))
    }
}

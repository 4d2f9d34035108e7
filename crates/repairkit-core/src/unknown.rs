//! The error for a name that is not in a fixed list.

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
}

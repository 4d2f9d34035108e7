//! A change that is not a patch.

use std::fmt;

/// A lossy representation's output, for a person to read. It displays as not being a patch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The tokens, joined.
    pub text: String,
}

impl Hint {
    /// From its text.
    pub fn new(text: String) -> Self {
        Self { text }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hint, not a patch: {}", self.text)
    }
}

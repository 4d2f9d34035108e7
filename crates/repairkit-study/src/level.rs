//! What a factor is set to.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The value of a factor or a setting. It is made from a string, a number or a boolean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Level(toml::Value);

impl<T: Into<toml::Value>> From<T> for Level {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}

/// As on the command line, so a string has no quotes.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_str() {
            Some(text) => f.write_str(text),
            None => self.0.fmt(f),
        }
    }
}

use std::fmt;

use serde::{Deserialize, Serialize};

/// The settings behind a score, as one line: `bleu|order:4|smooth:none|tokens:given`.
///
/// Two scores are comparable when their signatures are equal. Callers add what the metric cannot
/// know, such as the protocol or what was compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signature(String);

impl Signature {
    /// The signature of a metric without settings.
    pub fn new(metric: &str) -> Self {
        Self(metric.to_owned())
    }

    /// Appends a setting.
    #[must_use]
    pub fn with(self, setting: &str, value: impl fmt::Display) -> Self {
        Self(format!("{self}|{setting}:{value}"))
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_settings_in_the_order_given() {
        let signature = Signature::new("auc").with("split", "test").with("seed", 3);
        assert_eq!(signature.to_string(), "auc|split:test|seed:3");
    }
}

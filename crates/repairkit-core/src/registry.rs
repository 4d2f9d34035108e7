//! Components by name.

use std::fmt;

use crate::UnknownName;

/// What every registry is made of: values in the order they were added, each under a name that is
/// matched in any letter case.
#[derive(Clone)]
pub struct ByName<T>(Vec<(String, T)>);

impl<T> ByName<T> {
    /// Adds a value. If its name is taken, that name is the error.
    pub fn insert(&mut self, name: impl Into<String>, value: T) -> Result<(), String> {
        let name = name.into();
        if self.get("name", &name).is_ok() {
            return Err(name);
        }
        self.0.push((name, value));
        Ok(())
    }

    /// The value of that name. The error calls it a `what`, and lists the names.
    pub fn get(&self, what: &'static str, name: &str) -> Result<&T, UnknownName> {
        let wanted = name.to_lowercase();
        let found = self.iter().find(|(key, _)| key.to_lowercase() == wanted);
        let unknown = || UnknownName::new(what, name, self.iter().map(|(key, _)| key));
        found.map(|(_, value)| value).ok_or_else(unknown)
    }

    /// The names with their values.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> fmt::Debug for ByName<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.iter().map(|(name, _)| name);
        f.debug_list().entries(names).finish()
    }
}

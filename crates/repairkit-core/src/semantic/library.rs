//! What a language's standard library offers to a patch.

/// Types, members and idioms that no file of a project declares.
///
/// A *family* is a set of types that patches treat alike. `number`, `boolean` and `char` cannot be
/// null, `object` stands for all others, and the empty name for any at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Library {
    /// Each family, with the names of its types between spaces.
    pub families: &'static [(&'static str, &'static str)],
    /// A family, with groups of its members that can stand for each other. Commas part the groups.
    pub siblings: &'static [(&'static str, &'static str)],
    /// The family of `$` and of `#`, the family of the result, and expressions between semicolons.
    pub idioms: &'static [(&'static str, &'static str, &'static str)],
}

impl Library {
    /// The family of a written type. One that is in none is its own.
    pub fn family<'a>(&self, type_name: &'a str) -> &'a str {
        let has = |names: &str| names.split(' ').any(|name| name == type_name);
        match self.families.iter().find(|(_, names)| has(names)) {
            Some((family, _)) => family,
            None if type_name.ends_with("[]") => "array",
            None => type_name,
        }
    }
}

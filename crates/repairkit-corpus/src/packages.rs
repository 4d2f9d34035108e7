//! A list of pinned npm packages, each in a split.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::{Error, Split};

/// The name of the list that [`fetch`](crate::fetch()) leaves in its folder.
pub(crate) const LIST_FILE: &str = "repairkit-corpus.toml";

/// The packages of a corpus. In TOML, each of the tables `train`, `validation` and `test` maps
/// `"name@version"` to the folders and files to keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackageList {
    packages: Vec<Package>,
    text: String,
}

/// One package of a [`PackageList`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    /// `name@version`.
    pub spec: String,
    /// The folders and files to keep, with `.` for everything.
    pub paths: Vec<String>,
    /// Its split under the `strict` protocol.
    pub split: Split,
}

impl PackageList {
    /// The default corpus: 23 packages of JavaScript.
    pub fn builtin() -> Self {
        Self::parse(include_str!("packages.toml").into()).expect("a test parses the built-in list")
    }

    /// Reads a list from a TOML file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = fs::read_to_string(path).map_err(Error::io(path))?;
        Self::parse(text).map_err(|cause| Error::invalid(path, cause))
    }

    /// The packages, by split and then by name.
    pub fn packages(&self) -> &[Package] {
        &self.packages
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    fn parse(text: String) -> Result<Self, String> {
        let tables: BTreeMap<Split, BTreeMap<String, Vec<String>>> =
            toml::from_str(&text).map_err(|error| error.to_string())?;
        let mut packages = Vec::new();
        let mut seen = BTreeSet::new();
        for (split, table) in tables {
            for (spec, paths) in table {
                if !is_pinned(&spec) {
                    let form = "name@version, as in lodash@4.17.21";
                    return Err(format!("`{spec}` is not of the form {form}"));
                }
                if !seen.insert(spec.clone()) {
                    return Err(format!("`{spec}` is in two splits"));
                }
                packages.push(Package { spec, paths, split });
            }
        }
        if packages.is_empty() {
            return Err("lists no package under [train], [validation] or [test]".into());
        }
        Ok(Self { packages, text })
    }
}

impl Package {
    /// The name of its folder in the corpus.
    pub fn folder(&self) -> String {
        self.spec.replace('/', "+")
    }
}

/// npm would also take a path, an address or an option here, and run scripts for some of them.
fn is_pinned(spec: &str) -> bool {
    let is_plain = |part| is_plain_name(part, "._-+");
    let Some((name, version)) = spec.rsplit_once('@') else {
        return false;
    };
    let is_name = match name.strip_prefix('@').and_then(|rest| rest.split_once('/')) {
        Some((scope, name)) => is_plain(scope) && is_plain(name),
        None => is_plain(name),
    };
    is_name && is_plain(version) && version.starts_with(|c: char| c.is_ascii_digit())
}

/// Whether it is ASCII letters, digits and `marks`, and starts with no mark.
pub(crate) fn is_plain_name(name: &str, marks: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
}

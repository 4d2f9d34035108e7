//! A list of pinned repositories, each in a split.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use repairkit_core::UnknownName;
use serde::Deserialize;

use super::git;
use crate::packages::is_plain_name;
use crate::{Error, Split};

/// The repositories to mine. In TOML, each table such as `java.train` maps `"owner/name"` to its
/// `commit`, and may give its `license` and a `url` other than GitHub's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepositoryList {
    pub(super) repositories: Vec<Repository>,
    pub(super) excluded_paths: Vec<String>,
    pub(super) text: String,
}

/// One repository of a [`RepositoryList`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repository {
    /// `owner/name`, which is its samples' project.
    pub name: String,
    /// Where git clones it from.
    pub url: String,
    /// The full hash of the last commit that is mined.
    pub commit: String,
    /// Its licence at that commit, as SPDX names it.
    pub license: Option<String>,
    /// The language that is mined, as its front end names it.
    pub language: String,
    /// The split of all its samples.
    pub split: Split,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    commit: String,
    license: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(flatten)]
    languages: BTreeMap<String, BTreeMap<Split, BTreeMap<String, Entry>>>,
}

impl RepositoryList {
    /// Public repositories of JavaScript, TypeScript and Java with permissive licences.
    pub fn builtin() -> Self {
        Self::parse(include_str!("repositories.toml")).expect("a test parses the built-in list")
    }

    /// Reads a list from a TOML file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = fs::read_to_string(path).map_err(Error::io(path))?;
        Self::parse(&text).map_err(|cause| Error::invalid(path, cause))
    }

    /// The repositories, by language, split and name.
    pub fn repositories(&self) -> &[Repository] {
        &self.repositories
    }

    /// Those of one language, of which there must be some.
    pub(crate) fn of_language(&self, language: &str) -> Result<Vec<&Repository>, UnknownName> {
        let all = self.repositories.iter();
        let listed: BTreeSet<_> = all.clone().map(|it| &it.language).collect();
        let wanted: Vec<_> = all
            .filter(|listed| listed.language.eq_ignore_ascii_case(language))
            .collect();
        match wanted.is_empty() {
            true => Err(UnknownName::new("language of the list", language, listed)),
            false => Ok(wanted),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let file: File = toml::from_str(text).map_err(|error| error.to_string())?;
        let (mut repositories, mut seen) = (Vec::new(), BTreeSet::new());
        for (language, splits) in file.languages {
            for (split, table) in splits {
                for (name, entry) in table {
                    let repository = Repository::new(name, entry, &language, split)?;
                    if !seen.insert((language.clone(), repository.name.to_lowercase())) {
                        return Err(format!("`{}` is listed twice", repository.name));
                    }
                    repositories.push(repository);
                }
            }
        }
        if repositories.is_empty() {
            return Err("lists no repository under a table such as [java.train]".into());
        }
        Ok(Self {
            repositories,
            excluded_paths: file.exclude,
            text: text.into(),
        })
    }
}

impl Repository {
    /// `owner+name`, which is its folder in a [checked-out](crate::check_out) corpus.
    pub fn folder(&self) -> String {
        self.name.replace('/', "+")
    }

    /// Has `read` read it from under `clones` if it is there, and else from a clone at `scratch`,
    /// which is then deleted.
    pub(super) fn with_clone<T>(
        &self,
        clones: Option<&Path>,
        scratch: &Path,
        read: impl FnOnce(&Path) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let local = clones.map(|clones| clones.join(&self.name));
        if let Some(local) = local.filter(|local| local.exists()) {
            return read(&local);
        }
        // A run that was killed has left its own.
        _ = fs::remove_dir_all(scratch);
        git::clone(&self.url, scratch).map_err(|cause| Error::Fetch {
            package: self.name.clone(),
            cause,
        })?;
        let result = read(scratch);
        fs::remove_dir_all(scratch).map_err(Error::io(scratch))?;
        result
    }

    /// The name becomes a path, and the commit an argument of git.
    fn new(name: String, entry: Entry, language: &str, split: Split) -> Result<Self, String> {
        let (owner, rest) = name.split_once('/').unwrap_or_default();
        if !is_plain_name(owner, "._-") || !is_plain_name(rest, "._-") {
            return Err(format!("`{name}` is not of the form owner/name"));
        }
        if entry.commit.len() < 40 || !entry.commit.chars().all(|c| c.is_ascii_hexdigit()) {
            return Err(format!("the commit of `{name}` is not a full hash"));
        }
        Ok(Self {
            url: entry.url.unwrap_or(format!("https://github.com/{name}")),
            name,
            commit: entry.commit,
            license: entry.license,
            language: language.into(),
            split,
        })
    }
}

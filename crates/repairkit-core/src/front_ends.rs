//! Parsers by language and by path.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::with_encoding::WithEncoding;
use crate::{Encoding, FrontEnd, UnknownName};

/// No front end accepts a file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: its extension is of none of the known languages: {}", path.display(), known.join(", "))]
pub struct UnknownLanguage {
    path: PathBuf,
    known: Vec<&'static str>,
}

/// The front ends that a program offers.
#[derive(Clone, Default)]
pub struct FrontEnds(Vec<Arc<dyn FrontEnd>>);

impl FrontEnds {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a language is one whose front end comes with repairkit.
    pub fn is_builtin(language: &str) -> bool {
        matches!(language, "javascript" | "java")
    }

    /// Adds one. It takes precedence over those added before it.
    #[must_use]
    pub fn with(mut self, front_end: impl FrontEnd + 'static) -> Self {
        self.0.insert(0, Arc::new(front_end));
        self
    }

    /// Has them all read their files in this encoding.
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        let wrap = |front_end| Arc::new(WithEncoding(front_end, encoding)) as _;
        Self(self.0.into_iter().map(wrap).collect())
    }

    /// The front end of a language, named in any letter case.
    pub fn named(&self, language: &str) -> Result<&dyn FrontEnd, UnknownName> {
        self.iter()
            .find(|front_end| front_end.language().eq_ignore_ascii_case(language))
            .ok_or_else(|| UnknownName::new("language", language, self.languages()))
    }

    /// The front end that accepts a file with this path.
    pub fn for_path(&self, path: &Path) -> Result<&dyn FrontEnd, UnknownLanguage> {
        self.iter()
            .find(|front_end| front_end.accepts(path))
            .ok_or_else(|| UnknownLanguage {
                path: path.into(),
                known: self.languages(),
            })
    }

    /// Each front end, the latest first.
    pub fn iter(&self) -> impl Iterator<Item = &dyn FrontEnd> {
        self.0.iter().map(|front_end| front_end.as_ref() as _)
    }

    fn languages(&self) -> Vec<&'static str> {
        self.0.iter().rev().map(|each| each.language()).collect()
    }
}

impl fmt::Debug for FrontEnds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.languages()).finish()
    }
}

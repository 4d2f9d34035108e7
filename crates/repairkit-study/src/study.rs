//! What a study is: plain data, which a TOML file spells.

use std::collections::BTreeMap;
use std::fs;
use std::iter::{repeat, zip};
use std::path::{Path, PathBuf};

use repairkit_atomic::NewerFormat;
use repairkit_core::UnknownName;
use repairkit_corpus::{ReadOptions, Split};
use serde::{Deserialize, Serialize};

use crate::{Error, Level};

const FORMAT_VERSION: u32 = 1;

const BUILTIN: [(&str, &str); 8] = [
    ("quickstart", include_str!("../studies/quickstart.toml")),
    ("paper", include_str!("../studies/paper.toml")),
    ("strict", include_str!("../studies/strict.toml")),
    ("real-fixes", include_str!("../studies/real-fixes.toml")),
    ("methods", include_str!("../studies/methods.toml")),
    ("copy", include_str!("../studies/copy.toml")),
    (
        "sequencer-ablation",
        include_str!("../studies/sequencer-ablation.toml"),
    ),
    (
        "hyperparameters",
        include_str!("../studies/hyperparameters.toml"),
    ),
];

/// A controlled experiment. Start from [`Study::new`], [`Study::builtin`] or [`Study::read`], and
/// change fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Study {
    /// The version of this format.
    version: u32,
    /// Its name. A run folder takes one study only.
    pub name: String,
    /// What it asks, in a sentence.
    pub description: String,
    /// A folder of source code to plant bugs in.
    pub corpus: Option<PathBuf>,
    /// A finished data set, instead of a corpus.
    pub data: Option<PathBuf>,
    /// A package list as `corpus fetch` reads it, to be fetched if there is neither of those.
    pub(crate) packages: Option<toml::Table>,
    /// Real bugs as JSON Lines, on which every row is scored too.
    pub real_bugs: Option<PathBuf>,
    /// The language of the corpus. The default is `javascript`.
    pub language: String,
    /// The bugs, each of which gets its own models. The default is all that there are.
    pub bugs: Vec<String>,
    /// The preset that every row's settings start from. The default is `small`.
    pub preset: String,
    /// Each row is trained once with each of these. The default is 0 alone.
    pub seeds: Vec<u64>,
    /// Rows that get two more seeds, as `NAME` or `BUG/NAME`.
    pub repeat: Vec<String>,
    /// How much of each split is used.
    pub samples: SampleSizes,
    /// The factors of every row that does not give its own: `protocol`, `representation` or
    /// `source` and `target`, `embedding`, `preset`, `model`, `model_name`, `from`, and any setting.
    pub base: BTreeMap<String, Level>,
    /// The rows.
    pub rows: Vec<RowSpec>,
}

/// The most samples of each split, for each bug. Every row gets the same draw. 0 takes them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SampleSizes {
    /// To train on.
    pub training: usize,
    /// To choose weights and rows on.
    pub validation: usize,
    /// To report on.
    pub test: usize,
    /// Fixes the split, the mutants and the draw.
    pub seed: u64,
}

/// One row for each bug, or with [`vary`](Self::vary) several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RowSpec {
    /// Its name. Without one, its factors name it.
    pub name: String,
    /// Its bugs. The default is those of the study that its representations apply to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<String>,
    /// Earlier rows to rank by their validation results. The representation `#1` then stands for
    /// that of the best of them, and `#2` for that of the second.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub among: Vec<String>,
    /// Factors with several levels. There is a row for each combination.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub vary: BTreeMap<String, Vec<Level>>,
    /// How it differs from the [base](Study::base).
    #[serde(flatten)]
    pub factors: BTreeMap<String, Level>,
}

impl Study {
    /// A study without rows.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            version: FORMAT_VERSION,
            name: name.into(),
            description: String::new(),
            corpus: None,
            data: None,
            packages: None,
            real_bugs: None,
            language: "javascript".into(),
            bugs: Vec::new(),
            preset: "small".into(),
            seeds: vec![0],
            repeat: Vec::new(),
            samples: SampleSizes::default(),
            base: BTreeMap::new(),
            rows: Vec::new(),
        }
    }

    /// The names that [`builtin`](Self::builtin) takes.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTIN.iter().map(|(name, _)| *name)
    }

    /// A built-in study by its name, in any letter case.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        let found = BUILTIN
            .iter()
            .find(|known| known.0.eq_ignore_ascii_case(name));
        let unknown = || UnknownName::new("study", name, Self::builtin_names());
        let (name, text) = found.ok_or_else(unknown)?;
        Self::parse(text, Path::new(name))
    }

    /// Reads a TOML file. Paths in it start from its folder, and its stem is the default name.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(Error::io(path))?;
        let mut study = Self::parse(&text, path)?;
        for named in study.paths() {
            *named = path.parent().unwrap_or(path).join(&*named);
        }
        let rows = study.rows.iter_mut().flat_map(|row| {
            let varied = row.vary.iter_mut();
            let varied = varied.flat_map(|(name, levels)| zip(repeat(name), levels));
            row.factors.iter_mut().chain(varied)
        });
        for (factor, level) in study.base.iter_mut().chain(rows) {
            let folder = fs::canonicalize(path.with_file_name(level.to_string())).ok();
            if let ("model" | "from", Some(folder)) =
                (&*plain(factor), folder.filter(|path| path.is_dir()))
            {
                *level = Level::from(&*folder.to_string_lossy());
            }
        }
        Ok(study)
    }

    /// Gives every row this level of a factor, unless the row has its own.
    pub fn set(&mut self, factor: &str, level: impl Into<Level>) -> &mut Self {
        let factor = plain(factor);
        let is_replaced = |name: &str| {
            name == factor || factor == "representation" && matches!(name, "source" | "target")
        };
        self.base.retain(|name, _| !is_replaced(&plain(name)));
        self.base.insert(factor, level.into());
        self
    }

    pub(crate) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.corpus, &mut self.data, &mut self.real_bugs]
            .into_iter()
            .flatten()
    }

    fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(default)]
            version: u32,
        }
        let invalid = |error: toml::de::Error| Error::invalid(path, error.to_string().trim_end());
        let Versioned { version } = toml::from_str(text).map_err(invalid)?;
        NewerFormat::check(version, FORMAT_VERSION).map_err(|cause| Error::invalid(path, cause))?;
        let mut study: Self = toml::from_str(text).map_err(invalid)?;
        if study.name.is_empty() {
            study.name = (path.file_stem().unwrap_or_default().to_string_lossy()).into();
        }
        Ok(study)
    }
}

impl Default for Study {
    fn default() -> Self {
        Self::new("")
    }
}

impl SampleSizes {
    /// What reads the study's samples of one split and bug from a data set.
    pub(crate) fn options(&self, split: Split, bug: &str) -> ReadOptions {
        let mut options = self.of_text(split);
        options.bug = Some(bug.into());
        options
    }

    /// Imported text has no bugs to choose among.
    pub(crate) fn of_text(&self, split: Split) -> ReadOptions {
        let limit = match split {
            Split::Train => self.training,
            Split::Validation => self.validation,
            Split::Test => self.test,
        };
        ReadOptions::limited((limit > 0).then_some(limit), self.seed)
    }
}

impl RowSpec {
    /// A row that is the base itself.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// A row with this representation on both sides, and named after it.
    pub fn representation(name: &str) -> Self {
        Self::new(name).with("representation", name)
    }

    /// Sets a factor.
    #[must_use]
    pub fn with(mut self, factor: &str, level: impl Into<Level>) -> Self {
        self.factors.insert(factor.into(), level.into());
        self
    }

    /// Makes a row for each of these levels of a factor.
    #[must_use]
    pub fn varying(mut self, factor: &str, levels: impl IntoIterator<Item: Into<Level>>) -> Self {
        let levels = levels.into_iter().map(Into::into).collect();
        self.vary.insert(factor.into(), levels);
        self
    }
}

/// A factor's name, however it was spelled.
pub(crate) fn plain(factor: &str) -> String {
    factor.trim().to_lowercase().replace('-', "_")
}

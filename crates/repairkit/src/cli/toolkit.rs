//! Everything that the command line can be given more of.

use std::path::Path;

use repairkit_codec::{Pair, Registry};
use repairkit_core::{FrontEnd, ParsedFile};
use repairkit_corpus::{Dataset, Operators};
use repairkit_repair::{FrontEnds, Repairer};
use repairkit_seq2seq::{Device, Model};

use super::{Result, at};

/// What the command line offers. Start from [`Toolkit::builtin`] and add to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Toolkit {
    /// What `--repr` can name.
    pub representations: Registry,
    /// What `--bug` can name.
    pub operators: Operators,
    /// The languages.
    pub front_ends: FrontEnds,
    /// What `check` and `fix` use without `--model`: the last one of the file's language.
    pub models: Vec<BundledModel>,
}

/// The two files of a model folder, compiled into the program.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BundledModel {
    /// The language, as its front end names it.
    pub language: &'static str,
    /// `model.json`.
    pub description: &'static [u8],
    /// `weights.safetensors`.
    pub weights: &'static [u8],
}

impl BundledModel {
    /// From its language and the bytes of its two files.
    pub const fn new(
        language: &'static str,
        description: &'static [u8],
        weights: &'static [u8],
    ) -> Self {
        Self {
            language,
            description,
            weights,
        }
    }
}

impl Toolkit {
    /// The built-in representations and bugs, and the languages and models whose features are on.
    pub fn builtin() -> Self {
        let front_ends = FrontEnds::new();
        #[cfg(feature = "js")]
        let front_ends = front_ends.with(repairkit_js::JavaScript);
        #[cfg(feature = "java")]
        let front_ends = front_ends.with(repairkit_java::Java);
        Self {
            representations: Registry::builtin(),
            operators: Operators::builtin(),
            front_ends,
            models: vec![
                #[cfg(feature = "model-js")]
                BundledModel::new(
                    repairkit_model_js::LANGUAGE,
                    repairkit_model_js::DESCRIPTION,
                    repairkit_model_js::WEIGHTS,
                ),
                #[cfg(feature = "model-java")]
                BundledModel::new(
                    repairkit_model_java::LANGUAGE,
                    repairkit_model_java::DESCRIPTION,
                    repairkit_model_java::WEIGHTS,
                ),
            ],
        }
    }

    /// Two representations that apply to a data set's sites. With a choice of bug, which kinds of
    /// site those are shows only once they are read.
    pub(super) fn pair(
        &self,
        [source, target]: [&str; 2],
        data: &Dataset,
        bug: Option<&str>,
    ) -> Result<Pair> {
        for &kind in data.manifest().site_kinds.iter().filter(|_| bug.is_none()) {
            self.representations.require(source, kind)?;
            self.representations.require(target, kind)?;
        }
        Ok(self.representations.pair(source, target)?)
    }

    pub(super) fn parse(&self, path: &Path) -> Result<(ParsedFile, &dyn FrontEnd)> {
        if path.metadata().map_err(at(path))?.is_dir() {
            return Err(at(path)("is a folder, and one file is needed"));
        }
        let front_end = self.front_ends.for_path(path)?;
        let file = repairkit_corpus::load(path, front_end).map_err(at(path))?;
        Ok((file, front_end))
    }

    pub(super) fn repairer(&self, folder: &Path, device: &Device) -> Result<Repairer> {
        let model = Model::load(folder, device)?;
        Repairer::from_model(model, &self.representations).map_err(at(folder))
    }

    pub(super) fn bundled(&self, language: &str, device: &Device) -> Result<Repairer> {
        let found = self.models.iter().rfind(|model| model.language == language);
        let found = found.ok_or(format!(
            "no model for {language} is bundled; name one with --model"
        ))?;
        let model = Model::from_bytes(found.description, found.weights, device)?;
        Ok(Repairer::from_model(model, &self.representations)?)
    }
}

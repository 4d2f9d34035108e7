//! Everything that the workflows can be given more of.

use std::path::{Path, PathBuf};

use repairkit_codec::{Pair, Registry};
use repairkit_core::{FrontEnd, ParsedFile, Project, SiteKind};
use repairkit_corpus::{Dataset, Operators, load_in};
use repairkit_locate::Localisers;
use repairkit_propose::Proposers;
use repairkit_repair::{BundledModel, Catalog, FrontEnds, Repairer, builtin_architectures};
use repairkit_seq2seq::{Architectures, Device};
use repairkit_study::{Study, Trainables};

use super::localiser::ModelClues;
use super::{Error, Result, Selection, at};

/// What the workflows and the command line offer. Start from [`Toolkit::builtin`] and add to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Toolkit {
    /// What `--repr` can name.
    pub representations: Registry,
    /// The architectures, whose presets `--preset` can name.
    pub architectures: Architectures,
    /// The kinds of outside proposer that `--model` can name.
    pub proposers: Proposers,
    /// The kinds of outside model that a study's row can train.
    pub trainables: Trainables,
    /// What `--bug` can name.
    pub operators: Operators,
    /// The languages.
    pub front_ends: FrontEnds,
    /// What `bundled:NAME` can name. Without `--model`, the last one of the file's language is used.
    /// If that is a model of sites, a given line also gets the candidates of the last model of lines.
    pub models: Vec<BundledModel>,
    /// Studies that can be named, besides the built-in ones.
    pub studies: Vec<Study>,
    /// What Slurm jobs run. The default is the running executable.
    pub program: Option<PathBuf>,
}

impl Toolkit {
    /// The built-in representations, architectures, proposers and bugs, and the languages and models whose features are on.
    pub fn builtin() -> Self {
        let front_ends = FrontEnds::new();
        #[cfg(feature = "js")]
        let front_ends = front_ends.with(repairkit_js::JavaScript);
        #[cfg(feature = "java")]
        let front_ends = front_ends.with(repairkit_java::Java);
        Self {
            representations: Registry::builtin(),
            architectures: builtin_architectures(),
            proposers: Proposers::builtin(),
            trainables: Trainables::new(),
            operators: Operators::builtin(),
            front_ends,
            studies: Vec::new(),
            program: None,
            models: vec![
                #[cfg(feature = "model-js-lines")]
                BundledModel::new(
                    repairkit_model_js_lines::LANGUAGE,
                    repairkit_model_js_lines::DESCRIPTION,
                    repairkit_model_js_lines::WEIGHTS,
                )
                .named("js-lines"),
                #[cfg(feature = "model-js")]
                BundledModel::new(
                    repairkit_model_js::LANGUAGE,
                    repairkit_model_js::DESCRIPTION,
                    repairkit_model_js::WEIGHTS,
                )
                .named("js"),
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
    pub(crate) fn pair(
        &self,
        [source, target]: [&str; 2],
        data: &Dataset,
        selection: &Selection,
    ) -> Result<Pair> {
        let kinds = data.manifest().site_kinds.iter();
        for &kind in kinds.filter(|_| selection.bug.is_none()) {
            self.representations.require(source, kind)?;
            self.representations.require(target, kind)?;
        }
        Ok(self.representations.pair(source, target)?)
    }

    pub(crate) fn parse(&self, path: &Path) -> Result<(ParsedFile, &dyn FrontEnd)> {
        if path.metadata().map_err(at(path))?.is_dir() {
            return Err(Error::refusal(path, "is a folder, and one file is needed"));
        }
        let front_end = self.front_ends.for_path(path)?;
        let file = load_in(path, front_end, &Project::on_disk(front_end)).map_err(at(path))?;
        Ok((file, front_end))
    }

    /// What the name of a model can refer to.
    pub fn catalog(&self) -> Catalog<'_> {
        Catalog {
            representations: &self.representations,
            architectures: &self.architectures,
            proposers: &self.proposers,
            bundled: &self.models,
        }
    }

    pub(crate) fn bundled(&self, language: &str, device: &Device) -> Result<Repairer> {
        let refusal = format!("no model for {language} is bundled; name one with --model");
        let found = self.models_of(language).next();
        self.open(found.ok_or(Error::Usage(refusal))?, device)
    }

    /// The last bundled model of lines before that one.
    pub(crate) fn bundled_for_lines(
        &self,
        language: &str,
        device: &Device,
    ) -> Result<Option<Repairer>> {
        for model in self.models_of(language).skip(1) {
            let repairer = self.open(model, device)?;
            if repairer.task().covers(SiteKind::Line) {
                return Ok(Some(repairer));
            }
        }
        Ok(None)
    }

    /// Adds the bundled models of these languages, for those that can tell a suspicious line.
    pub(crate) fn add_localisers<'a>(
        &self,
        localisers: &mut Localisers,
        languages: impl IntoIterator<Item = &'a str>,
        device: &Device,
    ) -> Result<()> {
        for language in languages {
            if let Some(model) = self.models_of(language).next() {
                localisers.register(ModelClues(self.open(model, device)?));
            }
        }
        Ok(())
    }

    /// A language's bundled models, the one that is used by default first.
    fn models_of(&self, language: &str) -> impl Iterator<Item = &BundledModel> {
        (self.models.iter().rev()).filter(move |model| model.language == language)
    }

    fn open(&self, model: &BundledModel, device: &Device) -> Result<Repairer> {
        let model = model.load(&self.architectures, device)?;
        Ok(Repairer::from_model(model, &self.representations)?)
    }
}

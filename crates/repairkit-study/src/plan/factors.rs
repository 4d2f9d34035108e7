//! What each factor does to a row.

use std::collections::BTreeMap;

use repairkit_codec::Registry;
use repairkit_core::{Protocol, UnknownName};
use repairkit_embed::Method;
use repairkit_seq2seq::{Architectures, Settings};

use super::place;
use crate::run::TOKENS;
use crate::study::plain;
use crate::{Error, Level, Row, RowSpec, Trainables};

/// The factors that are not settings of the model.
const FACTORS: [&str; 9] = [
    "protocol",
    "representation",
    "source",
    "target",
    "embedding",
    "preset",
    "model",
    "model_name",
    "from",
];

/// A few lines of `vary` can name more rows than the memory holds.
const MAX_COMBINATIONS: usize = 10_000;

type Factors = BTreeMap<String, Level>;

/// All that makes a row, apart from its bug and seed.
#[derive(Clone)]
pub(super) struct Recipe {
    pub source: String,
    pub target: String,
    protocol: Protocol,
    embedding: Option<Method>,
    model: Option<String>,
    model_name: Option<String>,
    trainable: Option<String>,
    from: Option<String>,
    settings: Settings,
}

impl Recipe {
    pub fn new(settings: Settings, protocol: Option<Protocol>) -> Self {
        Self {
            source: "WT1".into(),
            target: "WT1".into(),
            protocol: protocol.unwrap_or_default(),
            embedding: None,
            model: None,
            model_name: None,
            trainable: None,
            from: None,
            settings,
        }
    }

    pub fn apply(
        &mut self,
        factors: &Factors,
        representations: &Registry,
        trainables: &Trainables,
    ) -> Result<(), Error> {
        let representation = |name: &str| match place(name) {
            Some(_) => Ok(name.to_owned()),
            None => representations
                .get(name)
                .map(|representation| representation.info().name),
        };
        let levels = spelled(factors);
        let first_of = |names: &[&'static str]| {
            names
                .iter()
                .copied()
                .find(|name| levels.contains_key(*name))
        };
        let side = first_of(&["representation", "source", "target"]);
        let is_trainable = (levels.get("model")).is_some_and(|name| trainables.contains_key(name));
        let given = first_of(&["model", "from"]).filter(|_| !is_trainable);
        if let Some((model, side)) = given.zip(side) {
            return Err(Error::Study(format!(
                "`{model}` brings its own representations, so `{side}` cannot go with it"
            )));
        }
        // In this order `source` and `target` follow `representation`, and `n_best` follows `beam`.
        for (factor, level) in levels {
            match factor.as_str() {
                "protocol" => self.protocol = level.parse()?,
                "representation" => {
                    self.source = representation(&level)?;
                    self.target.clone_from(&self.source);
                }
                "source" => self.source = representation(&level)?,
                "target" => self.target = representation(&level)?,
                "embedding" if level.eq_ignore_ascii_case("none") => self.embedding = None,
                "embedding" => self.embedding = Some(level.parse()?),
                // It was applied first, since the other factors change its settings.
                "preset" => {}
                "model" if is_trainable => (self.model, self.trainable) = (None, Some(level)),
                "model" => (self.model, self.trainable) = (Some(level), None),
                "model_name" => self.model_name = Some(level),
                "from" => self.from = Some(level),
                "seed" => return Err(Error::Study("list seeds in the study's `seeds`".into())),
                "beam" => {
                    self.set("beam", &level)?;
                    self.set("n_best", &level)?;
                }
                setting => self.set(setting, &level)?,
            }
        }
        Ok(())
    }

    /// `data` is the protocol of a finished data set.
    pub fn check(
        &self,
        data: Option<Protocol>,
        architectures: &Architectures,
    ) -> Result<(), Error> {
        if self.model.is_some() && self.from.is_some() {
            return Err(Error::Study("`model` scores a model as it is and `from` trains one, so it takes only one of them".into()));
        }
        let starts_from_ours = self.from.is_some() || self.embedding.is_some();
        if let Some(name) = self.trainable.as_ref().filter(|_| starts_from_ours) {
            return Err(Error::Study(format!(
                "`{name}` brings its own weights, so neither `from` nor `embedding` can go with it"
            )));
        }
        if self.model_name.is_some() && self.model.is_none() {
            let cause = "`model_name` needs a server's address in `model`";
            return Err(Error::Study(cause.into()));
        }
        match data.filter(|&data| data != self.protocol) {
            Some(data) => Err(Error::Study(format!(
                "its protocol is `{}`, and the data set's is `{data}`",
                self.protocol
            ))),
            None => Ok(architectures.check(&self.settings)?),
        }
    }

    pub fn for_tokens(self) -> Self {
        Self {
            source: TOKENS.into(),
            target: TOKENS.into(),
            protocol: Protocol::default(),
            ..self
        }
    }

    /// A model that brings its own representations.
    pub fn given_model(&self) -> Option<&String> {
        self.model.as_ref().or(self.from.as_ref())
    }

    pub fn row(&self, name: &str, bug: &str, factors: &Factors, seed: u64) -> Row {
        let row = Row {
            id: String::new(),
            name: name.into(),
            bug: bug.into(),
            seed,
            factors: spelled(factors),
            protocol: self.protocol,
            source: self.given_model().unwrap_or(&self.source).clone(),
            target: self.given_model().unwrap_or(&self.target).clone(),
            model: self.model.clone(),
            model_name: self.model_name.clone(),
            trainable: self.trainable.clone(),
            from: self.from.clone(),
            embedding: self.embedding,
            settings: self.settings.clone(),
            among: Vec::new(),
            stage: 1,
        };
        row.with_seed(seed)
    }

    fn set(&mut self, setting: &str, level: &str) -> Result<(), Error> {
        match self.settings.set(setting, level) {
            Err(repairkit_seq2seq::Error::Unknown { name, valid, .. }) => {
                let settings = valid
                    .iter()
                    .map(String::as_str)
                    .filter(|&name| name != "seed");
                Err(UnknownName::new("factor", &name, FACTORS.into_iter().chain(settings)).into())
            }
            result => Ok(result?),
        }
    }
}

/// The name and the factors of each row that a spec stands for.
pub(super) fn combinations(spec: &RowSpec) -> Result<Vec<(String, Factors)>, Error> {
    let mut varied = vec![Factors::new()];
    for (factor, levels) in spec.vary.iter().rev() {
        if levels.is_empty() {
            return Err(Error::Study(format!("`vary` lists no level of `{factor}`")));
        }
        if varied.len().saturating_mul(levels.len()) > MAX_COMBINATIONS {
            let cause = format!("`vary` passes the limit of {MAX_COMBINATIONS} combinations");
            return Err(Error::Study(cause));
        }
        let with = |others: &Factors, level: &Level| {
            let mut all = others.clone();
            all.insert(plain(factor), level.clone());
            all
        };
        varied = (varied.iter())
            .flat_map(|others| levels.iter().map(|level| with(others, level)))
            .collect();
    }
    let named = |varied: Factors| {
        let own = spec.factors.iter();
        let mut factors: Factors = own
            .map(|(name, level)| (plain(name), level.clone()))
            .collect();
        factors.extend(varied.clone());
        let is_named = !spec.name.is_empty();
        let telling = spelled(if is_named { &varied } else { &factors });
        let mut words = vec![spec.name.clone()];
        words.extend(
            telling
                .iter()
                .map(|(name, level)| format!("{name}={level}")),
        );
        match words.join(" ").trim() {
            "" => ("base".into(), factors),
            name => (name.into(), factors),
        }
    };
    Ok(varied.into_iter().map(named).collect())
}

pub(super) fn preset(factors: &Factors) -> Option<String> {
    spelled(factors).remove("preset")
}

fn spelled(factors: &Factors) -> BTreeMap<String, String> {
    let spell = |(name, level): (&String, &Level)| (plain(name), level.to_string());
    factors.iter().map(spell).collect()
}

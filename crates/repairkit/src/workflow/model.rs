//! `--model`, for the commands that take an outside proposer as well as a model.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use repairkit_core::SiteKind;
use repairkit_propose::{OpenOptions, Proposer, Ranked, Ranker, Rules, SharedProposer, Usage};
use repairkit_repair::{Error, Merged, Named, Repairer};
use repairkit_seq2seq::Device;
use serde::Deserialize;
use serde_json::Value;

use super::{Monitor, Result, Toolkit, at, refuse_if, values};

/// What proposes patches. The default is the bundled model of each file's language.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// A model's folder, bundled:NAME, rk-rules, exec:COMMAND, or a server's address that ends in /v1
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// The model to ask that server for; its key comes from REPAIRKIT_API_KEY
    #[arg(long, value_name = "NAME", requires = "model")]
    pub model_name: Option<String>,
    /// How long one answer of a program or a server may take [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, requires = "model")]
    #[serde(deserialize_with = "values::read::seconds")]
    pub model_timeout: Option<Duration>,
    /// A further field for each request to a server, such as reasoning_effort=low; null leaves one out; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::assignment::<String>, requires = "model")]
    #[serde(deserialize_with = "values::read::assignments")]
    pub model_field: Vec<(String, String)>,
    /// The most tokens that a server may read and write for one bug or sample [default: 200000]
    #[arg(long, value_name = "N", requires = "model")]
    pub model_tokens: Option<u64>,
    /// Merge the candidates of this model of calls and binary expressions with those of a model of lines
    #[arg(long, value_name = "MODEL", requires = "model")]
    pub site_model: Option<PathBuf>,
    /// Have a model of lines rank rule-made edits with its own, raised by this log-likelihood, or not [default: the model's]
    #[arg(long, value_name = "BONUS|off", allow_negative_numbers = true)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub rules: Option<RuleBonus>,
    /// Order the model's candidates with those of the other sources, by a file of weights [default: bundled, unless a model is named]
    #[arg(long, value_name = "FILE|bundled|off")]
    pub ranker: Option<PathBuf>,
    /// What a server samples by.
    #[arg(skip)]
    pub seed: u64,
}

/// The log-likelihood that rule-made edits are raised by, or `None` to leave them out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleBonus(pub Option<f32>);

impl FromStr for RuleBonus {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let bonus = text.parse().ok().filter(|bonus: &f32| bonus.is_finite());
        (bonus.is_some() || text == "off")
            .then_some(Self(bonus))
            .ok_or("expected a number, or off")
    }
}

impl ModelOptions {
    /// The other options are about a model that is named.
    pub(super) fn check(&self) -> Result<()> {
        let has_other = self.model_name.is_some()
            || self.model_timeout.is_some()
            || self.model_tokens.is_some()
            || !self.model_field.is_empty()
            || self.site_model.is_some();
        let message = "--model-name, --model-timeout, --model-field, --model-tokens and --site-model need --model";
        refuse_if(has_other && self.model.is_none(), message)
    }

    fn open_options(&self, monitor: &Monitor) -> OpenOptions {
        let (mut options, monitor) = (OpenOptions::default(), monitor.clone());
        (options.cancel, options.seed) = (monitor.flag(), self.seed);
        options.model_name.clone_from(&self.model_name);
        options.timeout = self.model_timeout.unwrap_or(options.timeout);
        options.token_limit = self.model_tokens.unwrap_or(options.token_limit);
        for (name, value) in &self.model_field {
            let json = value
                .parse()
                .unwrap_or_else(|_| Value::from(value.as_str()));
            options.fields.insert(name.clone(), json);
        }
        let listener = monitor.clone();
        options.on_note = Some(Arc::new(move |note| listener.note(note)));
        options.on_retry = Arc::new(move |error, pause| {
            monitor.note(format!(
                "{error}\ntrying again in {:.1} s",
                pause.as_secs_f64()
            ));
        });
        options
    }

    /// What was named, or else the bundled model of a language.
    pub(crate) fn open(
        &self,
        toolkit: &Toolkit,
        language: &str,
        device: &Device,
        monitor: &Monitor,
    ) -> Result<Named> {
        self.ranked(
            self.open_unranked(toolkit, language, device, monitor)?,
            None,
        )
    }

    fn ranked(&self, named: Named, default: Option<Ranker>) -> Result<Named> {
        let ranker = match self.ranker.as_deref() {
            None => default,
            Some(name) if name == "off" => None,
            Some(name) if name == "bundled" => Some(Ranker::bundled()),
            Some(path) => {
                let text = std::fs::read_to_string(path).map_err(at(path))?;
                Some(text.parse().map_err(at(path))?)
            }
        };
        let Some(ranker) = ranker else {
            return Ok(named);
        };
        let has_lines = named.proposer().gives_likelihoods();
        refuse_if(
            !has_lines,
            "--ranker needs a model of lines, whose scores are likelihoods",
        )?;
        let model: SharedProposer = match named {
            Named::Repairer(repairer) => repairer,
            Named::Outside(proposer) => proposer,
        };
        Ok(Named::Outside(Box::new(Ranked { model, ranker })))
    }

    fn open_unranked(
        &self,
        toolkit: &Toolkit,
        language: &str,
        device: &Device,
        monitor: &Monitor,
    ) -> Result<Named> {
        self.check()?;
        let Some(name) = &self.model else {
            return Ok(Named::Repairer(
                self.with_rules(toolkit.bundled(language, device)?).into(),
            ));
        };
        let named = match toolkit
            .catalog()
            .open(name, &self.open_options(monitor), device)?
        {
            Named::Repairer(repairer) => Named::Repairer(self.with_rules(*repairer).into()),
            outside => outside,
        };
        match (named, &self.site_model) {
            (named, None) => Ok(named),
            (Named::Repairer(lines), Some(sites)) => {
                merged(*lines, toolkit.catalog().repairer(sites, device)?)
            }
            (Named::Outside(_), Some(_)) => Err(Error::CannotMerge.into()),
        }
    }

    /// The same for changes to given lines. A bundled model of sites is then merged with that of lines,
    /// and the bundled ranker orders their candidates.
    pub(crate) fn open_for_lines(
        &self,
        toolkit: &Toolkit,
        language: &str,
        device: &Device,
        monitor: &Monitor,
    ) -> Result<Named> {
        let named = match self.open_unranked(toolkit, language, device, monitor)? {
            Named::Repairer(sites)
                if self.model.is_none() && !sites.task().covers(SiteKind::Line) =>
            {
                match toolkit.bundled_for_lines(language, device)? {
                    Some(lines) => merged(self.with_rules(lines), *sites)?,
                    None => Named::Repairer(sites),
                }
            }
            named => named,
        };
        // Beside a model of whole functions, the ranker is its companion's.
        if named.proposer().rewriter().is_some() {
            return Ok(named);
        }
        let is_bundled = self.model.is_none() && named.proposer().gives_likelihoods();
        let default = is_bundled.then(Ranker::bundled);
        self.ranked(named, default.filter(|ranker| ranker.knows(language)))
    }

    /// What proposes for lines beside a model of whole functions: the language's bundled model, or else the rules.
    pub(crate) fn companion(
        &self,
        toolkit: &Toolkit,
        language: &str,
        device: &Device,
    ) -> Result<Box<dyn Proposer>> {
        if toolkit
            .models
            .iter()
            .all(|model| model.language != language)
        {
            return Ok(Box::new(Rules));
        }
        let bundled = Self {
            rules: self.rules,
            ranker: self.ranker.clone(),
            ..Self::default()
        };
        Ok(bundled
            .open_for_lines(toolkit, language, device, &Monitor::default())?
            .into_proposer())
    }

    fn with_rules(&self, mut repairer: Repairer) -> Repairer {
        if let Some(RuleBonus(bonus)) = self.rules {
            repairer.set_rule_bonus(bonus);
        }
        repairer
    }
}

pub(super) fn note_usage(
    Usage {
        requests, tokens, ..
    }: Usage,
    monitor: &Monitor,
) {
    if tokens > 0 {
        monitor.note(format!(
            "the server took {tokens} tokens in {requests} requests"
        ));
    }
}

fn merged(lines: Repairer, sites: Repairer) -> Result<Named> {
    Ok(Named::Outside(Box::new(Merged::new(lines, sites)?)))
}

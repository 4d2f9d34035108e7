//! `--model`, for the commands that take an outside proposer as well as a model.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use repairkit_core::SiteKind;
use repairkit_propose::OpenOptions;
use repairkit_repair::{Error, Merged, Named, Repairer};
use repairkit_seq2seq::Device;

use super::options::RuleBonus;
use super::output::note;
use super::{Result, Toolkit, options};

#[derive(Args)]
pub struct ModelOptions {
    /// A model's folder, bundled:NAME, rk-rules, exec:COMMAND, or a server's address that ends in /v1
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// The model to ask that server for; its key comes from REPAIRKIT_API_KEY
    #[arg(long, value_name = "NAME", requires = "model")]
    model_name: Option<String>,
    /// How long one answer of a program or a server may take [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, requires = "model")]
    model_timeout: Option<Duration>,
    /// Merge the candidates of this model of calls and binary expressions with those of a model of lines
    #[arg(long, value_name = "MODEL", requires = "model")]
    site_model: Option<PathBuf>,
    /// Have a model of lines rank rule-made edits with its own, raised by this log-likelihood, or not [default: the model's]
    #[arg(long, value_name = "BONUS|off", value_parser = options::rule_bonus, allow_negative_numbers = true)]
    rules: Option<RuleBonus>,
}

impl ModelOptions {
    pub fn open_options(&self) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.model_name.clone_from(&self.model_name);
        options.timeout = self.model_timeout.unwrap_or(options.timeout);
        options.on_retry = Arc::new(|error, pause| {
            note(format!(
                "{error}\ntrying again in {:.1} s",
                pause.as_secs_f64()
            ));
        });
        options
    }

    /// What was named, or else the bundled model of a language.
    pub fn open(
        &self,
        toolkit: &Toolkit,
        language: &str,
        options: &OpenOptions,
        device: &Device,
    ) -> Result<Named> {
        let Some(name) = &self.model else {
            return Ok(Named::Repairer(
                self.with_rules(toolkit.bundled(language, device)?).into(),
            ));
        };
        let named = match toolkit.catalog().open(name, options, device)? {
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

    /// The same for changes to given lines. A bundled model of sites is then merged with that of lines.
    pub fn open_for_lines(
        &self,
        toolkit: &Toolkit,
        language: &str,
        options: &OpenOptions,
        device: &Device,
    ) -> Result<Named> {
        match self.open(toolkit, language, options, device)? {
            Named::Repairer(sites)
                if self.model.is_none() && !sites.task().covers(SiteKind::Line) =>
            {
                match toolkit.bundled_for_lines(language, device)? {
                    Some(lines) => merged(self.with_rules(lines), *sites),
                    None => Ok(Named::Repairer(sites)),
                }
            }
            named => Ok(named),
        }
    }

    fn with_rules(&self, mut repairer: Repairer) -> Repairer {
        if let Some(RuleBonus(bonus)) = self.rules {
            repairer.set_rule_bonus(bonus);
        }
        repairer
    }
}

fn merged(lines: Repairer, sites: Repairer) -> Result<Named> {
    Ok(Named::Outside(Box::new(Merged::new(lines, sites)?)))
}

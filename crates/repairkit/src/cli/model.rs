//! `--model`, for the commands that take an outside proposer as well as a model.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use repairkit_propose::OpenOptions;
use repairkit_repair::Named;
use repairkit_seq2seq::Device;

use super::output::note;
use super::{Result, Toolkit, options};

#[derive(Args)]
pub struct ModelOptions {
    /// A model's folder, bundled:NAME, exec:COMMAND, or a server's address that ends in /v1
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// The model to ask that server for; its key comes from REPAIRKIT_API_KEY
    #[arg(long, value_name = "NAME", requires = "model")]
    model_name: Option<String>,
    /// How long one answer of a program or a server may take [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, requires = "model")]
    model_timeout: Option<Duration>,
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
        Ok(match &self.model {
            Some(name) => toolkit.catalog().open(name, options, device)?,
            None => Named::Repairer(toolkit.bundled(language, device)?.into()),
        })
    }
}

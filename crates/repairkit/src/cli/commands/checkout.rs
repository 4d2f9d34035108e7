use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{Repository, check_out};
use serde_json::json;

use crate::cli::output::{Format, note};
use crate::cli::{Result, Toolkit};
use crate::workflow::mine::repository_list;

/// Write the source of pinned repositories, without tests; a second run writes only what is missing
#[derive(Args)]
#[command(after_help = "Example:\n  repairkit corpus checkout --out repositories")]
pub struct Checkout {
    /// The repositories, by split
    #[arg(long, value_name = "builtin|FILE.toml", default_value = "builtin")]
    list: PathBuf,
    /// Read a listed repository from DIR/OWNER/NAME, if it is there
    #[arg(long, value_name = "DIR")]
    clones: Option<PathBuf>,
    /// The language of the files to keep
    #[arg(long, value_name = "NAME", default_value = "javascript")]
    language: String,
    /// The folder to put them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Checkout {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let (list, mut fetched) = (repository_list(&self.list)?, 0);
        let front_end = toolkit.front_ends.named(&self.language)?;
        let tell = |repository: &Repository| {
            fetched += 1;
            note(format!("checking out {}", repository.name));
        };
        check_out(&list, self.clones.as_deref(), front_end, &self.out, tell)?;
        let folder = self.out.to_string_lossy();
        format.print(&json!({ "out": folder, "fetched": fetched }), |out| {
            writeln!(out, "{folder} is complete, with {fetched} new repositories")
        })
    }
}

use std::path::PathBuf;

use clap::Args;
use repairkit_corpus::{FetchOptions, PackageList, fetch};
use serde_json::json;

use crate::cli::Result;
use crate::cli::output::{Format, note};

pub const EXAMPLE: &str = "Example:\n  repairkit corpus fetch --out corpus";

/// Download pinned npm packages; a second run fetches only what is missing
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Fetch {
    /// A TOML list of packages by split [default: the built-in list]
    manifest: Option<PathBuf>,
    /// The folder to put them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Fetch {
    pub fn run(self, format: Format) -> Result {
        let list = match &self.manifest {
            Some(path) => PackageList::read(path)?,
            None => PackageList::builtin(),
        };
        let mut fetched = 0;
        fetch(&list, &FetchOptions::default(), &self.out, |progress| {
            if !progress.is_present {
                fetched += 1;
                let (number, spec) = (progress.done + 1, &progress.package.spec);
                note(format!("fetching {number}/{} {spec}", progress.total));
            }
        })?;
        let (packages, folder) = (list.packages().len(), self.out.to_string_lossy());
        let json = json!({ "out": folder, "packages": packages, "fetched": fetched });
        let summary = format!("{folder} holds {packages} packages, {fetched} of them new");
        format.print(&json, |out| writeln!(out, "{summary}"))
    }
}

use std::path::PathBuf;

use clap::Args;
use repairkit_core::UnknownName;
use repairkit_corpus::{
    Date, Exclusion, MineOptions, Progress, Repository, is_shallow, mine, mine_list,
};

use super::lines::{Common, Hunks, meter};
use crate::cli::meter::Meter;
use crate::cli::options::repository_list;
use crate::cli::output::{Format, note};
use crate::cli::{Result, Toolkit};

const EXAMPLE: &str = "Examples:
  repairkit dataset mine . --fixes --out data
  repairkit dataset mine --list builtin --language java --max-lines 5 --leave-out all --out data";

/// Collect real changes from the history of git repositories
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Mine {
    /// A repository, or a folder in one
    #[arg(required_unless_present = "list", value_name = "REPO")]
    repositories: Vec<PathBuf>,
    /// Clone and mine a list of repositories, split by project; the same command goes on after Ctrl-C
    #[arg(
        long,
        value_name = "builtin|FILE.toml",
        conflicts_with = "repositories",
        requires = "language"
    )]
    list: Option<PathBuf>,
    /// Read a listed repository from DIR/OWNER/NAME, if it is there
    #[arg(
        long,
        value_name = "DIR",
        requires = "list",
        conflicts_with = "repositories"
    )]
    clones: Option<PathBuf>,
    /// Keep only commits whose message reads like a bug fix, and not like a chore
    #[arg(long)]
    fixes: bool,
    /// Keep only commits whose message has fix or solve, and bug, issue, problem or error
    #[arg(long)]
    fix_messages: bool,
    /// Leave out tests, generated, vendored, version-bumps, reverts, or all of them
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = exclusions)]
    leave_out: Vec<Vec<Exclusion>>,
    /// Leave out commits that change more files of the language than this, apart from tests
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_files: Option<u32>,
    /// Test on commits from this day on, and train and validate on earlier ones
    #[arg(long, value_name = "YYYY-MM-DD")]
    test_from: Option<Date>,
    /// The language of the files to read [default: the one with the most one-line changes]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    #[command(flatten)]
    hunks: Hunks,
    #[command(flatten)]
    common: Common,
}

impl Mine {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        let front_ends = match &self.language {
            Some(language) => vec![toolkit.front_ends.named(language)?],
            None => toolkit.front_ends.iter().collect(),
        };
        let (options, out) = (self.options(), &self.common.out);
        for shallow in self.repositories.iter().filter(|it| is_shallow(it)) {
            let advice = "`git fetch --unshallow` gets the rest of its history";
            note(format!(
                "{} is a shallow clone; {advice}",
                shallow.display()
            ));
        }
        let manifest = match self.list.as_deref().map(repository_list).transpose()? {
            Some(list) => mine_list(
                &list,
                self.clones.as_deref(),
                front_ends[0],
                &options,
                out,
                meters(),
            )?,
            None => mine(&self.repositories, &front_ends, &options, out, meter())?,
        };
        super::summarise(&manifest, out, format)
    }

    fn options(&self) -> MineOptions {
        let mut options = MineOptions::default();
        (options.only_fixes, options.only_fix_messages) = (self.fixes, self.fix_messages);
        options.leave_out = self.leave_out.concat();
        options.max_files = self.max_files.map(|it| it as usize);
        options.test_from.clone_from(&self.test_from);
        options.lines = self.hunks.options(&self.common);
        options
    }
}

fn exclusions(name: &str) -> std::result::Result<Vec<Exclusion>, UnknownName> {
    match name.eq_ignore_ascii_case("all") {
        true => Ok(Exclusion::ALL.into()),
        false => Ok(vec![name.parse()?]),
    }
}

/// One meter for each repository.
fn meters() -> impl FnMut(&Repository, Progress) {
    let mut meter = None;
    move |repository, Progress { done, total, .. }| {
        if done == 0 {
            meter = None;
            return note(format!("mining {}", repository.name));
        }
        let meter = meter.get_or_insert_with(|| Meter::new("reading", 0));
        meter.show(done as u64, total as u64, "");
    }
}

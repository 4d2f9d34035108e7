//! Making a data set of real changes from git history.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::Args;
use repairkit_corpus::{
    self as corpus, Date, LineOptions, Manifest, Progress, Repository, RepositoryList,
};
use repairkit_files::Exclusion;
use serde::Deserialize;

use super::mutate::make_dataset;
use super::{Monitor, Result, Toolkit, refuse_if, values};

/// What [`Toolkit::mine`] takes. Start from [`MineOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct MineOptions {
    /// A repository, or a folder in one
    #[arg(value_name = "REPO")]
    pub repositories: Vec<PathBuf>,
    /// Clone and mine a list of repositories, split by project; the same command goes on after Ctrl-C
    #[arg(long, value_name = "builtin|FILE.toml")]
    pub list: Option<PathBuf>,
    /// Read a listed repository from DIR/OWNER/NAME, if it is there
    #[arg(long, value_name = "DIR")]
    pub clones: Option<PathBuf>,
    /// Keep only commits whose message reads like a bug fix, and not like a chore
    #[arg(long)]
    pub fixes: bool,
    /// Keep only commits whose message has fix or solve, and bug, issue, problem or error
    #[arg(long)]
    pub fix_messages: bool,
    /// Leave out tests, generated, vendored, version-bumps, reverts, or all of them
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub leave_out: Vec<String>,
    /// Leave out commits that change more files of the language than this, apart from tests
    #[arg(long, value_name = "N")]
    pub max_files: Option<NonZeroUsize>,
    /// Test on commits from this day on, and train and validate on earlier ones
    #[arg(long, value_name = "YYYY-MM-DD")]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub test_from: Option<Date>,
    /// The language of the files to read [default: the one with the most one-line changes]
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
    /// Which changes are taken.
    #[command(flatten)]
    #[serde(flatten)]
    pub hunks: Hunks,
    /// The data set that is made.
    #[command(flatten)]
    #[serde(flatten)]
    pub data: LineData,
}

/// Which changes of a file become samples.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct Hunks {
    /// Take every hunk that replaces, inserts or deletes at most N lines [default: only files in which one line is replaced]
    #[arg(long, value_name = "N")]
    pub max_lines: Option<NonZeroU32>,
    /// Leave out a file that changes in more than N places
    #[arg(long, value_name = "N")]
    pub max_hunks: Option<NonZeroUsize>,
}

/// A data set of real changes that is to be made.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct LineData {
    /// The data set's folder
    #[arg(long, value_name = "DATA")]
    pub out: PathBuf,
    /// Leave out lines outside any function, such as imports
    #[arg(long)]
    pub in_functions: bool,
    /// Seed of the split
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl MineOptions {
    /// A repository, and the folder for the data set.
    pub fn new(repository: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        let mut options = Self::default();
        (options.repositories, options.data.out) = (vec![repository.into()], out.into());
        options
    }

    fn mining(&self) -> Result<corpus::MineOptions> {
        let has_list = self.list.is_some();
        let message = "name either a REPO or --list";
        refuse_if(has_list != self.repositories.is_empty(), message)?;
        let lacks_language = has_list && self.language.is_none();
        refuse_if(lacks_language, "--list needs --language")?;
        refuse_if(!has_list && self.clones.is_some(), "--clones needs --list")?;
        let mut options = corpus::MineOptions::default();
        (options.only_fixes, options.only_fix_messages) = (self.fixes, self.fix_messages);
        for name in &self.leave_out {
            match name.eq_ignore_ascii_case("all") {
                true => options.leave_out.extend(Exclusion::ALL),
                false => options.leave_out.push(name.parse()?),
            }
        }
        options.max_files = self.max_files.map(NonZeroUsize::get);
        options.test_from.clone_from(&self.test_from);
        options.lines = self.data.options(&self.hunks)?;
        Ok(options)
    }
}

impl LineData {
    pub(crate) fn options(&self, hunks: &Hunks) -> Result<LineOptions> {
        let (max_lines, max_hunks) = (hunks.max_lines, hunks.max_hunks);
        let message = "--max-hunks needs --max-lines";
        refuse_if(max_hunks.is_some() && max_lines.is_none(), message)?;
        let mut options = LineOptions::default();
        (options.seed, options.only_in_functions) = (self.seed, self.in_functions);
        options.max_lines = max_lines.map(NonZeroU32::get);
        options.max_hunks = max_hunks.map(NonZeroUsize::get);
        Ok(options)
    }
}

impl Toolkit {
    /// Collects real changes from the history of git repositories, and saves them as a data set.
    pub fn mine(&self, options: &MineOptions, monitor: &Monitor) -> Result<Manifest> {
        let (mining, out) = (options.mining()?, &options.data.out);
        let front_ends = match &options.language {
            Some(language) => vec![self.front_ends.named(language)?],
            None => self.front_ends.iter().collect(),
        };
        let repositories = options.repositories.iter();
        for shallow in repositories.filter(|path| corpus::is_shallow(path)) {
            let advice = "`git fetch --unshallow` gets the rest of its history";
            let path = shallow.display();
            monitor.note(format!("{path} is a shallow clone; {advice}"));
        }
        make_dataset("reading", out, monitor, |progress| {
            let Some(name) = &options.list else {
                return corpus::mine(&options.repositories, &front_ends, &mining, out, progress);
            };
            let progress = |repository: &Repository, so_far: Progress| match so_far.done {
                0 => monitor.note(format!("mining {}", repository.name)),
                _ => progress(so_far),
            };
            let (list, clones) = (repository_list(name)?, options.clones.as_deref());
            corpus::mine_list(&list, clones, front_ends[0], &mining, out, progress)
        })
    }
}

/// What `--list` names.
pub fn repository_list(name: &Path) -> std::result::Result<RepositoryList, corpus::Error> {
    match name == "builtin" {
        true => Ok(RepositoryList::builtin()),
        false => RepositoryList::read(name),
    }
}

//! What a benchmark finds, and the file that keeps it.

use std::fs;
use std::io;
use std::iter::zip;
use std::path::{Path, PathBuf};

use repairkit_atomic::Lock;
use repairkit_patch::{Outcome, Patch, Stage, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, PassRates, Row, Searched};

const FORMAT_VERSION: u64 = 1;
const FILE: &str = "results.json";

/// The outcome of a whole run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Bugs that have at least one patch of each kind.
    pub bugs: Counts,
    /// Patches of each kind.
    pub patches: Counts,
    /// How many of the proposer's candidates the patches for a given line were filtered from.
    pub width: usize,
    /// pass@k, if any row's line was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass_at_k: Option<PassRates>,
    /// How well lines were found, if any row's line was hidden.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub localisation: Option<Localisation>,
    /// One for each row, in order.
    pub results: Vec<BugResult>,
}

/// Of the bugs whose line was known and hidden, how many had it among the first suspects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Localisation {
    pub bugs: usize,
    pub first: usize,
    pub in_5: usize,
    pub in_10: usize,
}

/// Patches by kind. A plausible patch is also compilable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// All that passed the filter, or in a search all that were tried.
    pub generated: usize,
    /// Those that build. A search keeps only those that pass.
    pub compilable: usize,
    /// Those that make failing tests pass.
    pub plausible: usize,
    /// Those that are the developer's line, token for token.
    pub identical: usize,
    /// Those whose build or tests ran out of time. JSON has this only if there are some.
    #[serde(skip_serializing_if = "is_zero")]
    pub timed_out: usize,
}

/// The outcome for one bug.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BugResult {
    /// The bug.
    pub row: Row,
    /// Why its patches could not be generated or tried. The next run tries again.
    pub problem: Option<String>,
    /// Whether the tests pass without a patch, in which case none counts as plausible.
    pub tests_already_pass: bool,
    /// Its patches, best first.
    pub patches: Vec<PatchResult>,
    /// How many independent samples those came from. It is 0 for a ranked list.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub samples: usize,
    /// How the search went, if the line was not given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Searched>,
    /// A hash of what was asked of whom.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) question: Option<String>,
    /// The proposer's [fingerprint](repairkit_propose::Proposer::fingerprint), if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fingerprint: Option<String>,
    /// A hash of the project and the limits that the verdicts were reached under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) conditions: Option<String>,
}

/// The outcome for one patch.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PatchResult {
    /// The whole lines once patched.
    pub new_line: String,
    /// The unified diff, for use in the project's folder.
    pub diff: String,
    /// Whether it is the developer's line, token for token.
    pub identical: bool,
    /// Whether it builds, even if the tests then run out of time.
    pub compilable: bool,
    /// The verdict, once it has been tried.
    pub status: Option<Status>,
    /// How many of the bug's independent samples are this patch. It is 0 in a ranked list.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub samples: usize,
}

/// The results in a folder. Those of bugs that a later run does not list stay there.
pub(super) struct Store {
    folder: PathBuf,
    results: Vec<BugResult>,
    assumes_unchanged: bool,
    _lock: Lock,
}

impl Report {
    pub(super) fn new(results: Vec<BugResult>, width: usize, pass_at_k: Option<PassRates>) -> Self {
        let total = |most: usize| {
            let sum = |kind: fn(Counts) -> usize| {
                let counts = results.iter().map(|bug| kind(bug.counts()).min(most));
                counts.sum::<usize>()
            };
            Counts {
                generated: sum(|it| it.generated),
                compilable: sum(|it| it.compilable),
                plausible: sum(|it| it.plausible),
                identical: sum(|it| it.identical),
                timed_out: sum(|it| it.timed_out),
            }
        };
        let hidden = results.iter().filter(|bug| bug.row.line > 0);
        let ranks: Vec<_> = hidden
            .filter_map(|bug| Some(bug.search.as_ref()?.rank))
            .collect();
        let within = |most| ranks.iter().flatten().filter(|&&rank| rank <= most).count();
        Self {
            localisation: (!ranks.is_empty()).then(|| Localisation {
                bugs: ranks.len(),
                first: within(1),
                in_5: within(5),
                in_10: within(10),
            }),
            bugs: total(1),
            width,
            pass_at_k,
            patches: total(usize::MAX),
            results,
        }
    }
}

impl BugResult {
    /// Its patches by kind.
    pub fn counts(&self) -> Counts {
        let count =
            |has: fn(&PatchResult) -> bool| self.patches.iter().filter(|patch| has(patch)).count();
        let passing = count(|patch| patch.status == Some(Status::Plausible));
        Counts {
            generated: self
                .search
                .as_ref()
                .map_or(self.patches.len(), |it| it.tried),
            compilable: count(|it| it.compilable),
            plausible: if self.tests_already_pass { 0 } else { passing },
            identical: count(|it| it.identical),
            timed_out: count(|patch| patch.status == Some(Status::TimedOut)),
        }
    }

    pub(super) fn new(row: &Row) -> Self {
        Self {
            row: row.clone(),
            problem: None,
            tests_already_pass: false,
            patches: Vec::new(),
            samples: 0,
            search: None,
            question: None,
            fingerprint: None,
            conditions: None,
        }
    }

    /// Whether both put the same question to what is, as far as can be told, the same proposer.
    fn asks_as(&self, other: &Self) -> bool {
        (&self.row, &self.question, &self.fingerprint)
            == (&other.row, &other.question, &other.fingerprint)
    }

    fn was_tried(&self) -> bool {
        self.search.is_some() || self.patches.iter().any(|patch| patch.status.is_some())
    }
}

impl PatchResult {
    pub(super) fn new(patch: &Patch, project: &Path, identical: bool) -> Self {
        Self {
            new_line: patch.new_line(),
            diff: patch.diff_in(project),
            identical,
            compilable: false,
            status: None,
            samples: 0,
        }
    }

    pub(super) fn untried(&self) -> Self {
        Self {
            compilable: false,
            status: None,
            ..self.clone()
        }
    }

    pub(super) fn record(&mut self, outcome: &Outcome) {
        self.compilable = outcome.runs.iter().any(|run| run.stage == Stage::Test);
        self.status = Some(outcome.status);
    }
}

impl Store {
    pub fn open(folder: &Path, assumes_unchanged: bool) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let _lock = Lock::new(folder.join(format!(".{FILE}.lock"))).map_err(Error::io(folder))?;
        let path = folder.join(FILE);
        let results = if path.exists() {
            read(&path)?
        } else {
            let mut entries = fs::read_dir(folder).map_err(Error::io(folder))?.flatten();
            // A killed run may have left a part of the file under a longer name.
            if !entries.all(|entry| entry.file_name().to_string_lossy().contains(FILE)) {
                let cause = "holds something other than a benchmark's results";
                return Err(Error::invalid(folder, cause));
            }
            Vec::new()
        };
        let folder = folder.into();
        Ok(Self {
            folder,
            results,
            assumes_unchanged,
            _lock,
        })
    }

    /// This bug as an earlier run left it, if that run tried any of its patches.
    pub fn earlier(&self, bug: &BugResult) -> Option<&BugResult> {
        (self.results.iter()).find(|stored| stored.row.id == bug.row.id && stored.was_tried())
    }

    /// What an earlier run got for the same question, if it may be reused.
    pub fn answer(&self, bug: &BugResult) -> Option<&BugResult> {
        let earlier = self.results.iter().find(|earlier| earlier.asks_as(bug))?;
        self.may_reuse(bug).then_some(earlier)
    }

    /// Takes over the verdicts of an earlier run, as far as its patches are the same. Only a proposer
    /// that may have been edited may have others now, which then replace them.
    pub fn resume(&self, bug: &mut BugResult) -> Result<(), Error> {
        let Some(earlier) = self.earlier(bug) else {
            return Ok(());
        };
        let diffs = bug.patches.iter().map(|patch| &patch.diff);
        let has_same_patches = diffs.eq(earlier.patches.iter().map(|patch| &patch.diff));
        let may_differ = earlier.asks_as(bug) && bug.fingerprint.is_none();
        if earlier.row != bug.row || earlier.search.is_some() || !(has_same_patches || may_differ) {
            return Err(self.other_run(bug));
        }
        if self.verdicts_hold(earlier, bug) {
            bug.tests_already_pass = earlier.tests_already_pass;
            let both = zip(&mut bug.patches, &earlier.patches);
            for (patch, tried) in both.take_while(|(patch, tried)| patch.diff == tried.diff) {
                (patch.compilable, patch.status) = (tried.compilable, tried.status);
            }
        }
        Ok(())
    }

    /// Takes over an earlier run's search for this bug, if there is one that may be reused.
    pub fn resume_search(&self, bug: &mut BugResult) -> Result<bool, Error> {
        match self.earlier(bug) {
            Some(earlier) if !earlier.asks_as(bug) => return Err(self.other_run(bug)),
            Some(earlier) if self.may_reuse(bug) && self.verdicts_hold(earlier, bug) => {
                bug.clone_from(earlier);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn may_reuse(&self, bug: &BugResult) -> bool {
        bug.fingerprint.is_some() || self.assumes_unchanged
    }

    /// The first results did not record their conditions.
    fn verdicts_hold(&self, earlier: &BugResult, bug: &BugResult) -> bool {
        match earlier.conditions {
            None => self.assumes_unchanged && earlier.counts().timed_out == 0,
            Some(_) => earlier.conditions == bug.conditions,
        }
    }

    fn other_run(&self, bug: &BugResult) -> Error {
        let (path, id) = (self.folder.clone(), bug.row.id.clone());
        Error::OtherRun { path, id }
    }

    pub fn save(&mut self, bug: &BugResult) -> Result<(), Error> {
        match self
            .results
            .iter_mut()
            .find(|stored| stored.row.id == bug.row.id)
        {
            Some(earlier) => earlier.clone_from(bug),
            None => self.results.push(bug.clone()),
        }
        let path = self.folder.join(FILE);
        let write = || -> io::Result<()> {
            let results = serde_json::to_value(&self.results)?;
            let json = serde_json::json!({ "format_version": FORMAT_VERSION, "results": results });
            repairkit_atomic::write(&path, format!("{json:#}\n"))
        };
        write().map_err(Error::io(&path))
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

fn read(path: &Path) -> Result<Vec<BugResult>, Error> {
    let damaged = |cause: serde_json::Error| {
        Error::invalid(path, format!("is not a benchmark's results: {cause}"))
    };
    let bytes = fs::read(path).map_err(Error::io(path))?;
    let json: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
    let version = json["format_version"].as_u64().unwrap_or_default();
    if version > FORMAT_VERSION {
        let cause =
            format!("has format version {version}, and this release reads up to {FORMAT_VERSION}");
        return Err(Error::invalid(path, cause));
    }
    Vec::deserialize(&json["results"]).map_err(damaged)
}

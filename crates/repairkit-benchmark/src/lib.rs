#![doc = include_str!("../README.md")]

mod conditions;
mod pass;
mod results;
mod row;
mod unlocated;

use std::fmt::Debug;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use repairkit_core::{FrontEnd, FrontEnds, ParsedFile, Project};
use repairkit_locate::Localisers;
use repairkit_patch::{self as patch, Confinement, FailurePattern, Patch, Validation, validate};
use repairkit_propose::{Candidate, Fingerprint, Proposer, Request, Suggestion, search_width};
use xxhash_rust::xxh3::xxh3_64;

pub use self::pass::{Estimator, PassRates};
use self::results::Store;
pub use self::results::{BugResult, Counts, Localisation, PatchResult, Report};
pub use self::row::Row;
pub use self::unlocated::Searched;

/// What goes wrong with one bug.
type Failure = Box<dyn std::error::Error>;

/// Bugs and how to try them. Start from [`Benchmark::read`] and change fields.
#[derive(Debug)]
#[non_exhaustive]
pub struct Benchmark {
    /// The bugs.
    pub rows: Vec<Row>,
    /// What their project folders are relative to.
    pub folder: PathBuf,
    /// The most patches for a bug. The default is 50.
    pub top: usize,
    /// Whether the proposer's candidates for a given line are independent samples, and not a ranked
    /// list. The first `top` are then all counted, with their repeats and those that the filter drops,
    /// and pass@k is [estimated](Estimator::Unbiased). The default is false.
    pub draws_independently: bool,
    /// The limit for each run of a command, as in [`Validation::timeout`].
    pub timeout: Option<Duration>,
    /// Output of a test command that means failure, as in [`Validation::failure_pattern`].
    pub failure_pattern: Option<FailurePattern>,
    /// What the commands may reach outside their copy.
    pub confinement: Confinement,
    /// Whether every bug is located and searched for as if its row had no line.
    pub hides_lines: bool,
    /// The time for each bug that is searched for. The default is 3 minutes.
    pub budget: Duration,
    /// Whether to take it that a proposer without a [fingerprint](Proposer::fingerprint) is as it was
    /// in an earlier run, and so to keep its answers and searches. The default is false.
    pub assumes_unchanged: bool,
    /// What ranks the lines of a bug that is searched for. The default is the built-in ones.
    pub localisers: Localisers<'static>,
    /// What a search asks about lines while it asks the proposer for whole functions. The default is nothing.
    pub companion: Option<Box<dyn Proposer>>,
    /// How many candidates a search tries at once, if not [its default](repairkit_search::Search::workers).
    pub workers: Option<NonZeroUsize>,
    /// It is set while a search is out of time. Make it the [flag that cancels](repairkit_propose::OpenOptions::cancel)
    /// a slow proposer, and set it together with `cancel`.
    pub stopped: Arc<AtomicBool>,
    /// Set it to stop the run, which then ends in [`Error::Cancelled`].
    pub cancel: Arc<AtomicBool>,
}

/// What a run reports as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The patch with this index has been tried, and the result saved.
    Tried(&'a BugResult, usize),
    /// A bug is done, in this run or an earlier one.
    Done(&'a BugResult),
}

/// Why a benchmark could not be read or run. What goes wrong with one bug is in its result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Invalid { path: PathBuf, cause: String },
    #[error(
        "{}: `{id}` was tried with another row, file, model, budget or number of patches; \
         name another folder",
        path.display()
    )]
    #[non_exhaustive]
    OtherRun { path: PathBuf, id: String },
    #[error("the benchmark was cancelled")]
    Cancelled,
}

impl Benchmark {
    /// Reads a JSON Lines file with a [`Row`] on each line.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Ok(Self {
            rows: row::read(path)?,
            folder: path.parent().unwrap_or(path).into(),
            top: 50,
            draws_independently: false,
            timeout: None,
            failure_pattern: None,
            confinement: Confinement::default(),
            hides_lines: false,
            budget: Duration::from_secs(180),
            assumes_unchanged: false,
            localisers: Localisers::builtin(),
            companion: None,
            workers: None,
            stopped: Arc::default(),
            cancel: Arc::default(),
        })
    }

    /// Generates each bug's patches and tries them all. A request's id is that of its row.
    ///
    /// `out` is a folder that is written after every patch. A run that was stopped goes on from it.
    /// A bug's patches are tried again if its project's files or the time limit have changed.
    pub fn run(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        out: impl AsRef<Path>,
        mut progress: impl FnMut(Event<'_>),
    ) -> Result<Report, Error> {
        let mut store = Store::open(out.as_ref(), self.assumes_unchanged)?;
        let fingerprint = proposer.fingerprint();
        let mut results = Vec::new();
        for row in &self.rows {
            let mut bug = BugResult::new(row);
            bug.fingerprint.clone_from(&fingerprint);
            bug.conditions = Some(conditions::hash(&self.validation(row), out.as_ref()));
            if self.searches(row) {
                self.run_search(proposer, front_ends, &mut bug, &mut store)?;
            } else {
                self.run_at_line(proposer, front_ends, &mut bug, &mut store, &mut progress)?;
            }
            progress(Event::Done(&bug));
            results.push(bug);
        }
        let (estimator, width) = match self.draws_independently {
            true => (Estimator::Unbiased, self.top),
            false => (Estimator::Ranked, search_width(self.top)),
        };
        let given = Vec::from_iter(results.iter().filter(|bug| !self.searches(&bug.row)));
        let rates = PassRates::new(&given, estimator, self.top);
        Ok(Report::new(results, width, rates))
    }

    /// Whether a row's bug is located and searched for, and not repaired at its line.
    pub fn searches(&self, row: &Row) -> bool {
        self.hides_lines || row.line == 0
    }

    fn run_at_line(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        bug: &mut BugResult,
        store: &mut Store,
        progress: &mut impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let patches = (self.generate(proposer, front_ends, store, bug)).unwrap_or_else(|error| {
            bug.question = None;
            bug.problem = Some(error.to_string());
            Vec::new()
        });
        if self.cancel.load(Ordering::SeqCst) {
            return Err(Error::Cancelled);
        }
        // A file that cannot be read now must not cost the verdicts of an earlier run.
        if bug.problem.is_none() || store.earlier(bug).is_none() {
            store.resume(bug)?;
            self.try_rest(&patches, bug, store, progress)?;
            store.save(bug)?;
        }
        Ok(())
    }

    /// A search is saved once it has ended, and a later run takes it over whole or not at all.
    fn run_search(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        bug: &mut BugResult,
        store: &mut Store,
    ) -> Result<(), Error> {
        match self.load(&bug.row, front_ends) {
            Ok((file, _)) if self.companion.is_some() => {
                bug.question = Some(question(proposer, (self.budget, "side by side"), &file))
            }
            Ok((file, _)) => bug.question = Some(question(proposer, self.budget, &file)),
            Err(error) => {
                bug.problem = Some(error.to_string());
                return Ok(());
            }
        }
        if store.resume_search(bug)? {
            return Ok(());
        }
        let searched = self.search(proposer, front_ends, bug);
        if self.cancel.load(Ordering::SeqCst) {
            return Err(Error::Cancelled);
        }
        bug.problem = searched.err().map(|it| it.to_string());
        store.save(bug)
    }

    fn load<'a>(
        &self,
        row: &Row,
        front_ends: &'a FrontEnds,
    ) -> Result<(ParsedFile, &'a dyn FrontEnd), Failure> {
        let path = self.project(row).join(&row.file);
        let front_end = front_ends.for_path(&path)?;
        let file = repairkit_files::load_in(&path, front_end, &Project::on_disk(front_end))
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
        Ok((file, front_end))
    }

    fn generate(
        &self,
        proposer: &dyn Proposer,
        front_ends: &FrontEnds,
        store: &Store,
        bug: &mut BugResult,
    ) -> Result<Vec<Patch>, Failure> {
        let (row, project) = (&bug.row, self.project(&bug.row));
        let (file, front_end) = self.load(row, front_ends)?;
        let mut request = row.request(&file, front_end)?;
        (request.id, request.top) = (row.id.clone(), self.top);
        request.width = (!self.draws_independently).then(|| search_width(self.top));
        bug.question = Some(match self.draws_independently {
            true => question(proposer, (self.top, "samples"), &file),
            false => question(proposer, self.top, &file),
        });
        if let Some(answer) = proposer.identity().and(store.answer(bug)) {
            let again = |stored: &PatchResult| -> Result<Patch, Failure> {
                let edit = file
                    .source()
                    .replace_lines(request.lines(), &stored.new_line)?;
                Ok(Patch::new(file.source(), edit)?)
            };
            bug.samples = answer.samples;
            bug.patches = answer.patches.iter().map(PatchResult::untried).collect();
            return answer.patches.iter().map(again).collect();
        }
        if proposer.reads_failure() {
            request.failure = self.validation(row).failure()?;
        }
        let (found, samples) = match self.draws_independently {
            true => draw(proposer, &request)?,
            false => (proposer.suggest(&request)?, Vec::new()),
        };
        let patches: Vec<_> = found
            .iter()
            .filter_map(Suggestion::patch)
            .cloned()
            .collect();

        let is_fix = row.judge(&file, front_end)?;
        let code = |patch: &Patch| Fingerprint::after(&file, patch.edit(), front_end);
        let untried = |patch: &Patch| {
            let mut result = PatchResult::new(patch, &project, is_fix(patch));
            if self.draws_independently {
                let code = code(patch);
                result.samples = samples.iter().filter(|&&sample| sample == code).count();
            }
            result
        };
        bug.samples = samples.len();
        bug.patches = patches.iter().map(untried).collect();
        Ok(patches)
    }

    fn try_rest(
        &self,
        patches: &[Patch],
        bug: &mut BugResult,
        store: &mut Store,
        progress: &mut impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let Some(done) = bug.patches.iter().position(|it| it.status.is_none()) else {
            return Ok(());
        };
        let (validation, mut saved) = (self.validation(&bug.row), Ok(()));
        let validated = validate(&patches[done..], &validation, |event| match event {
            patch::Event::TestsAlreadyPass => bug.tests_already_pass = true,
            patch::Event::Tried(index, outcome) if saved.is_ok() => {
                bug.patches[done + index].record(outcome);
                saved = store.save(bug);
                progress(Event::Tried(bug, done + index));
            }
            _ => {}
        });
        match validated {
            Err(patch::Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => bug.problem = Some(error.to_string()),
            Ok(_) => {}
        }
        saved
    }

    fn validation(&self, row: &Row) -> Validation {
        let mut validation =
            Validation::new(self.project(row), row.build.as_deref(), Some(&row.test));
        (validation.timeout, validation.cancel) = (self.timeout, self.cancel.clone());
        validation.failure_pattern.clone_from(&self.failure_pattern);
        validation.confinement.clone_from(&self.confinement);
        validation
    }

    fn project(&self, row: &Row) -> PathBuf {
        self.folder.join(&row.project)
    }
}

/// The distinct patches among a proposer's samples, and the code that each sample gives, if it parses.
fn draw(
    proposer: &dyn Proposer,
    request: &Request,
) -> Result<(Vec<Suggestion>, Vec<Option<Fingerprint>>), Failure> {
    let mut samples = proposer.propose(request)?;
    // Keeping the best by score would bias the estimate.
    samples.truncate(request.top);
    let code = |sample: &Candidate| {
        Fingerprint::after(request.file(), &request.edit(sample)?, request.front_end())
    };
    Ok((request.admit(&samples), samples.iter().map(code).collect()))
}

/// A hash of who is asked about which file, and for how many patches or how long.
fn question(proposer: &dyn Proposer, limit: impl Debug, file: &ParsedFile) -> String {
    let identity = proposer.identity().unwrap_or_default();
    hash(&format!("{identity}\0{limit:?}\0{}", file.source().text()))
}

fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

impl Error {
    fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }

    fn invalid(path: &Path, cause: impl Into<String>) -> Self {
        Self::Invalid {
            path: path.into(),
            cause: cause.into(),
        }
    }
}

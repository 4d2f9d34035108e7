//! From a failing test to a patch.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use repairkit_locate::{Sources, Suspect};
use repairkit_patch::Status;
use repairkit_propose::{Proposer, Usage};
use repairkit_repair::Named;
use repairkit_search::{Doubt, Ending, Event, Repair, Search, SideBySide};
use repairkit_seq2seq::Device;
use serde::{Deserialize, Serialize};

use super::commands::{note_end_of_output, note_unpatched};
use super::device::DeviceOption;
use super::locate::NO_SUSPECT;
use super::model::note_usage;
use super::{
    Error, FailingProject, Located, ModelOptions, Monitor, Offer, Result, Toolkit, offer, values,
};

const LINES_SHOWN: usize = 10;
const DOUBTFUL_SHOWN: usize = 5;
/// How long a patch may still be confirmed after a budget that the user has set.
const OVERTIME: Duration = Duration::from_secs(3);

/// What [`Toolkit::repair`] takes. Start from [`RepairOptions::new`] and change fields.
#[derive(Args, Clone, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct RepairOptions {
    /// The project and its tests.
    #[command(flatten)]
    #[serde(flatten)]
    pub failing: FailingProject,
    /// End after this long, counted from the start [default: 180, and then the time to confirm a patch]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    #[serde(deserialize_with = "values::read::seconds")]
    pub budget: Option<Duration>,
    /// What proposes the candidates.
    #[command(flatten)]
    #[serde(flatten)]
    pub model: ModelOptions,
    /// Search with a model of whole functions alone, without the bundled one beside it
    #[arg(long, requires = "model")]
    pub model_only: bool,
    /// Search on until this many patches are recommended [default: 1]
    #[arg(long, value_name = "K")]
    pub top: Option<NonZeroUsize>,
    /// How many candidates are tried at once; use 1 if the tests share a database [default: the cores, up to 8]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Where the model runs.
    #[command(flatten)]
    #[serde(flatten)]
    pub device: DeviceOption,
}

/// What [`Toolkit::repair`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Repaired {
    /// The failing tests, and the ten most suspicious lines.
    #[serde(flatten)]
    pub located: Located,
    /// How many candidates got a verdict.
    pub tried: usize,
    /// What a model of whole functions was asked.
    #[serde(flatten)]
    pub usage: Usage,
    /// Why the search stopped.
    pub ending: Ending,
    /// The recommended patches, best first.
    pub patches: Vec<Passing>,
    /// The likeliest of those that pass with doubts.
    pub doubtful: Vec<Passing>,
    /// Whether [`apply`](Self::apply) has written a patch.
    pub applied: bool,
}

/// A patch that makes the tests pass.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Passing {
    /// The patch.
    #[serde(flatten)]
    pub offer: Offer,
    /// Why its line was suspected.
    pub reasons: Vec<String>,
    /// Whether one of its doubts is that it removes behaviour.
    pub only_disables: bool,
}

impl RepairOptions {
    /// A project, and the shell command that runs its tests.
    pub fn new(project: impl Into<PathBuf>, test: impl Into<String>) -> Self {
        Self {
            failing: FailingProject::new(project, test),
            ..Self::default()
        }
    }
}

impl Toolkit {
    /// Finds the line behind a failing test, and a patch that makes the tests pass. It changes none
    /// of the project's files. A search that is cancelled gives what it has found.
    pub fn repair(&self, options: &RepairOptions, monitor: &Monitor) -> Result<Repaired> {
        options
            .device
            .run(monitor, |device| self.repair_on(device, options, monitor))
    }

    fn repair_on(
        &self,
        device: &Device,
        options: &RepairOptions,
        monitor: &Monitor,
    ) -> Result<Repaired> {
        let (sources, localisers) = options.failing.open(self, device, monitor)?;
        let tracing = options.failing.tracing(true, monitor)?;
        let mut search = Search::new(tracing.validation.clone());
        search.budget = options.budget.unwrap_or(search.budget);
        search.overtime = options.budget.map_or(search.overtime, |_| OVERTIME);
        search.wanted = options.top.map_or(search.wanted, NonZeroUsize::get);
        search.workers = options.jobs.unwrap_or(search.workers);

        let model_monitor = monitor.clone().cancelled_by(search.stopped.clone());
        let open = |language| {
            options
                .model
                .open_for_lines(self, language, device, &model_monitor)
        };
        // A model that is named serves every language, and a wrong name should not wait for the tests.
        let named = options.model.model.as_ref().map(|_| open("")).transpose()?;
        let choose = |suspects: &mut Vec<Suspect>| {
            let mut language = || keep_likeliest_language(suspects, &sources);
            let proposer: Box<dyn Proposer> = match named.map(Named::into_proposer) {
                None => open(language())?.into_proposer(),
                Some(functions) if functions.rewriter().is_some() && !options.model_only => {
                    let lines = options.model.companion(self, language(), device)?;
                    Box::new(SideBySide { lines, functions })
                }
                Some(named) => named,
            };
            monitor.note(format!(
                "trying patches for {} suspicious lines",
                suspects.len()
            ));
            Ok::<_, Error>(proposer)
        };
        options.failing.announce(monitor);
        let attempt = search.repair(
            &tracing,
            &sources,
            &localisers,
            choose,
            progress(search.budget, monitor),
        );
        let attempt = attempt.or_else(|error| monitor.unless_cancelled(Err(error)))?;

        let found = &attempt.found;
        note_usage(found.usage, monitor);
        if attempt.suspects.is_empty() {
            monitor.note(NO_SUSPECT);
        }
        if found.repairs.is_empty()
            && found.doubtful.is_empty()
            && found.ending != Ending::Cancelled
        {
            note_end_of_output(attempt.traced.output(), monitor);
        }
        Ok(Repaired {
            located: Located::new(
                &attempt.traced.run,
                &attempt.suspects,
                LINES_SHOWN,
                &sources,
            ),
            tried: found.tried,
            usage: found.usage,
            ending: found.ending,
            patches: ranked(&found.repairs, search.wanted),
            doubtful: ranked(&found.doubtful, search.wanted.max(DOUBTFUL_SHOWN)),
            applied: false,
        })
    }
}

impl Repaired {
    /// Writes the best recommended patch to its file, if there is one and the monitor has not cancelled.
    pub fn apply(&mut self, monitor: &Monitor) -> Result<()> {
        self.applied = offer::apply(
            self.patches.first().map(|best| &best.offer.patch),
            "",
            monitor,
        )?;
        Ok(())
    }
}

/// A bundled model knows one language.
fn keep_likeliest_language(suspects: &mut Vec<Suspect>, sources: &Sources) -> &'static str {
    let language = |suspect: &Suspect| Some(sources.parse(&suspect.file)?.1.language());
    let likeliest = suspects.first().and_then(language);
    suspects.retain(|suspect| language(suspect) == likeliest);
    likeliest.unwrap_or_default()
}

fn progress(budget: Duration, monitor: &Monitor) -> impl FnMut(Event<'_>) {
    let (mut start, mut tried, total) = (Instant::now(), 0, budget.as_secs());
    let mut has_timed_out = false;
    move |event| match event {
        Event::Unpatched(event) => note_unpatched(event, monitor),
        Event::Traced(traced) => {
            start += traced.waited();
            traced.remark.iter().for_each(|remark| monitor.note(remark));
        }
        Event::Tried(repair, status) => {
            tried += 1;
            if status == Status::TimedOut && !std::mem::replace(&mut has_timed_out, true) {
                monitor.note("a candidate ran out of time; if the mended tests take much longer than now, set --timeout");
            }
            let seconds = start.elapsed().as_secs().min(total);
            monitor.progress(
                "searching, seconds",
                seconds,
                total,
                &format!("{tried} patches tried, "),
            );
            if status == Status::Plausible {
                let (path, line) = (repair.patch.path().display(), repair.patch.line());
                let but = if repair.doubts.is_empty() {
                    ""
                } else {
                    ", with doubts"
                };
                monitor.note(format!("a patch for {path}:{line} passes{but}"));
            }
        }
        Event::Slow(why) => monitor.note(why),
        Event::Skipped(error) => monitor.note(format!("skipped: {error}")),
        _ => {}
    }
}

fn ranked(repairs: &[Repair], most: usize) -> Vec<Passing> {
    let passing = |(rank, repair): (usize, &Repair)| Passing {
        offer: Offer::new(
            rank,
            &repair.patch,
            repair.score,
            Some(Status::Plausible),
            &repair.doubts,
        ),
        reasons: repair.suspect.reasons.clone(),
        only_disables: (repair.doubts.iter())
            .any(|doubt| matches!(doubt, Doubt::RemovesBehaviour(_))),
    };
    (1..=most).zip(repairs).map(passing).collect()
}

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use repairkit_benchmark::{
    self as benchmark, BugResult, Counts, Error, Estimator, Event, Localisation, PassRates, Report,
};
use repairkit_patch::FailurePattern;
use repairkit_propose::Proposer;
use repairkit_score::Predictions;
use repairkit_seq2seq::Device;

use crate::cli::output::{Format, note, percent, row, table, visible};
use crate::cli::{Result, Status, Toolkit, interrupt, terminal};
use crate::workflow::{Allowances, DeviceOption, ModelOptions, Reuse};

/// Try a model's patches on bugs that have tests; the same command goes on after Ctrl-C
#[derive(Args)]
#[command(after_help = "Example:
  repairkit benchmark examples/java/bugs.jsonl --timeout 10 --out results

Without --model, the bundled model of the first row's language is used.
The commands in ROWS are run as they stand, in a scratch copy of each project.")]
pub struct Benchmark {
    /// JSON Lines with `id`, `project`, `file`, `line`, `build`, `test` and `fix`
    rows: PathBuf,
    /// The folder that keeps every patch and its status
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
    /// Search with a model of whole functions alone, without the bundled one beside it
    #[arg(long, requires = "model")]
    model_only: bool,
    /// Try these candidates in place of a model's: JSON Lines with a row's `id` and `candidates`
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    predictions: Option<PathBuf>,
    /// The most patches for each bug
    #[arg(long, value_name = "K", default_value_t = 50, value_parser = crate::workflow::values::candidates)]
    top: usize,
    /// The candidates of --predictions or exec:COMMAND are independent samples: count the first --top with their repeats, and estimate pass@k without bias
    #[arg(long, conflicts_with_all = ["locate", "ranker"])]
    independent: bool,
    /// The limit for each run of a command [default: 5 times the unpatched run, and at least 30]
    #[arg(long, value_name = "SECONDS", value_parser = crate::workflow::values::seconds)]
    timeout: Option<Duration>,
    /// Output of a test command that means failure whatever its status, as a regular expression
    #[arg(long, value_name = "PATTERN")]
    fail_on: Option<FailurePattern>,
    #[command(flatten)]
    allowances: Allowances,
    /// Hide each row's line, and locate and search for the bug as `repair` does; a row without a line always is
    #[arg(long, conflicts_with = "predictions")]
    locate: bool,
    /// The time for each bug that is searched for
    #[arg(long, value_name = "SECONDS", default_value = "180", value_parser = crate::workflow::values::seconds)]
    budget: Duration,
    #[command(flatten)]
    reuse: Reuse,
    /// How many candidates a search tries at once [default: the cores, up to 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    device: DeviceOption,
}

impl Benchmark {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        self.device.run(&terminal::monitor(), |device| {
            self.run_on(device, toolkit, format)
        })
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        let mut benchmark = benchmark::Benchmark::read(&self.rows)?;
        (benchmark.hides_lines, benchmark.budget) = (self.locate, self.budget);
        benchmark.draws_independently = self.independent;
        let is_program = |name: &PathBuf| name.to_string_lossy().starts_with("exec:");
        let may_sample = self.predictions.is_some() || self.model.model.iter().any(is_program);
        if self.independent && !may_sample {
            let refusal = "--independent needs --predictions or --model exec:COMMAND, since other \
                           models give a ranked list without repeats";
            return Err(refusal.into());
        }
        let front_ends = &toolkit.front_ends;
        let monitor = terminal::cancellable_monitor();
        let (recorded, named);
        let proposer: &dyn Proposer = if let Some(path) = &self.predictions {
            recorded = Predictions::read(path)?.into_proposer(&toolkit.representations)?;
            &recorded
        } else {
            let language = front_ends.for_path(&benchmark.rows[0].file)?.language();
            interrupt::watch(&benchmark.stopped);
            let monitor = monitor.clone().cancelled_by(benchmark.stopped.clone());
            named = self
                .model
                .open_for_lines(toolkit, language, device, &monitor)?;
            let searches = benchmark.rows.iter().any(|row| benchmark.searches(row));
            if searches && !self.model_only && named.proposer().rewriter().is_some() {
                benchmark.companion = Some(self.model.companion(toolkit, language, device)?);
            }
            named.proposer()
        };
        (benchmark.top, benchmark.timeout) = (self.top, self.timeout);
        (benchmark.failure_pattern, benchmark.cancel) = (self.fail_on.clone(), monitor.flag());
        benchmark.workers = self.jobs;
        benchmark.confinement = self.allowances.confinement();
        benchmark.assumes_unchanged = self.reuse.assume_unchanged;
        let searched = benchmark.rows.iter().filter(|row| benchmark.searches(row));
        let languages: BTreeSet<_> = searched
            .filter_map(|row| Some(front_ends.for_path(&row.file).ok()?.language()))
            .collect();
        toolkit.add_localisers(&mut benchmark.localisers, languages, device)?;

        let (mut done, total) = (0, (benchmark.rows.len() * self.top) as u64);
        let show = |done| monitor.progress("trying patches", done, total, "");
        let progress = move |event: Event<'_>| match event {
            Event::Tried(_, index) => show(done + index as u64 + 1),
            Event::Done(bug) => {
                done += self.top as u64;
                show(done);
                if let Some(problem) = &bug.problem {
                    note(format!("{}: {problem}", visible(&bug.row.id)));
                }
            }
            _ => {}
        };
        let report = match benchmark.run(proposer, front_ends, &self.out, progress) {
            Err(Error::Cancelled) => {
                note(match proposer.fingerprint() {
                    Some(_) => "stopped; the same command goes on from there",
                    None => "stopped; with --assume-unchanged, the same command goes on from there",
                });
                return Ok(Status::Interrupted);
            }
            report => report?,
        };
        if report.results.iter().all(|bug| bug.problem.is_some()) {
            return Err("no bug could be tried".into());
        }
        format.print(&report, |out| write(out, &report))?;
        Ok(Status::Success)
    }
}

fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let counted = |name: &str, counts: Counts| {
        row![
            name,
            counts.generated,
            counts.compilable,
            counts.plausible,
            counts.identical
        ]
    };
    let mut rows = vec![row![
        "",
        "generated",
        "compilable",
        "plausible",
        "identical"
    ]];
    for bug in &report.results {
        rows.push(counted(&label(bug), bug.counts()));
    }
    rows.push(Vec::new());
    rows.push(counted("patches", report.patches));
    let bugs = format!("bugs, of {}", report.results.len());
    rows.push(counted(&bugs, report.bugs));
    if let Some(rates) = &report.pass_at_k {
        let width = report.width;
        writeln!(
            out,
            "a line's patches are filtered from {width} candidates\n"
        )?;
        write_rates(out, rates)?;
    }
    table(out, 1, &rows)?;
    if let count @ 1.. = report.patches.timed_out {
        writeln!(
            out,
            "\n{count} patches ran out of time; another --timeout tries them again"
        )?;
    }
    if report.results.iter().any(|bug| bug.search.is_some()) {
        // With its line given, a bug's identical patch need not be a plausible one.
        let tried = report.results.iter().filter(|bug| !bug.tests_already_pass);
        let others = (tried.flat_map(|it| &it.patches))
            .filter(|patch| {
                patch.status == Some(repairkit_patch::Status::Plausible) && !patch.identical
            })
            .count();
        writeln!(
            out,
            "\n{others} patches pass the tests and are not the developer's"
        )?;
    }
    match report.localisation {
        Some(Localisation {
            bugs,
            first,
            in_5,
            in_10,
            ..
        }) => writeln!(
            out,
            "of {bugs} hidden lines, {first} were ranked first, {in_5} in the first 5 and {in_10} in the first 10"
        ),
        None => Ok(()),
    }
}

fn write_rates(out: &mut dyn Write, rates: &PassRates) -> io::Result<()> {
    let how = match rates.estimator {
        Estimator::Unbiased => "from independent samples, by the unbiased estimator",
        _ => "counted among the first k of a ranked list",
    };
    writeln!(
        out,
        "pass@k of {} bugs with a given line, {how}",
        rates.bugs
    )?;
    let cuts = rates.plausible.keys().map(|k| format!("@{k}"));
    let mut rows = vec![[row![""], cuts.collect()].concat()];
    for (name, scores) in [
        ("plausible", &rates.plausible),
        ("identical", &rates.identical),
    ] {
        let shares = scores.values().map(|score| percent(score.value));
        rows.push([row![name], shares.collect()].concat());
    }
    table(out, 1, &rows)?;
    writeln!(out)
}

fn label(bug: &BugResult) -> String {
    let remark = match bug.problem {
        Some(_) => " (could not be tried)".into(),
        None if bug.tests_already_pass => " (its tests pass unpatched)".into(),
        None => (bug.search.as_ref().and_then(|it| it.rank))
            .map_or_else(String::new, |rank| format!(" (line ranked {rank})")),
    };
    format!("{}{remark}", bug.row.id)
}

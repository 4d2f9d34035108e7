use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use clap::Args;
use repairkit_locate::{Suspect, Traced};
use repairkit_patch::Status as Verdict;
use repairkit_search::{Doubt, Ending, Event, Found, Search};
use repairkit_seq2seq::{Device, DeviceChoice};
use serde::Serialize;

use super::fix::Offer;
use super::locate::{self, Failure, Located};
use crate::cli::device::{DeviceParser, on_device, tell_unless_cpu};
use crate::cli::interrupt::Watch;
use crate::cli::meter::Meter;
use crate::cli::model::ModelOptions;
use crate::cli::options;
use crate::cli::output::{Format, comment, note};
use crate::cli::project::tell;
use crate::cli::{Result, Status, Toolkit};

const LINES_SHOWN: usize = 10;
const DOUBTFUL_SHOWN: usize = 5;

/// Find a patch that makes failing tests pass, without being told the line
#[derive(Args)]
#[command(after_help = "Examples:
  repairkit repair --test 'npm test'
  repairkit repair --build 'javac -d out *.java' --test 'java -ea -cp out CartTest' --apply

All commands run in scratch copies, and can change nothing else. Ctrl-C prints what has been found.
The exit status is 0 with a recommended patch, 1 with none or only doubtful ones, and 2 for an error, such as tests that pass.")]
#[command(mut_arg("test", |it| it.required(true)))]
pub struct Repair {
    #[command(flatten)]
    failure: Failure,
    /// Start no candidate after this long, counted from the start
    #[arg(long, value_name = "SECONDS", default_value = "180", value_parser = options::seconds)]
    budget: Duration,
    #[command(flatten)]
    model: ModelOptions,
    /// Search on until this many patches are recommended
    #[arg(long, value_name = "K", default_value = "1")]
    top: NonZeroUsize,
    /// How many candidates are tried at once; use 1 if the tests share a database [default: the cores, up to 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the best recommended patch to its file
    #[arg(long)]
    apply: bool,
    /// Where the model runs
    #[arg(long, default_value = "cpu", value_parser = DeviceParser)]
    device: DeviceChoice,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    located: Located,
    tried: usize,
    ending: Ending,
    patches: Vec<Passing>,
    doubtful: Vec<Passing>,
    applied: bool,
}

#[derive(Serialize)]
struct Passing {
    #[serde(flatten)]
    offer: Offer,
    /// Why its line was suspected.
    reasons: Vec<String>,
    only_disables: bool,
}

impl Repair {
    pub fn run(self, toolkit: &Toolkit, format: Format) -> Result {
        on_device(self.device, |device| self.run_on(device, toolkit, format))
    }

    fn run_on(&self, device: &Device, toolkit: &Toolkit, format: Format) -> Result {
        tell_unless_cpu(self.device, device);
        let (start, watch) = (Instant::now(), Watch::start());
        let sources = self.failure.sources(toolkit)?;
        let localisers = self.failure.localisers(&sources)?;
        let (mut search, mut options) = (
            Search::new(self.failure.validation(&watch)),
            self.model.open_options(),
        );
        options.cancel = search.stopped.clone();
        let open = |language| {
            self.model
                .open_for_lines(toolkit, language, &options, device)
        };
        // A model that is named serves every language, and a wrong name should not wait for the tests.
        let named = self.model.model.as_ref().map(|_| open("")).transpose()?;

        let tracing = self.failure.tracing(&watch);
        let Some(traced) = locate::trace(&tracing, &sources, &watch)? else {
            return Ok(Status::Interrupted);
        };
        let mut suspects = locate::rank(localisers, &traced.run, &sources, toolkit, device)?;
        if suspects.is_empty() {
            traced.require_code_ran()?;
        }
        let located = Located::new(
            &traced.run,
            &suspects[..LINES_SHOWN.min(suspects.len())],
            &sources,
        );

        let language = |it: &Suspect| sources.parse(&it.file).map(|it| it.1.language());
        let likeliest = suspects.first().and_then(language);
        let named = match named {
            Some(named) => Some(named),
            None => {
                suspects.retain(|it| language(it) == likeliest);
                likeliest.map(open).transpose()?
            }
        };
        search.budget = self
            .budget
            .saturating_add(traced.waited())
            .saturating_sub(start.elapsed());
        (search.wanted, search.workers) = (self.top.get(), self.jobs.unwrap_or(search.workers));
        let found = match named.filter(|_| !suspects.is_empty()) {
            Some(named) => {
                note(format!(
                    "trying patches for {} suspicious lines",
                    suspects.len()
                ));
                let progress = self.progress(start + traced.waited());
                Some(search.run(&traced, &suspects, &sources, named.proposer(), progress)?)
            }
            None => None,
        };
        self.finish(located, found, &traced, &watch, format)
    }

    fn progress(&self, start: Instant) -> impl FnMut(Event<'_>) {
        let total = self.budget.as_secs();
        let (mut meter, mut tried) = (Meter::new("searching, seconds", total), 0);
        move |event| match event {
            Event::Tried(repair, verdict) => {
                tried += 1;
                meter.show(
                    start.elapsed().as_secs().min(total),
                    total,
                    format!("{tried} patches tried, "),
                );
                if verdict == Verdict::Plausible {
                    let (path, line) = (repair.patch.path().display(), repair.patch.line());
                    let but = if repair.doubts.is_empty() {
                        ""
                    } else {
                        ", with doubts"
                    };
                    meter.note(format!("a patch for {path}:{line} passes{but}"));
                }
            }
            Event::Skipped(error) => meter.note(format!("skipped a line: {error}")),
            _ => {}
        }
    }

    fn finish(
        &self,
        located: Located,
        found: Option<Found>,
        traced: &Traced,
        watch: &Watch,
        format: Format,
    ) -> Result {
        let repairs = found.as_ref().map_or(&[][..], |it| &it.repairs);
        let passing = |(index, it): (usize, &repairkit_search::Repair)| Passing {
            offer: Offer::new(
                index + 1,
                &it.patch,
                it.score,
                Some(Verdict::Plausible),
                &it.doubts,
            ),
            reasons: it.suspect.reasons.clone(),
            only_disables: (it.doubts.iter())
                .any(|doubt| matches!(doubt, Doubt::RemovesBehaviour(_))),
        };
        let ending = match &found {
            _ if watch.is_interrupted() => Ending::Cancelled,
            Some(found) => found.ending,
            None => Ending::OutOfCandidates,
        };
        let doubtful = found.iter().flat_map(|found| &found.doubtful);
        let chosen = repairs
            .first()
            .filter(|_| self.apply && ending != Ending::Cancelled);
        let applied = chosen.map(|it| it.patch.apply()).transpose();
        let report = Report {
            located,
            tried: found.as_ref().map_or(0, |it| it.tried),
            ending,
            patches: repairs.iter().enumerate().map(passing).collect(),
            doubtful: doubtful
                .take(self.top.get().max(DOUBTFUL_SHOWN))
                .enumerate()
                .map(passing)
                .collect(),
            applied: matches!(applied, Ok(Some(()))),
        };
        format.print(&report, |out| report.write(out))?;
        applied?;
        chosen
            .iter()
            .for_each(|it| note(format!("patched {}", it.patch.path().display())));
        if found.is_none() {
            note(locate::NO_SUSPECT);
        }
        if repairs.is_empty() && report.doubtful.is_empty() && ending != Ending::Cancelled {
            tell::end_of_output(traced.output());
        }
        Ok(match ending {
            Ending::Cancelled => Status::Interrupted,
            _ if repairs.is_empty() => Status::Negative,
            _ => Status::Success,
        })
    }
}

impl Report {
    /// `git apply` and `patch` pass over the lines that start with `#`.
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.located.write_tests(out)?;
        let mended = match self.located.failing_tests.len() {
            1 => "the failing test".into(),
            count => format!("all {count} failing tests"),
        };
        for Passing { offer, reasons, .. } in &self.patches {
            let Offer {
                rank,
                path,
                line,
                patch,
                ..
            } = offer;
            comment(
                out,
                format!("{rank}. {path}:{line} mends {mended}, and the full commands passed twice"),
            )?;
            comment(out, format!("   suspected: {}", reasons.join("; ")))?;
            out.write_all(&patch.diff_bytes())?;
        }
        self.doubtful
            .iter()
            .try_for_each(|passing| passing.offer.write_doubtful(out))?;
        let tried = self.tried;
        if !self.patches.is_empty() {
            return comment(
                out,
                format!(
                    "{tried} tried. Passing tests do not prove a patch right: read it before you keep it."
                ),
            );
        }
        let verdict = if self.doubtful.is_empty() {
            "passed"
        } else {
            "passed without doubts"
        };
        let why = match self.ending {
            Ending::OutOfTime => " within the budget",
            Ending::Cancelled => " before the search was stopped",
            Ending::Flaky => ", and none can until the tests fail steadily",
            _ => "",
        };
        comment(
            out,
            format!("none of {tried} patches {verdict}{why}. The most suspicious lines:"),
        )?;
        self.located.write_lines(out, "#   ")
    }
}

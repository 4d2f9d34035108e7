//! From a candidate to its verdict: a fast screen, and then the user's own commands.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard, RwLock};
use repairkit_core::FrontEnd;
use repairkit_locate::{NodeAgent, Plan, Recorder, Sources, Traced, Tracing};
use repairkit_patch::{Command, Outcome, Patch, Scratch, Stage, Status, Validation, last_lines};

use crate::appeals::Appeals;
use crate::conversation::{Feedback, describe};
use crate::judge::{Judge, QuickCheck};
use crate::minimise::minimise;
use crate::screen::{Screen, Screens, Shortcut, Throughput, WorkerContext};
use crate::{Doubt, Error, Repair};

/// What a worker says of a batch.
pub(crate) enum Reply {
    Tried(Repair, Status),
    /// It cannot be tried with others.
    Deferred(Repair),
    /// Why candidates are tried in a slow way.
    Slow(String),
    Done(Result<(), Error>),
    /// The rewriter has answered a request, or has failed to.
    Asked(Option<repairkit_propose::Error>),
    /// A thread that asked it has ended.
    Silent(Result<(), Error>),
}

/// What the workers share.
pub(crate) struct Trials<'a> {
    validation: &'a Validation,
    /// The same commands, cancelled when the search is over.
    screening: Validation,
    traced: &'a Traced,
    sources: &'a Sources<'a>,
    wanted: usize,
    /// Those of the patches that are recommended.
    scores: Mutex<Vec<f64>>,
    /// The copy for full runs. Screens hold it for reading, so that a full run has the machine's
    /// ports to itself.
    full: RwLock<Option<Scratch>>,
    /// The copy for a rewriter's patches. It is used under the lock of `full`.
    recorder: Mutex<Option<Recorder>>,
    shortcut: Mutex<Option<Shortcut>>,
    throughput: Throughput,
    judge: Mutex<Judge<'a>>,
    appeals: Mutex<Appeals>,
    is_flaky: AtomicBool,
    /// Whether a patch has passed whose only doubt is that it is unlikely. One of those is enough.
    has_unlikely: AtomicBool,
}

impl<'a> Trials<'a> {
    pub fn new(
        validation: &'a Validation,
        stopped: Arc<AtomicBool>,
        wanted: usize,
        traced: &'a Traced,
        sources: &'a Sources<'a>,
    ) -> Self {
        let mut screening = validation.clone();
        stopped.store(false, Ordering::SeqCst);
        screening.cancel = stopped;
        Self {
            validation,
            screening,
            traced,
            sources,
            wanted,
            scores: Mutex::default(),
            throughput: Throughput::default(),
            full: RwLock::default(),
            recorder: Mutex::default(),
            shortcut: Mutex::default(),
            judge: Mutex::new(Judge::of_run(
                validation,
                &traced.outcome,
                &traced.run,
                sources,
            )),
            appeals: Mutex::new(Appeals::new()),
            is_flaky: AtomicBool::new(false),
            has_unlikely: AtomicBool::new(false),
        }
    }

    /// Cancels the screens. A candidate that has passed its screen still gets its verdict.
    pub fn stop(&self) {
        self.screening.cancel.store(true, Ordering::SeqCst);
    }

    pub fn is_stopped(&self) -> bool {
        self.screening.cancel.load(Ordering::SeqCst)
    }

    /// Whether the tests have passed without a patch.
    pub fn is_flaky(&self) -> bool {
        self.is_flaky.load(Ordering::SeqCst)
    }

    pub fn has_unlikely(&self) -> bool {
        self.has_unlikely.load(Ordering::SeqCst)
    }

    /// For a run that ends with the search.
    pub fn tracing(&self) -> Tracing {
        Tracing::new(self.screening.clone())
    }

    pub fn appeals(&self) -> MutexGuard<'_, Appeals> {
        self.appeals.lock()
    }

    /// Whether no further patch is wanted.
    pub fn is_over(&self) -> bool {
        self.is_stopped() || self.is_flaky() || self.scores().len() >= self.wanted
    }

    /// Tries a rewriter's patch with the user's commands. One that passes is cut down and judged.
    pub fn try_rewritten(&self, repair: &mut Repair) -> Result<(Status, Feedback), Error> {
        let (_alone, mut recorder) = (self.full.write(), self.recorder.lock());
        let recorder = match &mut *recorder {
            Some(recorder) => recorder,
            empty => empty.insert(Recorder::new(&self.screening, self.sources)?),
        };
        let (copy, baseline) = (recorder.copy(), &self.traced.outcome);
        let attempt = |patch: &Patch, adjust: &dyn Fn(&mut Command)| {
            (self.screening).attempt_afresh(copy, std::slice::from_ref(patch), baseline, adjust)
        };
        let (outcome, run) =
            recorder.record(self.sources, |adjust| attempt(&repair.patch, adjust))?;
        if let Some(failed) = outcome.runs.last().filter(|_| !outcome.passed()) {
            let failure = run.failures(self.sources).into_iter().next();
            let reason = match &failure {
                Some(failure) if outcome.status != Status::TimedOut => format!(
                    "With that, the test `{}` fails:\n\n{}",
                    failure.test,
                    describe(failure)
                ),
                _ => format!(
                    "With that, the {} ends so ({outcome}):\n\n{}",
                    failed.stage,
                    last_lines(&failed.output, 30).join("\n")
                ),
            };
            let mut frames = failure.map_or(Vec::new(), |failure| failure.frames);
            frames.retain(|frame| {
                [&run, &self.traced.run]
                    .iter()
                    .all(|run| self.sources.may_change(&frame.path, run))
            });
            return Ok((outcome.status, Feedback { reason, frames }));
        }
        // Once the budget is spent, the patch is judged as it then stands.
        repair.patch = minimise(
            &repair.patch,
            &|path| self.front_end(path),
            |smaller| match attempt(smaller, &|_| {}) {
                Err(repairkit_patch::Error::Cancelled) => Ok(false),
                outcome => Ok(outcome?.passed()),
            },
        )?;
        repair.doubts = self.doubts(&repair.patch, &outcome, copy, &mut |_| Ok(None))?;
        let reason = match repair.doubts.first() {
            Some(doubt) => format!("That passes the tests, but {doubt}."),
            None => {
                self.scores().push(repair.score);
                "That passes. Find another way to mend it.".into()
            }
        };
        Ok((outcome.status, reason.into()))
    }

    /// How many candidates a worker should be handed at once.
    pub fn batch_size(&self) -> usize {
        self.throughput.batch_size()
    }

    /// One worker's life. It gets ready while the proposer is first asked.
    pub fn serve(&self, mut next: impl FnMut() -> Option<Vec<Repair>>, reply: impl Fn(Reply)) {
        let served = self.copy().and_then(|copy| {
            let context = WorkerContext {
                validation: &self.screening,
                traced: self.traced,
                sources: self.sources,
                copy: &copy,
            };
            let mut screens = Screens::new(context, &self.shortcut, &self.throughput)?;
            while let Some(batch) = next() {
                let (start, is_appeal) = (
                    Instant::now(),
                    batch.iter().any(|candidate| candidate.is_appeal),
                );
                let judged = self.judge_all(&mut screens, batch, &reply);
                if is_appeal {
                    self.appeals().close(start.elapsed());
                }
                screens
                    .take_remarks()
                    .for_each(|why| reply(Reply::Slow(why)));
                reply(Reply::Done(judged));
            }
            Ok(())
        });
        let mut error = served.err();
        while next().is_some() {
            let cancelled = repairkit_patch::Error::Cancelled.into();
            reply(Reply::Done(Err(error.take().unwrap_or(cancelled))));
        }
    }

    fn judge_all(
        &self,
        screens: &mut Screens,
        batch: Vec<Repair>,
        reply: &impl Fn(Reply),
    ) -> Result<(), Error> {
        let (mut alone, mut batch): (Vec<_>, Vec<_>) = batch
            .into_iter()
            .partition(|candidate| candidate.delay.is_some());
        let verdicts = {
            let _beside_others = self.full.read();
            batch.retain(|repair| !self.is_outranked(repair));
            screens.screen_batch(&batch, self.sources)?
        };
        let (delay, is_batch) = (self.throughput.speedup().ln(), batch.len() > 1);
        for (index, mut candidate) in batch.into_iter().enumerate() {
            match verdicts.get(&index) {
                None if is_batch => {
                    candidate.delay = Some(delay);
                    reply(Reply::Deferred(candidate));
                }
                None | Some(Status::Plausible) => alone.push(candidate),
                Some(&status) => {
                    if screens.may_err(status) {
                        self.appeals().lodge(&candidate);
                    }
                    reply(Reply::Tried(candidate, status));
                }
            }
        }
        alone.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
        for mut candidate in alone {
            if self.is_outranked(&candidate) || self.is_flaky() {
                break;
            }
            if candidate.is_unlikely && self.has_unlikely() {
                continue;
            }
            let status;
            (status, candidate.doubts) = self.verdict(screens, &candidate)?;
            if status == Status::Plausible && candidate.doubts.is_empty() {
                if candidate.is_unlikely {
                    candidate.doubts.push(Doubt::Unlikely);
                    self.has_unlikely.store(true, Ordering::SeqCst);
                } else {
                    self.scores().push(candidate.score);
                }
            }
            if !candidate.is_appeal || status == Status::Plausible {
                reply(Reply::Tried(candidate, status));
            }
        }
        Ok(())
    }

    /// Whether enough patches have passed that come before it.
    fn is_outranked(&self, candidate: &Repair) -> bool {
        let scores = self.scores();
        scores
            .iter()
            .filter(|score| **score >= candidate.priority())
            .count()
            >= self.wanted
    }

    fn scores(&self) -> MutexGuard<'_, Vec<f64>> {
        self.scores.lock()
    }

    fn copy(&self) -> Result<Scratch, Error> {
        let copy = match Screens::have_shortcut(self.traced) {
            true => Scratch::following(&self.traced.copy)?,
            false => self.validation.scratch()?,
        };
        copy.restore(&self.screening.cancel)?;
        Ok(copy)
    }

    fn verdict(
        &self,
        screens: &mut Screens,
        candidate: &Repair,
    ) -> Result<(Status, Vec<Doubt>), Error> {
        let patch = &candidate.patch;
        let screen = match candidate.is_appeal {
            true if !screens.are_isolated() => Screen::Passed,
            true => screens.hear_appeal(patch)?,
            false => {
                let _beside_others = self.full.read();
                screens.screen(Some(patch))?
            }
        };
        if let Screen::Rejected(status) = screen {
            if !candidate.is_appeal && screens.may_err(status) {
                self.appeals().lodge(candidate);
            }
            return Ok((status, Vec::new()));
        }
        let mut full = self.full.write();
        let screen = match screen {
            Screen::Clashed => screens.screen(Some(patch))?,
            screen => screen,
        };
        if screen != Screen::Passed {
            return Ok((screen.status(), Vec::new()));
        }
        let copy = match &mut *full {
            Some(copy) => copy,
            empty => empty.insert(self.validation.scratch()?),
        };
        let outcome = self.first_full_run(
            copy,
            patch,
            screens.skip_node_tests() && !candidate.is_appeal,
        )?;
        if outcome.status != Status::Plausible {
            return Ok((outcome.status, Vec::new()));
        }
        let is_trusted = screens.are_quick() && !candidate.is_appeal;
        let mut quick = |patch: Option<&Patch>| match is_trusted.then(|| screens.screen(patch)) {
            // The budget has ended the screens, but this patch is still to be judged.
            Some(Err(error)) if error.is_cancelled() => Ok(None),
            screened => Ok(screened.transpose()?.map(|screen| screen == Screen::Passed)),
        };
        Ok((
            Status::Plausible,
            self.doubts(patch, &outcome, copy, &mut quick)?,
        ))
    }

    fn doubts(
        &self,
        patch: &Patch,
        passed: &Outcome,
        copy: &Scratch,
        quick: QuickCheck,
    ) -> Result<Vec<Doubt>, Error> {
        let front_end = |path: &Path| self.front_end(path);
        let mut judge = self.judge.lock();
        let mut doubts = match judge.doubts(patch, &front_end, passed, copy, quick) {
            Err(error) if error.is_cancelled() => vec![Doubt::Unconfirmed],
            doubts => doubts?,
        };
        let pass_alone = self
            .shortcut
            .lock()
            .as_ref()
            .is_some_and(|shortcut| shortcut.pass_alone);
        doubts.extend((pass_alone && !judge.is_flaky()).then_some(Doubt::OrderDependent));
        self.is_flaky.store(judge.is_flaky(), Ordering::SeqCst);
        Ok(doubts)
    }

    pub fn front_end(&self, path: &Path) -> Option<&'a dyn FrontEnd> {
        Some(self.sources.parse(self.sources.find(path)?)?.1)
    }

    /// Most patches that mend one test break another, and need not sit through the rest.
    fn first_full_run(
        &self,
        copy: &Scratch,
        patch: &Patch,
        can_stop_early: bool,
    ) -> Result<Outcome, Error> {
        let (patches, baseline) = (std::slice::from_ref(patch), &self.traced.outcome);
        if can_stop_early {
            let (agent, mut plan) = (NodeAgent::install(copy)?, Plan::default());
            plan.stops_at_failure = true;
            agent.prepare(&plan)?;
            let preload = |command: &mut Command| {
                if command.stage == Stage::Test {
                    command.env = agent.preload().into();
                }
            };
            let outcome = self
                .validation
                .attempt_afresh(copy, patches, baseline, preload)?;
            if !outcome.passed() {
                return Ok(outcome);
            }
        }
        Ok(self
            .validation
            .attempt_afresh(copy, patches, baseline, |_| {})?)
    }
}

//! From a candidate to its verdict: a fast screen, and then the user's own commands.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use repairkit_locate::{NodeAgent, Plan, Sources, Traced};
use repairkit_patch::{Command, Patch, Scratch, Stage, Status, Validation};

use crate::disabling::only_disables;
use crate::screen::{Pace, Screen, Screens, Setting, Shortcut};
use crate::{Error, Repair, Search};

/// One lucky run of a flaky test must not be enough.
const CONFIRMATIONS: usize = 2;

/// What a worker says of a batch.
pub(crate) enum Reply {
    Tried(Repair, Status),
    /// It cannot be tried with others.
    Deferred(Repair),
    Done(Result<(), Error>),
}

/// What the workers share.
pub(crate) struct Trials<'a> {
    validation: &'a Validation,
    /// The same commands, cancelled when the search is over.
    screening: Validation,
    traced: &'a Traced,
    sources: &'a Sources<'a>,
    wanted: usize,
    /// Those of the patches that pass, and do more than disable code.
    scores: Mutex<Vec<f64>>,
    /// The copy for full runs. Screens hold it for reading, so that a full run has the machine's
    /// ports to itself.
    full: RwLock<Option<Scratch>>,
    shortcut: Mutex<Option<Shortcut>>,
    pace: Pace,
    /// Whether the unpatched failure has been seen a second time.
    is_steady: AtomicBool,
}

impl<'a> Trials<'a> {
    pub fn new(search: &'a Search, traced: &'a Traced, sources: &'a Sources<'a>) -> Self {
        let mut screening = search.validation.clone();
        search.stopped.store(false, Ordering::SeqCst);
        screening.cancel = search.stopped.clone();
        Self {
            validation: &search.validation,
            screening,
            traced,
            sources,
            wanted: search.wanted,
            scores: Mutex::default(),
            pace: Pace::default(),
            full: RwLock::default(),
            shortcut: Mutex::default(),
            is_steady: AtomicBool::new(false),
        }
    }

    /// Cancels the screens. A candidate that has passed its screen still gets its verdict.
    pub fn stop(&self) {
        self.screening.cancel.store(true, Ordering::SeqCst);
    }

    pub fn is_stopped(&self) -> bool {
        self.screening.cancel.load(Ordering::SeqCst)
    }

    /// How many candidates a worker should be handed at once.
    pub fn batch_size(&self) -> usize {
        self.pace.batch_size()
    }

    /// One worker's life. It gets ready while the proposer is first asked.
    pub fn serve(&self, mut next: impl FnMut() -> Option<Vec<Repair>>, reply: impl Fn(Reply)) {
        let served = self.copy().and_then(|copy| {
            let setting = Setting {
                validation: &self.screening,
                traced: self.traced,
                copy: &copy,
            };
            let mut screens = Screens::new(setting, &self.shortcut, &self.pace)?;
            while let Some(batch) = next() {
                reply(Reply::Done(self.judge_all(&mut screens, batch, &reply)));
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
        let (mut alone, mut batch): (Vec<_>, Vec<_>) =
            batch.into_iter().partition(|it| it.delay.is_some());
        let verdicts = {
            let _beside_others = self.full.read();
            batch.retain(|it| !self.is_outranked(it));
            screens.sift(&batch, self.sources)?
        };
        let (delay, is_batch) = (self.pace.speedup().ln(), batch.len() > 1);
        for (index, mut candidate) in batch.into_iter().enumerate() {
            match verdicts.get(&index) {
                None if is_batch => {
                    candidate.delay = Some(delay);
                    reply(Reply::Deferred(candidate));
                }
                None | Some(Status::Plausible) => alone.push(candidate),
                Some(&status) => reply(Reply::Tried(candidate, status)),
            }
        }
        alone.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
        for mut candidate in alone {
            if self.is_outranked(&candidate) {
                break;
            }
            let status = self.judge(screens, &candidate.patch)?;
            if status == Status::Plausible {
                candidate.only_disables = (self.sources.parse(&candidate.suspect.file))
                    .is_some_and(|(file, front_end)| {
                        only_disables(&candidate.patch, &file, front_end)
                    });
                (self.scores()).extend((!candidate.only_disables).then_some(candidate.score));
            }
            reply(Reply::Tried(candidate, status));
        }
        Ok(())
    }

    /// Whether enough patches have passed that come before it.
    fn is_outranked(&self, candidate: &Repair) -> bool {
        let scores = self.scores();
        scores
            .iter()
            .filter(|it| **it >= candidate.priority())
            .count()
            >= self.wanted
    }

    fn scores(&self) -> MutexGuard<'_, Vec<f64>> {
        self.scores.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn copy(&self) -> Result<Scratch, Error> {
        let copy = match Screens::have_shortcut(self.traced) {
            true => Scratch::following(&self.traced.copy)?,
            false => Scratch::new(&self.validation.project)?,
        };
        copy.restore(&self.screening.cancel)?;
        Ok(copy)
    }

    fn judge(&self, screens: &mut Screens, patch: &Patch) -> Result<Status, Error> {
        let mut screen = {
            let _beside_others = self.full.read();
            screens.screen(Some(patch))?
        };
        if let Screen::Rejected(status) = screen {
            return Ok(status);
        }
        let mut full = self.full.write().unwrap_or_else(PoisonError::into_inner);
        if screen == Screen::Clashed {
            screen = screens.screen(Some(patch))?;
        }
        if screen != Screen::Passed {
            return Ok(screen.status());
        }
        if !self.is_steady.swap(true, Ordering::SeqCst) {
            match screens.screen(None) {
                Ok(Screen::Passed) => return Err(Error::Flaky),
                Err(error) if !error.is_cancelled() => return Err(error),
                _ => {}
            }
        }
        let copy = match &mut *full {
            Some(copy) => copy,
            empty => empty.insert(Scratch::new(&self.validation.project)?),
        };
        if screens.skip_node_tests() {
            let status = self.until_first_failure(copy, patch)?;
            if status != Status::Plausible {
                return Ok(status);
            }
        }
        for _ in 0..CONFIRMATIONS {
            let status = self.run_whole(copy, patch, |_| {})?;
            if status != Status::Plausible {
                return Ok(status);
            }
        }
        Ok(Status::Plausible)
    }

    /// Most patches that mend one test break another, and need not sit through the rest.
    fn until_first_failure(&self, copy: &Scratch, patch: &Patch) -> Result<Status, Error> {
        let (agent, mut plan) = (NodeAgent::install(copy)?, Plan::default());
        plan.stops_at_failure = true;
        let env = [agent.preload(), &agent.prepare(&plan)?].concat();
        self.run_whole(copy, patch, |command| {
            if command.stage == Stage::Test {
                command.env.clone_from(&env);
            }
        })
    }

    fn run_whole(
        &self,
        copy: &Scratch,
        patch: &Patch,
        adjust: impl FnMut(&mut Command),
    ) -> Result<Status, Error> {
        copy.restore(&self.validation.cancel)?;
        copy.apply(patch)?;
        let baseline = Some(&self.traced.outcome);
        Ok(self.validation.attempt(copy, baseline, adjust)?.status)
    }
}

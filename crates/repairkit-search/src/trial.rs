//! From a candidate to its verdict: a fast screen, and then the user's own commands.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use repairkit_locate::{NodeAgent, Plan, Traced};
use repairkit_patch::{Command, Patch, Scratch, Stage, Status, Validation};

use crate::screen::{Screen, Screens, Setting, Shortcut};
use crate::{Error, Repair};

/// One lucky run of a flaky test must not be enough.
const CONFIRMATIONS: usize = 2;

/// What the workers share.
pub(crate) struct Trials<'a> {
    validation: &'a Validation,
    /// The same commands, cancelled when the search is over.
    screening: Validation,
    traced: &'a Traced,
    /// The copy for full runs. Screens hold it for reading, so that a full run has the machine's
    /// ports to itself.
    full: RwLock<Option<Scratch>>,
    shortcut: Mutex<Option<Shortcut>>,
    /// Whether the unpatched failure has been seen a second time.
    is_steady: AtomicBool,
}

impl<'a> Trials<'a> {
    pub fn new(validation: &'a Validation, traced: &'a Traced, stopped: Arc<AtomicBool>) -> Self {
        let mut screening = validation.clone();
        stopped.store(false, Ordering::SeqCst);
        screening.cancel = stopped;
        Self {
            validation,
            screening,
            traced,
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

    /// One worker's life. It gets ready while the proposer is first asked.
    pub fn serve(
        &self,
        mut next: impl FnMut() -> Option<Repair>,
        reply: impl Fn(Repair, Result<Status, Error>),
    ) {
        let served = self.copy().and_then(|copy| {
            let setting = Setting {
                validation: &self.screening,
                traced: self.traced,
                copy: &copy,
            };
            let mut screens = Screens::new(setting, &self.shortcut)?;
            while let Some(candidate) = next() {
                let verdict = self.judge(&mut screens, &candidate.patch);
                reply(candidate, verdict);
            }
            Ok(())
        });
        let mut error = served.err();
        while let Some(candidate) = next() {
            reply(
                candidate,
                Err(error
                    .take()
                    .unwrap_or(repairkit_patch::Error::Cancelled.into())),
            );
        }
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

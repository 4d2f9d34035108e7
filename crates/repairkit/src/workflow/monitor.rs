//! How a caller hears from a workflow, and stops it.

use std::fmt::{self, Display};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Error, Result};

/// Takes a workflow's progress, and can cancel it. Clones share their flag. The default hears nothing.
#[derive(Clone)]
pub struct Monitor {
    listener: Arc<dyn Fn(Event<'_>) + Send + Sync>,
    cancel: Arc<AtomicBool>,
}

/// What the command line shows on standard error. Its text may quote the user's files, control characters included.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A remark, such as why a file was skipped.
    Note(&'a str),
    /// How far a part of the work has come.
    #[non_exhaustive]
    Progress {
        /// The part, such as `training`.
        what: &'static str,
        /// How much of it is done.
        done: u64,
        /// How much there is.
        total: u64,
        /// More about it, such as the loss, or nothing.
        detail: &'a str,
    },
}

/// What [`Monitor::advance`] unwinds with.
struct Abandoned;

impl Monitor {
    /// `listener` may be called on any thread.
    pub fn new(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self {
            listener: Arc::new(listener),
            cancel: Arc::default(),
        }
    }

    /// The same listener, for work that is cancelled by setting `flag`.
    #[must_use]
    pub fn cancelled_by(self, flag: Arc<AtomicBool>) -> Self {
        Self {
            cancel: flag,
            ..self
        }
    }

    /// Stops the workflow. One with something to save or report does that first. Any other unwinds
    /// from its next step, so it must not be cancelled under `panic = "abort"`.
    pub fn cancel(&self) {
        self.cancel.store(true, Ordering::SeqCst);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::SeqCst)
    }

    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        self.cancel.clone()
    }

    /// After a cancellation, whatever was under way has failed or been cut short.
    pub(crate) fn unless_cancelled<T>(&self, result: Result<T>) -> Result<T> {
        match self.is_cancelled() {
            true => Err(Error::Cancelled),
            false => result,
        }
    }

    /// Runs work that has nothing to save, and that [`advance`](Self::advance) ends once it is
    /// cancelled. Unwinding drops what is half written.
    pub(crate) fn abandonable<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(Err(error)) => self.unless_cancelled(Err(error)),
            Ok(done) => done,
            Err(payload) if payload.is::<Abandoned>() => Err(Error::Cancelled),
            Err(payload) => panic::resume_unwind(payload),
        }
    }

    /// The progress of [abandonable](Self::abandonable) work.
    pub(crate) fn advance(&self, what: &'static str, done: usize, total: usize, detail: &str) {
        self.progress(what, done as u64, total as u64, detail);
        self.abandon_if_cancelled();
    }

    /// The same for each item of about `total`. There may be millions, so most are only counted.
    pub(crate) fn counter(&self, what: &'static str, total: u64) -> impl FnMut() + use<> {
        let (monitor, mut done) = (self.clone(), 0);
        move || {
            done += 1;
            if done % 1024 == 1 {
                monitor.progress(what, done, total.max(done), "");
            }
            monitor.abandon_if_cancelled();
        }
    }

    pub(crate) fn abandon_if_cancelled(&self) {
        if self.is_cancelled() {
            panic::resume_unwind(Box::new(Abandoned));
        }
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.listener)(event);
    }

    pub(crate) fn note(&self, message: impl Display) {
        self.tell(Event::Note(&message.to_string()));
    }

    pub(crate) fn progress(&self, what: &'static str, done: u64, total: u64, detail: &str) {
        self.tell(Event::Progress {
            what,
            done,
            total,
            detail,
        });
    }
}

impl Default for Monitor {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}

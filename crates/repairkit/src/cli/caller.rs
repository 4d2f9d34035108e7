//! Running a command for a program, which takes its result as JSON and its progress as calls.

use std::cell::RefCell;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Parser;
use parking_lot::Mutex;
use serde_json::Value;

use super::interrupt::Watches;
use super::output::Style;
use super::{Arguments, Error, Status, Toolkit};
use crate::workflow::{Event, Monitor};

thread_local! {
    static CURRENT: RefCell<Option<Caller>> = const { RefCell::new(None) };
}

/// Runs a command in this process. It prints nothing, and leaves the process's signals alone.
///
/// ```
/// use repairkit::cli::{Caller, Toolkit};
///
/// let caller = Caller::new(|_| {});
/// let called = caller.call(&Toolkit::builtin(), ["study", "report", "--out", "nowhere"]);
/// assert!(called.unwrap_err().to_string().contains("nowhere"));
/// ```
#[derive(Clone)]
pub struct Caller(Arc<Shared>);

/// How a command ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Called {
    /// What `--format json` would have printed, or null.
    pub result: Value,
    /// The exit status that it would have had.
    pub status: u8,
}

struct Shared {
    /// It is cancelled by an interruption that no watch takes.
    monitor: Monitor,
    watches: Watches,
    result: Mutex<Value>,
}

impl Caller {
    /// `tell` may be called on any thread.
    pub fn new(tell: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            monitor: Monitor::new(tell),
            watches: Watches::new(),
            result: Mutex::default(),
        }))
    }

    /// Runs one command. The arguments start with its name, such as `fix`.
    pub fn call(
        self,
        toolkit: &Toolkit,
        arguments: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Called, Error> {
        let arguments = arguments.into_iter().map(Into::into);
        let words = std::iter::once("repairkit".into()).chain(arguments);
        let mut arguments = Arguments::try_parse_from::<_, OsString>(words)?;
        arguments.format = Style::Json;
        let outer = CURRENT.replace(Some(self.clone()));
        let run = || self.0.monitor.abandonable(|| Ok(arguments.run(toolkit)));
        let ended = panic::catch_unwind(AssertUnwindSafe(run));
        CURRENT.set(outer);
        let ended = ended.unwrap_or_else(|payload| panic::resume_unwind(payload));
        let status = ended.unwrap_or(Ok(Status::Interrupted))?;
        Ok(Called {
            result: self.0.result.lock().take(),
            status: status as u8,
        })
    }

    /// Stops the command that a clone of this caller is running, as Ctrl-C would. A command with
    /// something to save or report does that first. Any other ends when it next reports progress.
    pub fn interrupt(&self) {
        if !self.0.watches.interrupt() {
            self.0.monitor.cancel();
        }
    }

    /// The caller of the command that this thread runs.
    pub(super) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(super) fn tell(&self, event: Event<'_>) {
        self.0.monitor.tell(event);
        if let Event::Progress { .. } = event {
            self.0.monitor.abandon_if_cancelled();
        }
    }

    /// An interruption that has had no effect yet goes to the new watch.
    pub(super) fn watch(&self, flag: &Arc<AtomicBool>) {
        self.0.watches.add(flag);
        let is_pending = self.0.monitor.flag().swap(false, Ordering::SeqCst);
        flag.fetch_or(is_pending, Ordering::SeqCst);
    }

    pub(super) fn keep(&self, result: Value) {
        *self.0.result.lock() = result;
    }
}

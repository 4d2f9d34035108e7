//! Running a command for a program, which takes its result as JSON and its progress as calls.

use std::cell::RefCell;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use clap::Parser;
use serde_json::Value;

use super::interrupt::Watches;
use super::output::Style;
use super::{Arguments, Error, Status, Toolkit};
use crate::workflow::Event;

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
    tell: Box<dyn Fn(Event<'_>) + Send + Sync>,
    watches: Watches,
    is_abandoned: AtomicBool,
    result: Mutex<Value>,
}

/// What an abandoned command unwinds with.
struct Abandoned;

impl Caller {
    /// `tell` may be called on any thread.
    pub fn new(tell: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            tell: Box::new(tell),
            watches: Watches::new(),
            is_abandoned: AtomicBool::new(false),
            result: Mutex::default(),
        }))
    }

    /// Runs one command. The arguments start with its name, such as `fix`.
    pub fn call(
        self,
        toolkit: &Toolkit,
        arguments: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Called, Error> {
        let words = ["repairkit".into()]
            .into_iter()
            .chain(arguments.into_iter().map(Into::into));
        let mut arguments = Arguments::try_parse_from::<_, OsString>(words)?;
        arguments.format = Style::Json;
        let outer = CURRENT.replace(Some(self.clone()));
        let ended = panic::catch_unwind(AssertUnwindSafe(|| arguments.run(toolkit)));
        CURRENT.set(outer);
        let status = match ended {
            Ok(status) => status?,
            Err(payload) if payload.is::<Abandoned>() => Status::Interrupted,
            Err(payload) => panic::resume_unwind(payload),
        };
        let result = self
            .0
            .result
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        Ok(Called {
            result,
            status: status as u8,
        })
    }

    /// Stops the command that a clone of this caller is running, as Ctrl-C would. A command with
    /// something to save or report does that first. Any other ends when it next reports progress.
    pub fn interrupt(&self) {
        if !self.0.watches.interrupt() {
            self.0.is_abandoned.store(true, Ordering::SeqCst);
        }
    }

    /// The caller of the command that this thread runs.
    pub(super) fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(super) fn note(&self, message: &str) {
        (self.0.tell)(Event::Note(message));
    }

    pub(super) fn progress(&self, what: &'static str, done: u64, total: u64) {
        // Unwinding drops what is half written, as the handler of Ctrl-C does before it exits.
        if self.0.is_abandoned.load(Ordering::SeqCst) {
            panic::resume_unwind(Box::new(Abandoned));
        }
        (self.0.tell)(Event::Progress {
            what,
            done,
            total,
            detail: "",
        });
    }

    pub(super) fn watch(&self, flag: &Arc<AtomicBool>) {
        self.0.watches.add(flag);
        flag.fetch_or(
            self.0.is_abandoned.swap(false, Ordering::SeqCst),
            Ordering::SeqCst,
        );
    }

    pub(super) fn keep(&self, result: Value) {
        *self.0.result.lock().unwrap_or_else(PoisonError::into_inner) = result;
    }
}

//! Rust's errors as the package's exceptions.

use std::error::Error;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use repairkit::{
    benchmark, codec, core, corpus, embed, files, locate, metrics, patch, propose, repair, score,
    search, seq2seq, study, workflow,
};

/// The first exception of a user's own code. Rust carries on after some errors, such as a candidate
/// that does not decode, so the exception is kept here and raised when the call ends.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    exception: Option<PyErr>,
    /// Stops the work under way.
    interrupt: Option<Box<dyn Fn() + Send>>,
    is_interrupted: bool,
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Box<dyn Error>>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let error = error.into();
            exception(kind(&*error), error.to_string())
        })
    }
}

impl Raised {
    /// Gives the exception's message, for the error that Rust is handed in its place.
    pub fn keep(&self, error: PyErr) -> String {
        let message = error.to_string();
        let mut state = self.0.lock();
        if state.exception.is_none() {
            state.exception = Some(error);
            state.interrupt.iter().for_each(|interrupt| interrupt());
        }
        message
    }

    /// Keeps an exception, and unwinds to [`run`](Self::run).
    pub fn abort(&self, error: PyErr) -> ! {
        self.keep(error);
        resume_unwind(Box::new(()))
    }

    /// Notes a Ctrl-C, for Python code that runs long on a thread which gets no signals.
    pub fn note_interrupt(&self) {
        self.0.lock().is_interrupted = true;
    }

    pub fn abort_if_interrupted(&self) {
        let is_interrupted = self.0.lock().is_interrupted;
        if is_interrupted {
            self.abort(PyKeyboardInterrupt::new_err(()));
        }
    }

    /// What `work` gives, unless an exception was kept meanwhile.
    pub fn run<T>(&self, work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let ended = catch_unwind(AssertUnwindSafe(work));
        let State { exception, .. } = std::mem::take(&mut *self.0.lock());
        match (exception, ended) {
            (Some(exception), _) => Err(exception),
            (None, Ok(result)) => result,
            (None, Err(panic)) => resume_unwind(panic),
        }
    }

    /// Has an exception call `interrupt`, until [`run`](Self::run) ends.
    pub fn interrupts(&self, interrupt: impl Fn() + Send + 'static) {
        self.0.lock().interrupt = Some(Box::new(interrupt));
    }
}

impl fmt::Debug for Raised {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Raised").finish_non_exhaustive()
    }
}

pub fn exception(class: &str, message: String) -> PyErr {
    Python::attach(|py| {
        let made = class_named(py, class).and_then(|class| class.call1((message,)));
        made.map_or_else(|error| error, PyErr::from_value)
    })
}

pub fn is_a(py: Python<'_>, error: &PyErr, class: &str) -> bool {
    class_named(py, class).is_ok_and(|class| error.is_instance(py, &class))
}

fn class_named<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("repairkit.errors")?.getattr(name)
}

/// The name of an error's class. Errors that only pass another on have its class.
fn kind(error: &(dyn Error + 'static)) -> &'static str {
    if let Some(error) = error.downcast_ref() {
        return of_scoring(error);
    }
    if let Some(error) = error.downcast_ref() {
        return of_repairer(error);
    }
    if let Some(error) = error.downcast_ref() {
        return of_study(error);
    }
    if let Some(error) = error.downcast_ref() {
        return match error {
            codec::Error::Unknown(_) => "UsageError",
            codec::Error::NeedsSource => "NeedsSourceError",
            codec::Error::Inexpressible(_) => "InexpressibleError",
            codec::Error::Undecodable(_) | codec::Error::Splice(_) => "DecodeError",
            _ => "RepresentationError",
        };
    }
    if let Some(workflow::Error::Usage(_)) = error.downcast_ref() {
        return "UsageError";
    }
    if let Some(workflow::Error::InFile { cause, .. }) = error.downcast_ref() {
        return kind(&**cause);
    }
    macro_rules! classes {
        ($($class:literal: $($type:ty),+;)+) => {
            $(if $(error.is::<$type>())||+ { return $class; })+
        };
    }
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(propose::Error::Line { .. }), _) => return "SourceError",
        (_, Some(corpus::Error::Unknown(_))) => return "UsageError",
        _ => {}
    }
    classes! {
        "UsageError": clap::Error, core::UnknownName, core::UnknownEncoding, core::SpliceError, metrics::Error;
        "SourceError": corpus::SkipReason, core::SourceError, core::LineError, core::EditedSiteError, core::UnknownLanguage;
        "DataError": corpus::Error, files::Error, benchmark::Error;
        "ConformanceError": codec::conformance::Violation, propose::conformance::Violation;
        "ModelError": seq2seq::Error, embed::Error;
        "ProposerError": propose::Error;
        "ValidationError": patch::Error, locate::Error, search::Error;
        "FileError": std::io::Error;
    }
    error.source().map_or("Error", kind)
}

fn of_scoring(error: &score::Error) -> &'static str {
    use score::Error::*;
    match error {
        Codec(cause) => kind(cause),
        Data(cause) => kind(cause),
        Proposer(cause) => kind(cause),
        System(cause) => kind(&**cause),
        Unanswered { .. } => "ProposerError",
        Unknown(_) | Metric(_) | OutOf { .. } => "UsageError",
        File { .. } | NoSource(_) | Unpaired | NoSharedSamples => "DataError",
        _ => "ModelError",
    }
}

fn of_repairer(error: &repair::Error) -> &'static str {
    use repair::Error::*;
    match error {
        Codec(cause) => kind(cause),
        Data(cause) => kind(cause),
        Proposer(cause) => kind(cause),
        Score(cause) => kind(cause),
        Unknown(_) | Metric(_) | Pattern(_) | LinesPerWarning => "UsageError",
        Line { .. } | LongLine { .. } => "SourceError",
        File { .. } => "DataError",
        _ => "ModelError",
    }
}

fn of_study(error: &study::Error) -> &'static str {
    match error {
        study::Error::Codec(cause) => kind(cause),
        study::Error::Data(cause) => kind(cause),
        study::Error::Repair(cause) => kind(cause),
        study::Error::Score(cause) => kind(cause),
        study::Error::Unknown(_) => "UsageError",
        _ => "StudyError",
    }
}

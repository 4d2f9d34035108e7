//! Work that another thread can interrupt: a workflow, or any command of the command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;
use repairkit::cli::{self, Caller};
use repairkit::workflow::{Event, Monitor};

use crate::errors::OrRaise;
use crate::toolkit::Toolkit;
use crate::workflow;

/// One run of either. Both give their result as JSON.
#[pyclass(frozen, module = "repairkit._native")]
pub struct Command {
    toolkit: Py<Toolkit>,
    monitor: Monitor,
    caller: Caller,
}

#[pymethods]
impl Command {
    #[new]
    fn new(toolkit: Py<Toolkit>, note: Py<PyAny>, progress: Py<PyAny>) -> Self {
        let raised = toolkit.get().raised.clone();
        let listener = std::sync::Arc::new(move |event: Event<'_>| {
            let called = Python::attach(|py| match event {
                Event::Note(message) => note.call1(py, (message,)).map(drop),
                Event::Progress {
                    what, done, total, ..
                } => progress.call1(py, (what, done, total)).map(drop),
                _ => Ok(()),
            });
            _ = called.map_err(|error| raised.keep(error));
        });
        let shared = listener.clone();
        Self {
            toolkit,
            monitor: Monitor::new(move |event| listener(event)),
            caller: Caller::new(move |event| shared(event)),
        }
    }

    fn run(&self, py: Python<'_>, arguments: Vec<OsString>) -> PyResult<String> {
        let Toolkit { inner, raised } = self.toolkit.get();
        let caller = self.caller.clone();
        raised.interrupts(move || caller.interrupt());
        let called =
            raised.run(|| py.detach(|| self.caller.clone().call(inner, arguments).or_raise()))?;
        Ok(called.result.to_string())
    }

    fn run_workflow(&self, py: Python<'_>, name: &str, options: &str) -> PyResult<String> {
        let Toolkit { inner, raised } = self.toolkit.get();
        let monitor = self.monitor.clone();
        let options = serde_json::from_str(options).or_raise()?;
        raised.interrupts(move || monitor.cancel());
        let result = raised
            .run(|| py.detach(|| workflow::run(name, options, inner, &self.monitor).or_raise()))?;
        Ok(result.to_string())
    }

    fn interrupt(&self) {
        self.monitor.cancel();
        self.caller.interrupt();
        self.toolkit.get().raised.note_interrupt();
    }
}

/// Runs the command line as the binary does, and gives its exit status.
#[pyfunction]
pub fn main(py: Python<'_>, toolkit: &Toolkit, program: PathBuf, arguments: Vec<OsString>) -> u8 {
    let mut toolkit = toolkit.inner.clone();
    toolkit.program = Some(program);
    let words = ["repairkit".into()].into_iter().chain(arguments);
    let status = py.detach(|| cli::run(&toolkit, words));
    // `ExitCode` can be compared, but not converted to a number.
    (0..=u8::MAX)
        .find(|&code| ExitCode::from(code) == status)
        .unwrap_or(u8::MAX)
}

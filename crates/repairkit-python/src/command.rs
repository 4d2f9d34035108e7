//! The commands of the command line, run in this process.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;
use repairkit::cli::{self, Caller, Told};

use crate::errors::OrRaise;
use crate::toolkit::Toolkit;

/// One run of a command, which another thread can interrupt.
#[pyclass(frozen, module = "repairkit._native")]
pub struct Command {
    toolkit: Py<Toolkit>,
    caller: Caller,
}

#[pymethods]
impl Command {
    #[new]
    fn new(toolkit: Py<Toolkit>, note: Py<PyAny>, progress: Py<PyAny>) -> Self {
        let raised = toolkit.get().raised.clone();
        let caller = Caller::new(move |told| {
            let called = Python::attach(|py| match told {
                Told::Note(message) => note.call1(py, (message,)).map(drop),
                Told::Progress {
                    what, done, total, ..
                } => progress.call1(py, (what, done, total)).map(drop),
                _ => Ok(()),
            });
            _ = called.map_err(|error| raised.keep(error));
        });
        Self { toolkit, caller }
    }

    /// Gives the result as JSON.
    fn run(&self, py: Python<'_>, arguments: Vec<OsString>) -> PyResult<String> {
        let Toolkit { inner, raised } = self.toolkit.get();
        raised.interrupts(&self.caller);
        let called =
            raised.run(|| py.detach(|| self.caller.clone().call(inner, arguments).or_raise()))?;
        Ok(called.result.to_string())
    }

    fn interrupt(&self) {
        self.caller.interrupt();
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
        .find(|&it| ExitCode::from(it) == status)
        .unwrap_or(u8::MAX)
}

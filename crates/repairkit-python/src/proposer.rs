//! A proposer that is written in Python.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyo3::prelude::*;
use repairkit::core::UnknownName;
use repairkit::propose::{self, Candidate, Error, FunctionRequest, Proposer, Proposers, Rewriter};

use crate::errors::{OrRaise, Raised};
use crate::source::File;
use crate::source::Site;

pub const PREFIX: &str = "python:";

/// Some lines of a file that are to be replaced.
#[pyclass(frozen, get_all, module = "repairkit")]
pub struct Request {
    /// The file.
    file: Py<File>,
    /// The site that the request was made for.
    site: Site,
    /// The first of the lines, counted from 1.
    line: u32,
    /// The last. It is `line - 1` where lines are to be inserted.
    end_line: u32,
    /// Those lines as they are, with their indentation and line endings.
    text: String,
    /// How many candidates are wanted.
    top: usize,
    /// The output of the failing tests, for a proposer that reads it.
    failure: Option<String>,
}

#[derive(Clone)]
pub struct PythonProposer {
    /// An instance of `repairkit.Proposer`.
    object: Arc<Py<PyAny>>,
    name: String,
    gives_likelihoods: bool,
    reads_failure: bool,
    is_deterministic: bool,
    rewrites: bool,
    raised: Raised,
}

/// Offers each as `python:NAME`.
pub fn register(
    registry: &mut Proposers,
    objects: Vec<Bound<'_, PyAny>>,
    raised: &Raised,
) -> PyResult<()> {
    let named = |object| PythonProposer::new(object, raised).map(|it| (it.name.clone(), it));
    let all = objects
        .into_iter()
        .map(named)
        .collect::<PyResult<BTreeMap<_, _>>>()?;
    let registered = registry.register(PREFIX, move |name, _| match all.get(name) {
        Some(found) => Ok(Box::new(found.clone())),
        None => Err(Error::other(UnknownName::new("proposer", name, all.keys()))),
    });
    registered.or_raise()
}

impl PythonProposer {
    pub fn new(object: Bound<'_, PyAny>, raised: &Raised) -> PyResult<Self> {
        Ok(Self {
            name: format!("{PREFIX}{}", object.getattr("name")?),
            gives_likelihoods: object.getattr("gives_likelihoods")?.extract()?,
            reads_failure: object.getattr("reads_failure")?.extract()?,
            is_deterministic: object.getattr("is_deterministic")?.extract()?,
            rewrites: object.call_method0("_rewrites")?.extract()?,
            object: Arc::new(object.unbind()),
            raised: raised.clone(),
        })
    }
}

impl Proposer for PythonProposer {
    fn propose(&self, request: &propose::Request) -> Result<Vec<Candidate>, Error> {
        let answer: PyResult<Vec<(String, Option<f64>)>> = Python::attach(|py| {
            let request = Request {
                file: Py::new(py, File(request.file().clone()))?,
                site: Site(request.site().clone()),
                line: request.lines().start,
                end_line: request.lines().end - 1,
                text: request.text().into(),
                top: request.top,
                failure: request.masked_failure(),
            };
            self.object
                .call_method1(py, "_candidates", (request,))?
                .extract(py)
        });
        let candidate = |(text, score): (String, _)| match score {
            Some(score) => Candidate::scored(text, score),
            None => Candidate::new(text),
        };
        let answer = answer.map_err(|error| Error::other(self.raised.keep(error)))?;
        Ok(answer.into_iter().map(candidate).collect())
    }

    fn gives_likelihoods(&self) -> bool {
        self.gives_likelihoods
    }

    fn reads_failure(&self) -> bool {
        self.reads_failure
    }

    fn rewriter(&self) -> Option<&dyn Rewriter> {
        self.rewrites.then_some(self)
    }

    fn identity(&self) -> Option<String> {
        (!self.is_deterministic).then(|| self.name.clone())
    }
}

impl Rewriter for PythonProposer {
    fn rewrite(&self, request: &FunctionRequest) -> Result<Vec<String>, Error> {
        let json = serde_json::to_string(request).map_err(Error::other)?;
        let replies = Python::attach(|py| {
            self.object
                .call_method1(py, "_replies", (json,))?
                .extract(py)
        });
        replies.map_err(|error| Error::other(self.raised.keep(error)))
    }
}

//! A trainable model that is written in Python.

use std::time::Instant;

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyString};
use repairkit::repair::{Error, TokenModel};
use repairkit::seq2seq::{Hypothesis, Pairs, Progress, Search, Validation};
use repairkit::study::{Fitting, Trainable};

use crate::errors::{OrRaise, Raised};

/// An instance of `repairkit.Trainable`: as it was registered, or a copy that has been fitted.
#[derive(Debug)]
pub struct PythonModel {
    pub object: Py<PyAny>,
    pub raised: Raised,
}

#[derive(Debug)]
struct Fitted {
    model: PythonModel,
    parameters: usize,
}

/// A step's loss, and the validation loss if it was measured.
type Losses = (f32, Option<f32>);

impl PythonModel {
    fn attach<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Error> {
        self.raised.abort_if_interrupted();
        Python::attach(call).map_err(|error| Error::Other(self.raised.keep(error).into()))
    }

    /// All that a generator of the object yields. Ctrl-C is noticed between its items.
    fn gather<T: for<'py> FromPyObjectOwned<'py>>(
        &self,
        method: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
    ) -> Result<Vec<T>, Error> {
        let items = self.attach(|py| self.object.call_method1(py, method, arguments))?;
        std::iter::from_fn(|| self.next(&items).transpose()).collect()
    }

    fn next<T: for<'py> FromPyObjectOwned<'py>>(
        &self,
        items: &Py<PyAny>,
    ) -> Result<Option<T>, Error> {
        self.attach(|py| {
            let item = PyIterator::from_object(items.bind(py))?.next();
            item.map(|item| item?.extract().map_err(Into::into))
                .transpose()
        })
    }
}

impl Trainable for PythonModel {
    fn fit(
        &self,
        fitting: Fitting,
        report: &mut dyn FnMut(&Progress),
    ) -> Result<Box<dyn TokenModel>, Error> {
        let model = Self {
            object: self.attach(|py| self.object.call_method0(py, "_copy"))?,
            raised: self.raised.clone(),
        };
        let steps = model.attach(|py| {
            let (training, validation) =
                (list(py, fitting.training)?, list(py, fitting.validation)?);
            let settings = serde_json::to_string(fitting.settings).or_raise()?;
            let arguments = (training, validation, settings, fitting.folder);
            model.object.call_method1(py, "_steps", arguments)
        })?;
        let (mut progress, started) = (Progress::default(), Instant::now());
        while let Some((loss, validation)) = model.next::<Losses>(&steps)? {
            progress.step += 1;
            progress.steps = fitting.settings.training.steps.max(progress.step);
            (progress.loss, progress.seconds) = (loss, started.elapsed().as_secs_f64());
            let point =
                validation.map(|validation| Validation::new(progress.step, loss, validation));
            progress.validations.extend(point);
            report(&progress);
        }
        let parameters =
            model.attach(|py| model.object.getattr(py, "parameter_count")?.extract(py))?;
        Ok(Box::new(Fitted { model, parameters }))
    }
}

impl TokenModel for Fitted {
    fn propose(
        &self,
        sources: &[&[String]],
        search: Search,
    ) -> Result<Vec<Vec<Hypothesis>>, Error> {
        let arguments = (sources.to_vec(), search.beam.max(search.n_best));
        let found: Vec<Vec<(Vec<String>, f32)>> = self.model.gather("_proposals", arguments)?;
        let hypothesis = |(tokens, score): &(Vec<String>, f32)| {
            Hypothesis::new(tokens.iter().map(|token| Some(token.as_str())), *score)
        };
        let best = |found: &Vec<_>| found.iter().take(search.n_best).map(hypothesis).collect();
        Ok(found.iter().map(best).collect())
    }

    fn score(&self, pairs: &[(&[String], &[String])]) -> Result<Vec<f32>, Error> {
        self.model.gather("_scores", (pairs.to_vec(),))
    }

    fn parameters(&self) -> usize {
        self.parameters
    }
}

/// Tokens repeat, so each becomes one Python string.
fn list<'py>(py: Python<'py>, pairs: &Pairs) -> PyResult<Bound<'py, PyList>> {
    let strings =
        |tokens: Vec<&str>| Vec::from_iter(tokens.iter().map(|token| PyString::intern(py, token)));
    let pair = |index| (strings(pairs.source(index)), strings(pairs.target(index)));
    PyList::new(py, (0..pairs.len()).map(pair))
}

//! Samples.

use pyo3::prelude::*;
use repairkit::core;

use super::pickling;
use super::site::Site;

/// An input, and what it should be repaired to.
#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "repairkit")]
pub struct Sample(pub core::Sample);

#[pymethods]
impl Sample {
    #[getter]
    fn id(&self) -> &str {
        &self.0.id
    }

    #[getter]
    fn bug(&self) -> &str {
        &self.0.bug
    }

    #[getter]
    fn variant(&self) -> Option<&str> {
        self.0.variant.as_deref()
    }

    #[getter]
    fn project(&self) -> Option<&str> {
        self.0.project.as_deref()
    }

    /// The hash of the commit that made a mined fix.
    #[getter]
    fn commit(&self) -> Option<&str> {
        Some(&self.0.commit.as_ref()?.hash)
    }

    /// That commit's day, as YYYY-MM-DD.
    #[getter]
    fn date(&self) -> Option<&str> {
        Some(&self.0.commit.as_ref()?.date)
    }

    /// Whether that commit's message reads like a bug fix.
    #[getter]
    fn is_fix(&self) -> Option<bool> {
        Some(self.0.commit.as_ref()?.is_fix)
    }

    /// Whether the input is correct code, with itself as the target.
    #[getter]
    fn is_correct(&self) -> bool {
        self.0.is_correct
    }

    #[getter]
    fn buggy(&self) -> Site {
        Site(self.0.buggy.clone())
    }

    #[getter]
    fn fixed(&self) -> Site {
        Site(self.0.fixed.clone())
    }

    fn _parts(&self) -> PyResult<(String, Option<String>)> {
        pickling::sample_parts(&self.0)
    }

    fn __repr__(&self) -> String {
        let [buggy, fixed] =
            [&self.0.buggy, &self.0.fixed].map(|site| site.text().unwrap_or_default());
        format!("<Sample {buggy:?} to {fixed:?}>")
    }
}

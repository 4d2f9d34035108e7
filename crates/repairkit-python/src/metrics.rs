//! Scores of plain values, as JSON.

use pyo3::prelude::*;
use repairkit::metrics::{self, Bootstrap, ExactMatch};

use crate::errors::{OrRaise, exception};

#[pyfunction]
pub fn exact_match(
    py: Python<'_>,
    ranks: Vec<Option<usize>>,
    k: usize,
    resamples: usize,
    seed: u64,
) -> PyResult<String> {
    if k == 0 || ranks.contains(&Some(0)) {
        let cause = "ranks and `k` count from 1, and a miss is None";
        return Err(exception("UsageError", cause.into()));
    }
    let bootstrap = Bootstrap::default().resamples(resamples).seed(seed);
    let score = py.detach(|| bootstrap.score(&ExactMatch::at(k), &ranks));
    serde_json::to_string(&score.or_raise()?).or_raise()
}

#[pyfunction]
pub fn mcnemar(first: Vec<bool>, second: Vec<bool>) -> PyResult<String> {
    serde_json::to_string(&metrics::mcnemar(&first, &second).or_raise()?).or_raise()
}

//! Scores of plain values, as JSON.

use pyo3::prelude::*;
use repairkit::metrics::{self, Bootstrap, Draws, ExactMatch, PassAtK};
use repairkit::score::{CodeBleuScore, ReportSettings, Tokeniser};

use crate::errors::{OrRaise, exception};
use crate::source::BUILTIN;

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
pub fn pass_at_k(
    py: Python<'_>,
    tasks: Vec<(usize, usize)>,
    k: usize,
    resamples: usize,
    seed: u64,
) -> PyResult<String> {
    let draws = |(drawn, passed)| Draws { drawn, passed };
    let tasks = Vec::from_iter(tasks.into_iter().map(draws));
    let bootstrap = Bootstrap::default().resamples(resamples).seed(seed);
    let score = py.detach(|| bootstrap.score(&PassAtK::at(k), &tasks));
    serde_json::to_string(&score.or_raise()?).or_raise()
}

#[pyfunction]
pub fn codebleu(
    py: Python<'_>,
    references: Vec<String>,
    candidates: Vec<String>,
    language: &str,
    tokenised: bool,
    resamples: usize,
    seed: u64,
) -> PyResult<String> {
    let front_end = BUILTIN.front_ends.named(language).or_raise()?;
    let tokeniser = match tokenised {
        true => Tokeniser::Spaces,
        false => Tokeniser::Lexer,
    };
    let mut settings = ReportSettings::default();
    (settings.resamples, settings.seed) = (resamples, seed);
    let score = py.detach(|| {
        CodeBleuScore::of_texts(&references, &candidates, front_end, tokeniser, &settings)
    });
    serde_json::to_string(&score.or_raise()?).or_raise()
}

#[pyfunction]
pub fn mcnemar(first: Vec<bool>, second: Vec<bool>) -> PyResult<String> {
    serde_json::to_string(&metrics::mcnemar(&first, &second).or_raise()?).or_raise()
}

//! A model that stays in memory.

use std::iter::zip;
use std::path::PathBuf;

use pyo3::prelude::*;
use repairkit::codec::Input;
use repairkit::core::{Sample, UnknownName};
use repairkit::propose::{self, Candidate, Proposer, Request};
use repairkit::repair::Repairer;
use repairkit::seq2seq::{DeviceChoice, Search, Side};
use serde_json::{Value, json};

use crate::codec::{Codec, text_of};
use crate::errors::{OrRaise, Raised, exception};
use crate::source::Site;
use crate::source::front_end_of;
use crate::threads::with_workers;
use crate::toolkit::Toolkit;

#[pyclass(frozen, module = "repairkit._native")]
pub struct Model {
    repairer: Repairer,
    raised: Raised,
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, toolkit: &Toolkit, name: PathBuf, device: &str) -> PyResult<Self> {
        let open = || {
            let choice: DeviceChoice = device.parse().or_raise()?;
            let device = choice.open().or_raise()?;
            toolkit.inner.catalog().repairer(&name, &device).or_raise()
        };
        let raised = toolkit.raised.clone();
        Ok(Self {
            repairer: raised.run(|| py.detach(|| with_workers(open)))?,
            raised,
        })
    }

    fn codec(&self) -> Codec {
        Codec {
            pair: self.repairer.task().codecs().clone(),
            raised: self.raised.clone(),
        }
    }

    fn propose(&self, py: Python<'_>, site: Site, top: usize) -> PyResult<Vec<(String, f64)>> {
        let propose = || {
            let file = site.0.file().ok_or(propose::Error::NoSource).or_raise()?;
            let mut request = Request::new(&site.0, front_end_of(file)?).or_raise()?;
            request.top = top;
            let candidates = self.repairer.propose(&request).or_raise()?;
            let ranked = Candidate::ranked(&candidates).into_iter();
            Ok(ranked
                .map(|(candidate, score)| (candidate.text.clone(), score))
                .collect())
        };
        self.raised.run(|| py.detach(|| with_workers(propose)))
    }

    fn embeddings(&self, side: &str) -> PyResult<Vec<(&str, Vec<f32>)>> {
        let side = match UnknownName::find("side", side, &["source", "target"]).or_raise()? {
            "source" => Side::Source,
            _ => Side::Target,
        };
        self.repairer.model().embeddings(side).or_raise()
    }

    fn states(&self, py: Python<'_>, source: Vec<String>) -> PyResult<Vec<Vec<f32>>> {
        py.detach(|| with_workers(|| self.repairer.model().try_encode(&source).or_raise()))
    }

    /// The attention and the copy weights while a target is written.
    fn attention(
        &self,
        py: Python<'_>,
        source: Vec<String>,
        target: Vec<String>,
    ) -> PyResult<(Vec<Vec<f32>>, Vec<f32>)> {
        let model = self.repairer.model();
        let both = || {
            let attention = model.try_attention(&source, &target).or_raise()?;
            Ok((
                attention,
                model.try_copy_weights(&source, &target).or_raise()?,
            ))
        };
        py.detach(|| with_workers(both))
    }

    fn predict(&self, py: Python<'_>, sites: Vec<Site>, beam: Option<usize>) -> PyResult<String> {
        if beam.is_some_and(|beam| !(1..=Search::MAX_BEAM).contains(&beam)) {
            let cause = format!("the beam must be from 1 to {}", Search::MAX_BEAM);
            return Err(exception("UsageError", cause));
        }
        let codecs = self.repairer.task().codecs();
        let mut search = self.repairer.model().settings().search;
        if let Some(beam) = beam {
            (search.beam, search.n_best) = (beam, beam);
        }
        let predict = || {
            let samples = Vec::from_iter(
                sites
                    .iter()
                    .map(|site| Sample::correct("", "", site.0.clone())),
            );
            let predictions = zip(&sites, self.repairer.predict(&samples, search).or_raise()?);
            let described = predictions.map(|(Site(site), prediction)| {
                let candidates = zip(&prediction.candidates, &prediction.scores).map(|(tokens, score)| {
                    let text = codecs.decode(Input::new(site), tokens).ok().and_then(|change| text_of(site, &change));
                    json!({ "tokens": tokens, "score": score, "text": text })
                });
                json!({ "candidates": Value::from_iter(candidates), "suspicion": prediction.suspicion })
            });
            Ok(Value::from_iter(described).to_string())
        };
        self.raised.run(|| py.detach(|| with_workers(predict)))
    }
}

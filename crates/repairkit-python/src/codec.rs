//! Fitted representations.

use std::path::PathBuf;

use pyo3::prelude::*;
use repairkit::codec::{CodecPair, Decoded, Input, token};
use repairkit::core::{self, Protocol};
use repairkit::corpus::Dataset;
use repairkit::score::{self, Samples, Task};

use crate::errors::{OrRaise, Raised};
use crate::source::Site;
use crate::threads::with_workers;
use crate::toolkit::Toolkit;

#[pyclass(frozen, module = "repairkit._native")]
pub struct Codec {
    pub pair: CodecPair,
    pub raised: Raised,
}

/// Source text as a token that cannot be mistaken for a marker.
#[pyfunction]
pub fn escape(text: &str) -> String {
    token::escape(text)
}

/// The source text that a token stands for.
#[pyfunction]
pub fn unescape(escaped: &str) -> &str {
    token::unescape(escaped)
}

#[pymethods]
impl Codec {
    #[new]
    fn new(
        py: Python<'_>,
        toolkit: &Toolkit,
        source: &str,
        target: &str,
        data: Option<PathBuf>,
    ) -> PyResult<Self> {
        let fit = || -> Result<_, score::Error> {
            let pair = toolkit.inner.representations.pair(source, target)?;
            let Some(data) = data.map(Dataset::open).transpose()? else {
                return Ok(pair.fitter(Protocol::Strict).finish());
            };
            with_workers(|| {
                let training = Samples::training(&data, &toolkit.inner.front_ends)?;
                Ok(Task::for_encoding(&pair, &training)?.codecs().clone())
            })
        };
        let raised = toolkit.raised.clone();
        Ok(Self {
            pair: raised.run(|| py.detach(fit).or_raise())?,
            raised,
        })
    }

    /// The codec that `save` described.
    #[staticmethod]
    fn restore(toolkit: &Toolkit, saved: &str) -> PyResult<Self> {
        let saved = serde_json::from_str(saved).or_raise()?;
        let restore = || toolkit.inner.representations.restore(&saved).or_raise();
        Ok(Self {
            pair: toolkit.raised.run(restore)?,
            raised: toolkit.raised.clone(),
        })
    }

    fn save(&self) -> String {
        self.pair.save().to_string()
    }

    fn names(&self) -> [&str; 2] {
        [self.pair.source(), self.pair.target()].map(|info| &*info.name)
    }

    fn encode(&self, site: Site) -> PyResult<Vec<String>> {
        self.raised
            .run(|| self.pair.encode_source(Input::new(&site.0)).or_raise())
    }

    fn encode_target(&self, site: Site, fixed: Site) -> PyResult<Vec<String>> {
        let encode = || self.pair.encode_target(Input::new(&site.0), &fixed.0);
        self.raised.run(|| encode().or_raise())
    }

    fn decode(&self, site: Site, tokens: Vec<String>) -> PyResult<Option<String>> {
        let decode = || self.pair.decode(Input::new(&site.0), &tokens).or_raise();
        Ok(text_of(&site.0, &self.raised.run(decode)?))
    }
}

/// What stands in a site's place once a change is made. A lossy representation gives a hint, and no text.
pub fn text_of(site: &core::Site, change: &Decoded) -> Option<String> {
    site.text_after(change.edit()?).ok()
}

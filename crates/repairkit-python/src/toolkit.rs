//! The built-in toolkit with what has been written in Python.

use std::sync::Arc;

use pyo3::prelude::*;
use repairkit::cli;
use repairkit::codec::conformance::Kit;
use repairkit::propose::conformance;

use crate::errors::{OrRaise, Raised, exception};
use crate::proposer::{self, PREFIX, PythonProposer};
use crate::representation::PythonRepresentation;
use crate::source::BUILTIN;
use crate::source::Site;
use crate::source::{File, front_end_of};
use crate::trainable::PythonModel;

#[pyclass(frozen, module = "repairkit._native")]
pub struct Toolkit {
    pub inner: cli::Toolkit,
    pub raised: Raised,
}

#[pymethods]
impl Toolkit {
    #[new]
    fn new(
        representations: Vec<Bound<'_, PyAny>>,
        proposers: Vec<Bound<'_, PyAny>>,
        trainables: Vec<Bound<'_, PyAny>>,
        studies: Vec<String>,
    ) -> PyResult<Self> {
        let (mut inner, raised) = (BUILTIN.clone(), Raised::default());
        for object in representations {
            let representation = PythonRepresentation::new(object, &raised)?;
            inner.representations.register(representation).or_raise()?;
        }
        proposer::register(&mut inner.proposers, proposers, &raised)?;
        for object in trainables {
            let name = format!("{PREFIX}{}", object.getattr("name")?);
            let (object, raised) = (object.unbind(), raised.clone());
            (inner.trainables).insert(name, Arc::new(PythonModel { object, raised }));
        }
        for json in studies {
            let invalid = |cause: serde_json::Error| exception("StudyError", cause.to_string());
            inner
                .studies
                .push(serde_json::from_str(&json).map_err(invalid)?);
        }
        Ok(Self { inner, raised })
    }

    fn representations(&self) -> Vec<&str> {
        let all = self.inner.representations.iter();
        all.map(|info| &*info.name).collect()
    }

    fn check_representation(
        &self,
        py: Python<'_>,
        name: &str,
        sites: Vec<Site>,
        cases: u32,
    ) -> PyResult<()> {
        let sites = sites.into_iter().map(|it| it.0);
        let check = || {
            let kit = Kit::default().cases(cases).sites(sites);
            kit.check(&self.inner.representations, name)
        };
        self.raised.run(|| py.detach(check).or_raise())
    }

    fn check_proposer(
        &self,
        py: Python<'_>,
        proposer: Bound<'_, PyAny>,
        file: &File,
    ) -> PyResult<()> {
        let proposer = PythonProposer::new(proposer, &self.raised)?;
        let front_end = front_end_of(&file.0)?;
        let check = || conformance::check(&proposer, &file.0, front_end);
        self.raised.run(|| py.detach(check).or_raise())
    }
}

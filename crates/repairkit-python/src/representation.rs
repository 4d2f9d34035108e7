//! A representation that is written in Python.

use std::sync::Arc;

use pyo3::prelude::*;
use repairkit::codec::{
    self, Codec, Decoded, Error, Fitter, Info, Input, Patch, Representation, State,
};
use repairkit::core::{self, Edit, Protocol, UnknownName};

use crate::errors::{OrRaise, Raised, is_a};
use crate::source::Sample;
use crate::source::{KINDS, Site};
use crate::writer::Writer;

#[derive(Clone)]
pub struct PythonRepresentation {
    /// An instance of `repairkit.Representation`.
    object: Arc<Py<PyAny>>,
    info: Info,
    training_samples: usize,
    raised: Raised,
}

struct PythonFitter(PythonRepresentation, Vec<Sample>);

/// A copy of the object that has its fitted state, or why there is none.
struct PythonCodec {
    object: Result<Py<PyAny>, String>,
    state: State,
    raised: Raised,
}

/// The provided methods of a codec, for those that the Python class leaves out.
struct Written<'a>(&'a PythonCodec);

impl PythonRepresentation {
    pub fn new(object: Bound<'_, PyAny>, raised: &Raised) -> PyResult<Self> {
        let kind = |name: String| {
            let found = KINDS.iter().find(|known| known.0 == name).map(|it| it.1);
            found.ok_or_else(|| UnknownName::new("kind of site", &name, KINDS.map(|it| it.0)))
        };
        let kinds: Vec<String> = object.getattr("kinds")?.extract()?;
        let kinds: Result<Vec<_>, _> = kinds.into_iter().map(kind).collect();
        let name: String = object.getattr("name")?.extract()?;
        let mut info = Info::lossless(name, &kinds.or_raise()?);
        info.is_lossless = object.getattr("is_lossless")?.extract()?;
        info.takes_hunks = object.getattr("takes_hunks")?.extract()?;
        Ok(Self {
            training_samples: object.getattr("training_samples")?.extract()?,
            object: Arc::new(object.unbind()),
            raised: raised.clone(),
            info,
        })
    }

    fn codec(&self, py: Python<'_>, state: PyResult<String>) -> Arc<dyn Codec> {
        let fitted = state.and_then(|json| {
            let object = self.object.call_method1(py, "_with_state", (&json,))?;
            Ok((object, serde_json::from_str(&json).or_raise()?))
        });
        let (object, state) = match fitted {
            Ok((object, state)) => (Ok(object), state),
            Err(error) => (Err(self.raised.keep(error)), State::Null),
        };
        Arc::new(PythonCodec {
            object,
            state,
            raised: self.raised.clone(),
        })
    }
}

impl Representation for PythonRepresentation {
    fn info(&self) -> Info {
        self.info.clone()
    }

    fn fitter(&self, _: Protocol) -> Box<dyn Fitter> {
        Box::new(PythonFitter(self.clone(), Vec::new()))
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Python::attach(|py| self.codec(py, Ok(state.to_string()))))
    }
}

impl Fitter for PythonFitter {
    fn observe(&mut self, sample: &core::Sample) {
        if self.1.len() < self.0.training_samples {
            self.1.push(Sample(sample.clone()));
        }
    }

    fn enough(&self) -> Option<usize> {
        Some(self.0.training_samples)
    }

    fn finish(self: Box<Self>) -> Arc<dyn Codec> {
        let Self(representation, samples) = *self;
        Python::attach(|py| {
            let state = representation
                .object
                .call_method1(py, "_fitted_state", (samples,));
            representation.codec(py, state.and_then(|state| state.extract(py)))
        })
    }
}

impl PythonCodec {
    fn call<T>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T, Error> {
        let object = self.object.as_ref();
        let object = object.map_err(|cause| Error::Other(cause.as_str().into()))?;
        Python::attach(|py| {
            call(object.bind(py)).map_err(|error| match error.value(py).to_string() {
                _ if is_a(py, &error, "NeedsSourceError") => Error::NeedsSource,
                cause if is_a(py, &error, "InexpressibleError") => Error::Inexpressible(cause),
                cause if is_a(py, &error, "DecodeError") => Error::Undecodable(cause),
                // An error of `decode` would count as a miss, and the score would be saved.
                _ => self.raised.abort(error),
            })
        })
    }
}

impl Codec for PythonCodec {
    fn write(
        &self,
        site: &core::Site,
        input: Input<'_>,
        out: &mut codec::Writer,
    ) -> Result<(), Error> {
        self.call(|object| {
            let writer = Bound::new(object.py(), Writer::new(Site(input.site().clone())))?;
            object.call_method1("write", (Site(site.clone()), &writer))?;
            Ok(writer.get().play_to(out))
        })?
    }

    fn encode_target(&self, input: Input<'_>, fixed: &core::Site) -> Result<Vec<String>, Error> {
        let sites = (Site(input.site().clone()), Site(fixed.clone()));
        let tokens: Option<_> =
            self.call(|object| object.call_method1("encode_target", sites)?.extract())?;
        tokens.map_or_else(|| Written(self).encode_target(input, fixed), Ok)
    }

    fn decode(&self, input: Input<'_>, tokens: &[String]) -> Result<Decoded, Error> {
        let site = input.site();
        let arguments = (Site(site.clone()), tokens);
        let text: Option<String> =
            self.call(|object| object.call_method1("decode", arguments)?.extract())?;
        let Some(text) = text else {
            return Written(self).decode(input, tokens);
        };
        let span = site.span().ok_or(Error::NeedsSource)?;
        Ok(Decoded::Patch(Patch::new(Edit::new(span, text))))
    }

    fn state(&self) -> State {
        self.state.clone()
    }
}

impl Codec for Written<'_> {
    fn write(
        &self,
        site: &core::Site,
        input: Input<'_>,
        out: &mut codec::Writer,
    ) -> Result<(), Error> {
        self.0.write(site, input, out)
    }
}

//! Representations whose only fitted state is the synthesized types.

use std::sync::Arc;

use repairkit_core::{Protocol, Sample, Site, ValueType};
use serde::Deserialize;
use serde_json::json;

use super::types::{TypeCounts, Types};
use crate::{Codec, Error, Fitter, Info, Input, Representation, State, Writer};

/// A format that shows synthesized types.
pub trait TypedFormat: Copy + Send + Sync + 'static {
    /// Writes a site, given a type for each of its operands.
    fn write(&self, site: &Site, types: &[ValueType], out: &mut Writer);
}

/// The representation of a [`TypedFormat`].
pub struct Typed<F>(pub Info, pub F);

struct TypedFitter<F>(F, TypeCounts);

struct TypedCodec<F>(F, Types);

impl<F: TypedFormat> Representation for Typed<F> {
    fn info(&self) -> Info {
        self.0.clone()
    }

    fn fitter(&self, protocol: Protocol) -> Box<dyn Fitter> {
        Box::new(TypedFitter(self.1, TypeCounts::new(protocol)))
    }

    fn restore(&self, state: &State) -> Result<Arc<dyn Codec>, Error> {
        Ok(Arc::new(TypedCodec(self.1, Types::deserialize(state)?)))
    }
}

impl<F: TypedFormat> Fitter for TypedFitter<F> {
    fn observe(&mut self, sample: &Sample) {
        self.1.observe(&sample.fixed);
    }

    fn finish(self: Box<Self>) -> Arc<dyn Codec> {
        Arc::new(TypedCodec(self.0, self.1.finish()))
    }
}

impl<F: TypedFormat> Codec for TypedCodec<F> {
    fn write(&self, site: &Site, input: Input<'_>, out: &mut Writer) -> Result<(), Error> {
        self.0.write(site, &self.1.of(site, input), out);
        Ok(())
    }

    fn state(&self) -> State {
        json!(self.1)
    }

    fn uses_fix(&self) -> bool {
        matches!(self.1, Types::ByPosition(_))
    }
}

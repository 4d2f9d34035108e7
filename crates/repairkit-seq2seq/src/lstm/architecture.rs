//! The LSTM as one architecture among others.

use super::Graph;
use super::layout::Layout;
use crate::device::Kind;
use crate::engine::cpu::Cpu;
#[cfg(feature = "wgpu")]
use crate::engine::gpu::Gpu;
use crate::network::{Architecture, Description, Network, Shape, Weights};
use crate::settings::LSTM;
use crate::{Device, Error, Settings};

/// An LSTM encoder-decoder with Luong attention and copying, with kernels and backward passes
/// written by hand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lstm;

impl Architecture for Lstm {
    fn name(&self) -> &str {
        LSTM
    }

    fn presets(&self) -> Vec<(&str, Settings)> {
        let preset = |&name: &&'static str| Some((name, Settings::preset(name).ok()?));
        Settings::PRESETS.iter().filter_map(preset).collect()
    }

    fn shapes(&self, description: &Description) -> Result<Vec<Shape>, Error> {
        Ok(Layout::new(description).shapes())
    }

    fn initial_weights(&self, description: &Description) -> Result<Weights, Error> {
        let layout = Layout::new(description);
        Ok(layout.split(&layout.initial_weights(description)))
    }

    fn network(
        &self,
        description: &Description,
        weights: &Weights,
        device: &Device,
    ) -> Result<Box<dyn Network>, Error> {
        let layout = Layout::new(description);
        let parts = &layout.join(weights);
        Ok(match &device.0 {
            Kind::Cpu(vectors) => Box::new(Graph::new(Cpu::new(*vectors), layout, parts)?),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => {
                Box::new(Graph::new(Gpu::new(connection.clone()), layout, parts)?)
            }
        })
    }
}

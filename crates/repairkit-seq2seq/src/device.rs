use std::fmt;

use crate::Error;
use crate::batch::Description;
use crate::engine::cpu::Cpu;
#[cfg(feature = "wgpu")]
use crate::engine::gpu::Gpu;
use crate::network::layout::{Layout, Parts};
use crate::network::{Graph, Network};

/// Where a model runs. A model saved on one device loads on any other.
#[derive(Clone)]
pub struct Device(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Cpu,
    #[cfg(feature = "wgpu")]
    Gpu(Gpu),
}

impl Device {
    /// The processor, through burn-flex, on the threads of rayon's current pool.
    pub fn cpu() -> Self {
        Self(Kind::Cpu)
    }

    /// A real GPU, through burn-wgpu.
    pub fn gpu() -> Result<Self, Error> {
        Self::adapter(false)
    }

    /// A real GPU, or else a software adapter such as Mesa's, which is only fast enough for tests.
    pub fn wgpu() -> Result<Self, Error> {
        Self::adapter(true)
    }

    /// A real GPU if there is one, and the processor otherwise.
    pub fn auto() -> Self {
        Self::gpu().unwrap_or_else(|_| Self::cpu())
    }

    #[cfg(feature = "wgpu")]
    fn adapter(allow_software: bool) -> Result<Self, Error> {
        Gpu::find(allow_software)
            .map(|gpu| Self(Kind::Gpu(gpu)))
            .ok_or(Error::NoGpu)
    }

    #[cfg(not(feature = "wgpu"))]
    fn adapter(_: bool) -> Result<Self, Error> {
        Err(Error::NoGpu)
    }

    pub(crate) fn is_cpu(&self) -> bool {
        matches!(self.0, Kind::Cpu)
    }

    pub(crate) fn network(
        &self,
        description: &Description,
        weights: &Parts<Vec<f32>>,
    ) -> Box<dyn Network> {
        let layout = Layout::new(description);
        match &self.0 {
            Kind::Cpu => Box::new(Graph::new(Cpu::default(), layout, weights)),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(gpu) => Box::new(Graph::new(gpu.clone(), layout, weights)),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Cpu => write!(
                formatter,
                "cpu (flex, {} threads)",
                rayon::current_num_threads()
            ),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(gpu) => write!(formatter, "gpu (wgpu, {})", gpu.name()),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

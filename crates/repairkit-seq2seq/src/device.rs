use std::fmt;
#[cfg(feature = "wgpu")]
use std::sync::Arc;

use crate::engine::Engine;
use crate::engine::cpu::{Cpu, Vectors};
#[cfg(feature = "wgpu")]
use crate::engine::gpu::{self, Connection};
use crate::{Adapter, AdapterKind, DeviceChoice, Error};

/// Where a model runs. A model saved on one device loads on any other.
#[derive(Clone)]
pub struct Device(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Cpu(Vectors),
    #[cfg(feature = "wgpu")]
    Gpu(Arc<Connection>),
}

impl DeviceChoice {
    /// Opens the device. Only [`Auto`](Self::Auto) ever gives the processor in place of a GPU.
    pub fn open(self) -> Result<Device, Error> {
        match self {
            Self::Auto => Ok(Device::auto()),
            Self::Cpu => Ok(Device::cpu()),
            Self::Gpu(_) | Self::Software => Device::adapter(self),
        }
    }
}

impl Device {
    /// The processor, through burn-flex, with its widest vector instructions and on the threads of
    /// rayon's current pool.
    pub fn cpu() -> Self {
        Self(Kind::Cpu(Vectors::widest()))
    }

    /// The first real GPU among the [adapters](Self::adapters), through burn-wgpu.
    pub fn gpu() -> Result<Self, Error> {
        Self::adapter(DeviceChoice::Gpu(0))
    }

    /// The [preferred GPU](Self::preferred_gpu) if there is one and it opens, and the processor otherwise.
    pub fn auto() -> Self {
        Self::preferred_gpu().unwrap_or_else(|_| Self::cpu())
    }

    /// The first GPU, if it is a discrete one or Apple's. Others share the processor's memory and
    /// power, and cannot be expected to outrun it.
    pub fn preferred_gpu() -> Result<Self, Error> {
        let preferred = Self::adapters().into_iter().find(Adapter::is_preferred);
        Self::adapter(preferred.ok_or(Error::NoGpu)?.choice)
    }

    /// The GPUs in the order of their numbers, and then a software adapter. None is opened.
    ///
    /// `CUDA_VISIBLE_DEVICES` hides and orders NVIDIA's GPUs, as it does for CUDA.
    pub fn adapters() -> Vec<Adapter> {
        #[cfg(feature = "wgpu")]
        return Vec::from_iter(gpu::adapters().iter().map(|found| found.adapter.clone()));
        #[cfg(not(feature = "wgpu"))]
        Vec::new()
    }

    /// The name of the vector instructions that a processor uses, such as `AVX2`. `None` for a GPU.
    pub fn vector_instructions(&self) -> Option<&'static str> {
        match &self.0 {
            Kind::Cpu(vectors) => Some(vectors.name()),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(_) => None,
        }
    }

    /// Whether any work on this device has ended in [`Error::Gpu`], so that the processor may
    /// succeed where it has not.
    pub fn has_failed(&self) -> bool {
        match &self.0 {
            Kind::Cpu(_) => false,
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => connection.has_failed(),
        }
    }

    fn adapter(choice: DeviceChoice) -> Result<Self, Error> {
        #[cfg(feature = "wgpu")]
        if let Some(found) = gpu::adapters()
            .iter()
            .find(|found| found.adapter.choice == choice)
        {
            return Ok(Self(Kind::Gpu(Connection::open(found)?)));
        }
        let is_gpu = |adapter: &&Adapter| adapter.kind != AdapterKind::Software;
        let found = Self::adapters().iter().filter(is_gpu).count();
        Err(match choice {
            DeviceChoice::Software if cfg!(feature = "wgpu") => Error::NoSoftwareAdapter,
            DeviceChoice::Gpu(number) if found > 0 => Error::NoSuchGpu { number, found },
            _ => Error::NoGpu,
        })
    }

    /// The most floats that one of a GPU's buffers can hold. `None` for the processor.
    pub(crate) fn buffer_limit(&self) -> Option<usize> {
        match &self.0 {
            Kind::Cpu(_) => None,
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => Some(connection.buffer_limit()),
        }
    }

    pub(crate) fn has_bf16(&self) -> bool {
        self.buffer_limit().is_none() && self.host().with_bf16().is_some()
    }

    /// The kernels for whatever lies in the host's memory.
    pub(crate) fn host(&self) -> Cpu {
        Cpu::new(match &self.0 {
            Kind::Cpu(vectors) => *vectors,
            #[cfg(feature = "wgpu")]
            Kind::Gpu(_) => Vectors::widest(),
        })
    }

    /// The same device for Burn's tensors.
    pub(crate) fn for_burn(&self) -> burn::tensor::Device {
        match &self.0 {
            Kind::Cpu(_) => burn::tensor::Device::flex(),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => connection.for_burn(),
        }
    }

    /// Runs work on Burn's tensors, whose GPU backend fails by panicking.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        match &self.0 {
            Kind::Cpu(_) => Ok(work()),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => connection.guard(work),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let threads = rayon::current_num_threads();
        match &self.0 {
            Kind::Cpu(_) => write!(formatter, "cpu (flex, {threads} threads)"),
            #[cfg(feature = "wgpu")]
            Kind::Gpu(connection) => write!(formatter, "gpu (wgpu, {})", connection.name()),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

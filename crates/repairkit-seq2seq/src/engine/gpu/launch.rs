//! Finding an adapter, sizing launches, and passing buffers to kernels.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn_std::{DType, Shape};
use burn_wgpu::CubeTensor;
use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::wgpu::WgpuDeviceKind;

use super::Gpu;
use super::grid::{GridLaunch, UNITS};
use crate::engine::{Span, View, ViewMut, Window};

/// The most cubes along one axis of a launch.
const MAX_CUBES: usize = 65_535;

/// A recurrent model on a GPU is bound by these, and they can be counted without one.
#[derive(Default)]
pub(crate) struct Counts {
    pub launches: AtomicUsize,
    pub read_backs: AtomicUsize,
}

impl Gpu {
    pub fn find(allow_software: bool) -> Option<Self> {
        let rank = |device: &cubecl::Device| match device {
            cubecl::Device::Wgpu(device) => match device.kind {
                WgpuDeviceKind::DiscreteGpu(_) => Some(0),
                WgpuDeviceKind::IntegratedGpu(_) => Some(1),
                WgpuDeviceKind::VirtualGpu(_) => Some(2),
                WgpuDeviceKind::Cpu if allow_software => Some(3),
                _ => None,
            },
            _ => None,
        };
        let devices = cubecl::Device::enumerate_all().into_iter();
        let device = devices
            .filter(|device| rank(device).is_some())
            .min_by_key(rank)?;
        Some(Self {
            client: device.client(),
            device,
            counts: Arc::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.client.properties().identity.name
    }

    pub(super) fn tensor(&self, handle: Handle, len: usize) -> CubeTensor {
        CubeTensor::new_contiguous(
            self.client.clone(),
            self.device.clone(),
            Shape::new([len]),
            handle,
            DType::F32,
        )
    }

    /// At least this many cubes. Kernels that may get more check their position.
    pub(super) fn cubes(&self, cubes: usize) -> CubeCount {
        self.counts.launches.fetch_add(1, Ordering::Relaxed);
        let lines = cubes.div_ceil(MAX_CUBES).max(1);
        CubeCount::Static(cubes.div_ceil(lines) as u32, lines as u32, 1)
    }

    /// Enough cubes for a unit for each of `len` elements.
    pub(super) fn units(&self, len: usize) -> CubeCount {
        self.cubes(len.div_ceil(UNITS))
    }

    pub(super) fn numbers(&self, numbers: &[u32]) -> BufferArg {
        // A binding cannot be empty.
        let numbers = if numbers.is_empty() { &[0] } else { numbers };
        let handle = self.client.create_from_slice(bytemuck::cast_slice(numbers));
        // SAFETY: the buffer was just made from this many numbers.
        unsafe { BufferArg::from_raw_parts(handle, numbers.len()) }
    }

    pub(super) fn spans(&self, spans: &[Span]) -> BufferArg {
        self.numbers(
            &spans
                .iter()
                .flat_map(|span| [span.start, span.len])
                .collect::<Vec<_>>(),
        )
    }
}

pub(super) fn cube() -> CubeDim {
    CubeDim::new_1d(UNITS as u32)
}

impl View<'_, Gpu> {
    pub(super) fn arg(self) -> GridLaunch {
        let Window { offset, stride, .. } = self.window;
        let (row_step, col_step) = if self.transposed {
            (1, stride)
        } else {
            (stride, 1)
        };
        GridLaunch::new(
            self.buffer.clone().into_buffer_arg(),
            offset,
            row_step,
            col_step,
        )
    }
}

impl ViewMut<'_, Gpu> {
    pub(super) fn arg(&self) -> GridLaunch {
        View::<Gpu> {
            buffer: self.buffer,
            window: self.window,
            transposed: false,
        }
        .arg()
    }
}

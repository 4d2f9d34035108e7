//! An opened adapter, and its errors as text.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use burn_wgpu::graphics::AutoGraphicsApi;
use burn_wgpu::{RuntimeOptions, WgpuInitError, try_init_setup, wgpu};
use cubecl::client::Client;
use cubecl::future::block_on;
use cubecl::server::ServerError;
use cubecl::wgpu::WgpuDevice;
use parking_lot::Mutex;

use super::{FoundAdapter, Gpu};
use crate::Error;
use crate::engine::Engine;

/// CubeCL opens an adapter once and keeps it until the process ends.
static OPEN: Mutex<Vec<(WgpuDevice, Arc<Connection>)>> = Mutex::new(Vec::new());

pub(crate) struct Connection {
    pub(super) client: Client,
    pub(super) device: cubecl::Device,
    /// What wgpu reported outside any call of ours, such as that memory ran out. CubeCL's pools
    /// then hold invalid buffers, so no later result can be trusted.
    pub(super) fault: Arc<OnceLock<String>>,
    has_failed: AtomicBool,
}

impl Connection {
    pub fn open(found: &FoundAdapter) -> Result<Arc<Self>, Error> {
        let mut open = OPEN.lock();
        if let Some((_, connection)) = open.iter().find(|entry| entry.0 == found.selector) {
            return Ok(connection.clone());
        }
        let opened = RuntimeOptions::try_default()
            .and_then(|options| try_init_setup::<AutoGraphicsApi>(&found.selector, options));
        let device = match opened {
            Ok(setup) => Some(setup.device),
            // The program has opened this adapter for Burn already, and handles its faults.
            Err(WgpuInitError::Registration { .. }) => None,
            Err(cause) => {
                return Err(Error::Gpu {
                    name: found.adapter.name.clone(),
                    cause: format!("it would not open: {cause}"),
                });
            }
        };
        let connection = Arc::new(Self::new(found.selector.clone(), device.as_ref()));
        // A driver may open, and then fail to compile or run a shader.
        let gpu = Gpu::new(connection.clone());
        gpu.download(&gpu.zeros(1, 1).buffer)?;
        open.push((found.selector.clone(), connection.clone()));
        Ok(connection)
    }

    pub(super) fn new(selector: WgpuDevice, watched: Option<&wgpu::Device>) -> Self {
        let device = cubecl::Device::Wgpu(selector);
        let fault = Arc::<OnceLock<_>>::default();
        if let Some(watched) = watched {
            // These replace CubeCL's handlers, which panic on an error and log a loss.
            let lost = fault.clone();
            watched.set_device_lost_callback(move |reason, message| {
                lost.get_or_init(|| one_line(&format!("it was lost ({reason:?})\n{message}")));
            });
            let fault = fault.clone();
            watched.on_uncaptured_error(Arc::new(move |error| {
                fault.get_or_init(|| match error {
                    wgpu::Error::OutOfMemory { .. } => "it is out of memory".to_owned(),
                    other => one_line(&other.to_string()),
                });
            }));
        }
        Self {
            client: device.client(),
            device,
            fault,
            has_failed: AtomicBool::new(false),
        }
    }

    pub fn name(&self) -> &str {
        &self.client.properties().identity.name
    }

    /// The most floats that one buffer can hold.
    pub fn buffer_limit(&self) -> usize {
        let memory = &self.client.properties().memory;
        let bytes = memory.max_page_size / memory.alignment * memory.alignment;
        // Kernels index with 32 bits.
        (bytes / size_of::<f32>() as u64).min(u32::MAX.into()) as usize
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    pub fn for_burn(&self) -> burn::tensor::Device {
        burn::tensor::Device::new(self.device.clone())
    }

    /// Turns a panic of `work`, or a fault that wgpu reported meanwhile, into an error.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        if let Some(fault) = self.fault.get() {
            return Err(self.error(fault.clone()));
        }
        outcome.map_err(|panic| {
            // A process that exits while the driver still has work in its queue can crash.
            _ = catch_unwind(AssertUnwindSafe(|| block_on(self.client.sync())));
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(panic.downcast_ref::<&str>().copied());
            self.error(one_line(message.unwrap_or("Burn panicked")))
        })
    }

    pub(super) fn error(&self, cause: String) -> Error {
        self.has_failed.store(true, Ordering::Relaxed);
        Error::Gpu {
            name: self.name().to_owned(),
            cause,
        }
    }
}

/// The first cause of a CubeCL error, without the backtraces that it prints.
pub(super) fn root_cause(error: &ServerError) -> String {
    match error {
        ServerError::Unwritten { root, .. } => root_cause(root),
        ServerError::Several { errors, .. } if !errors.is_empty() => root_cause(&errors[0]),
        ServerError::Io(error) => error.to_string().lines().take(1).collect(),
        other => one_line(&other.to_string()),
    }
}

fn one_line(message: &str) -> String {
    let lines = message.lines().map(str::trim);
    let lines = lines.take_while(|line| !line.to_lowercase().contains("backtrace"));
    let lines = lines.filter(|line| !["", "Caused by:"].contains(line));
    lines.collect::<Vec<_>>().join(": ")
}

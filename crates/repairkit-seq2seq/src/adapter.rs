//! Devices by name, as a command line or a job script gives them.

use std::str::FromStr;

use strum::Display;

use crate::Error;
use crate::settings::unknown;

/// Which device to open. It parses from, and displays as, `auto`, `cpu`, `gpu:N` or `software`;
/// `gpu` is `gpu:0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceChoice {
    /// [`Device::auto`](crate::Device::auto).
    Auto,
    /// [`Device::cpu`](crate::Device::cpu).
    Cpu,
    /// The GPU with this number among [`Device::adapters`](crate::Device::adapters).
    #[strum(to_string = "gpu:{0}")]
    Gpu(usize),
    /// wgpu on an adapter that the processor emulates, such as Mesa's. It is only fast enough for tests.
    Software,
}

/// A GPU or software adapter that wgpu can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The choice that opens it.
    pub choice: DeviceChoice,
    /// What sort of adapter it is.
    pub kind: AdapterKind,
    /// Its own name for itself.
    pub name: String,
    /// The graphics API, and the driver's name and version.
    pub driver: String,
    /// Its address on the PCI bus, where the driver tells it.
    pub pci_address: Option<String>,
}

/// The sorts of adapter, in the order in which they are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum AdapterKind {
    /// A card with its own memory.
    Discrete,
    /// The GPU of an Apple processor.
    Apple,
    /// The GPU of any other processor.
    Integrated,
    /// A virtual machine's share of its host's GPU.
    Virtual,
    /// An emulation.
    Software,
}

impl Adapter {
    /// Whether [`Device::auto`](crate::Device::auto) takes it in preference to the processor.
    pub fn is_preferred(&self) -> bool {
        matches!(self.kind, AdapterKind::Discrete | AdapterKind::Apple)
    }
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = match name.to_lowercase().as_str() {
            "auto" => Some(Self::Auto),
            "cpu" => Some(Self::Cpu),
            "gpu" => Some(Self::Gpu(0)),
            "software" => Some(Self::Software),
            other => {
                (other.strip_prefix("gpu:")).and_then(|index| index.parse().map(Self::Gpu).ok())
            }
        };
        found.ok_or_else(|| unknown("device", name, ["auto", "cpu", "gpu", "gpu:N", "software"]))
    }
}

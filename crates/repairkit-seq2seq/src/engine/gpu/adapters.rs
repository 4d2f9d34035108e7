//! Which adapters the machine has, and which of them this process may use.

use burn_wgpu::graphics::AutoGraphicsApi;
use burn_wgpu::wgpu::{AdapterInfo, Backend, DeviceType, Instance, InstanceDescriptor};
use cubecl::wgpu::{WgpuBackend, WgpuDevice, WgpuDeviceKind};

use crate::{Adapter, AdapterKind, DeviceChoice};

const NVIDIA: u32 = 0x10de;

/// An adapter, and the name by which CubeCL opens it.
pub(crate) struct FoundAdapter {
    pub adapter: Adapter,
    pub selector: WgpuDevice,
}

/// GPUs in the order of their numbers, then a software adapter. None is opened.
pub(crate) fn adapters() -> &'static [FoundAdapter] {
    // Asked once: the Vulkan loader is slow, and crashes if threads create instances at once.
    static FOUND: std::sync::LazyLock<Vec<FoundAdapter>> = std::sync::LazyLock::new(|| {
        let visible = std::env::var("CUDA_VISIBLE_DEVICES").ok();
        number(&enumerate(), visible.as_deref(), nvidia_uuid)
    });
    &FOUND
}

/// Several graphics APIs may reach one GPU, so only the first API that reaches any is listed.
fn enumerate() -> Vec<AdapterInfo> {
    let mut software = Vec::new();
    for api in AutoGraphicsApi::chain() {
        let instance = Instance::new(InstanceDescriptor {
            backends: api.into(),
            ..InstanceDescriptor::new_without_display_handle()
        });
        let adapters = cubecl::future::block_on(instance.enumerate_adapters(api.into()));
        let infos: Vec<_> = adapters.iter().map(|adapter| adapter.get_info()).collect();
        if infos.iter().any(|info| info.device_type != DeviceType::Cpu) {
            return infos;
        }
        software.extend(infos);
    }
    software
}

fn number(
    infos: &[AdapterInfo],
    visible: Option<&str>,
    uuid: impl Fn(&str) -> Option<String>,
) -> Vec<FoundAdapter> {
    let mut order: Vec<usize> = (0..infos.len()).collect();
    order.sort_by_key(|&index| &infos[index].device_pci_bus_id);
    if let Some(visible) = visible {
        let (nvidia, others): (Vec<usize>, Vec<usize>) = order
            .iter()
            .partition(|&&index| infos[index].vendor == NVIDIA);
        let uuids: Vec<_> = (nvidia.iter())
            .map(|&index| uuid(&infos[index].device_pci_bus_id))
            .collect();
        let allowed = allowed(visible, &uuids)
            .into_iter()
            .map(|index| nvidia[index]);
        order = allowed.chain(others).collect();
    }
    let mut found: Vec<_> = (order.into_iter())
        .filter_map(|index| describe(&infos[index], &infos[..index]))
        .collect();
    found.sort_by_key(|gpu| gpu.adapter.kind as u8);
    for (number, FoundAdapter { adapter, .. }) in found.iter_mut().enumerate() {
        if adapter.kind != AdapterKind::Software {
            adapter.choice = DeviceChoice::Gpu(number);
        }
    }
    found
}

/// Reads `CUDA_VISIBLE_DEVICES` as CUDA does, since Vulkan does not: numbers or the starts of
/// UUIDs, up to the first entry that names no further GPU. Numbers follow the PCI bus, as Slurm's do.
fn allowed(visible: &str, uuids: &[Option<String>]) -> Vec<usize> {
    let mut allowed = Vec::new();
    for entry in visible.split(',').map(str::trim) {
        let is_named = |uuid: &Option<String>| {
            entry.starts_with("GPU-") && uuid.as_ref().is_some_and(|uuid| uuid.starts_with(entry))
        };
        match (entry.parse().ok()).or_else(|| uuids.iter().position(is_named)) {
            Some(gpu) if gpu < uuids.len() && !allowed.contains(&gpu) => allowed.push(gpu),
            _ => break,
        }
    }
    allowed
}

/// wgpu does not report UUIDs, and NVIDIA's Linux driver does.
fn nvidia_uuid(pci_address: &str) -> Option<String> {
    let path = format!("/proc/driver/nvidia/gpus/{pci_address}/information");
    let text = std::fs::read_to_string(path).ok()?;
    let uuid = text
        .lines()
        .find_map(|line| line.strip_prefix("GPU UUID:"))?;
    Some(uuid.trim().to_owned())
}

/// CubeCL numbers each kind of adapter apart, so it matters which were enumerated `before`.
fn describe(info: &AdapterInfo, before: &[AdapterInfo]) -> Option<FoundAdapter> {
    let is_alike = |other: &&AdapterInfo| other.device_type == info.device_type;
    let index = before.iter().filter(is_alike).count();
    let is_apple = info.backend == Backend::Metal && info.name.starts_with("Apple");
    let (kind, selector) = match info.device_type {
        DeviceType::DiscreteGpu => (AdapterKind::Discrete, WgpuDeviceKind::DiscreteGpu(index)),
        DeviceType::IntegratedGpu if is_apple => {
            (AdapterKind::Apple, WgpuDeviceKind::IntegratedGpu(index))
        }
        DeviceType::IntegratedGpu => (
            AdapterKind::Integrated,
            WgpuDeviceKind::IntegratedGpu(index),
        ),
        DeviceType::VirtualGpu => (AdapterKind::Virtual, WgpuDeviceKind::VirtualGpu(index)),
        DeviceType::Cpu if index == 0 => (AdapterKind::Software, WgpuDeviceKind::Cpu),
        DeviceType::Cpu | DeviceType::Other => return None,
    };
    let api = match info.backend {
        Backend::Vulkan => WgpuBackend::Vulkan,
        Backend::Dx12 => WgpuBackend::Dx12,
        Backend::Gl => WgpuBackend::Gl,
        // Metal is the only API where it exists, and naming it would rule out WGSL shaders.
        _ => WgpuBackend::Auto,
    };
    let driver = format!("{} {} {}", info.backend, info.driver, info.driver_info);
    Some(FoundAdapter {
        adapter: Adapter {
            choice: DeviceChoice::Software,
            kind,
            name: info.name.clone(),
            driver: driver.trim_end().to_owned(),
            pci_address: Some(info.device_pci_bus_id.clone()).filter(|id| !id.is_empty()),
        },
        selector: WgpuDevice::new(selector).on(api),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(name: &str, vendor: u32, device_type: DeviceType, bus: &str) -> AdapterInfo {
        AdapterInfo {
            name: name.into(),
            vendor,
            device_pci_bus_id: bus.into(),
            ..AdapterInfo::new(device_type, Backend::Vulkan)
        }
    }

    /// Vulkan lists the second card on the bus first.
    fn listed(visible: Option<&str>) -> Vec<String> {
        let infos = [
            info("mesa", 0x10005, DeviceType::Cpu, ""),
            info("intel", 0x8086, DeviceType::IntegratedGpu, "0000:00:02.0"),
            info("second", NVIDIA, DeviceType::DiscreteGpu, "0000:b1:00.0"),
            info("first", NVIDIA, DeviceType::DiscreteGpu, "0000:3b:00.0"),
        ];
        let found = number(&infos, visible, |bus| Some(format!("GPU-{}ff", &bus[5..7])));
        let line = |FoundAdapter { adapter, selector }: &_| {
            format!("{} {} {:?}", adapter.choice, adapter.name, selector.kind)
        };
        found.iter().map(line).collect()
    }

    #[test]
    fn discrete_gpus_come_first_in_the_order_of_the_bus() {
        assert_eq!(
            listed(None),
            [
                "gpu:0 first DiscreteGpu(1)",
                "gpu:1 second DiscreteGpu(0)",
                "gpu:2 intel IntegratedGpu(0)",
                "software mesa Cpu"
            ]
        );
    }

    #[test]
    fn cuda_visible_devices_hides_and_orders_nvidia_gpus() {
        for (visible, expected) in [
            ("1", &["second"][..]),
            ("1, 0", &["second", "first"]),
            ("GPU-b1", &["second"]),
            ("0,7,1", &["first"]),
            ("0,0", &["first"]),
            ("", &[]),
            ("-1", &[]),
            ("NoDevFiles", &[]),
            ("MIG-b1", &[]),
        ] {
            let listed = listed(Some(visible));
            let names: Vec<_> = listed
                .iter()
                .filter_map(|line| line.split(' ').nth(1))
                .collect();
            assert_eq!(names, [expected, &["intel", "mesa"]].concat(), "{visible}");
        }
        assert_eq!(listed(Some("1"))[0], "gpu:0 second DiscreteGpu(0)");
    }

    #[test]
    fn only_discrete_and_apple_gpus_are_preferred_to_the_processor() {
        use DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, VirtualGpu};
        for (name, device_type, backend, expected) in [
            ("Radeon", DiscreteGpu, Backend::Vulkan, true),
            ("Apple M2", IntegratedGpu, Backend::Metal, true),
            ("Intel Iris", IntegratedGpu, Backend::Metal, false),
            ("virtio", VirtualGpu, Backend::Vulkan, false),
            ("llvmpipe", Cpu, Backend::Vulkan, false),
        ] {
            let mut info = info(name, 0, device_type, "");
            info.backend = backend;
            let adapter = describe(&info, &[]).unwrap().adapter;
            assert_eq!(adapter.is_preferred(), expected, "{name}");
        }
    }
}

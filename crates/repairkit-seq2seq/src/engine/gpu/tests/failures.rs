//! A GPU's failures are errors that name their cause.

use std::sync::Arc;

use burn_wgpu::wgpu::{self, DeviceDescriptor, Instance, InstanceDescriptor};
use burn_wgpu::{RuntimeOptions, WgpuSetup, try_init_device};
use cubecl::future::block_on;

use super::connection;
use crate::engine::gpu::{Connection, Gpu};
use crate::engine::{Binary, Engine};

/// A device of the test's own, which it may break.
fn private_device() -> Option<(Gpu, wgpu::Device)> {
    connection()?;
    let instance = Instance::new(InstanceDescriptor::new_without_display_handle());
    let adapter = block_on(instance.request_adapter(&Default::default())).unwrap();
    let wanted = DeviceDescriptor {
        required_features: adapter.features()
            & (wgpu::Features::SUBGROUP | wgpu::Features::SHADER_F16),
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (device, queue) = block_on(adapter.request_device(&wanted)).unwrap();
    let setup = WgpuSetup {
        backend: adapter.get_info().backend,
        device: device.clone(),
        instance,
        adapter,
        queue,
    };
    let selector = try_init_device(setup, RuntimeOptions::default()).unwrap();
    let gpu = Gpu::new(Arc::new(Connection::new(selector, Some(&device))));
    assert_eq!(gpu.download(&gpu.zeros(1, 2).buffer).unwrap(), [0.0; 2]);
    Some((gpu, device))
}

#[test]
fn a_buffer_past_the_limit_fails_its_own_engine_alone() {
    let Some(connection) = connection() else {
        return;
    };
    let [gpu, other] = [(); 2].map(|()| Gpu::new(connection.clone()));
    let large = gpu.zeros(connection.buffer_limit() + 1, 1);
    let mut small = gpu.zeros(1, 1);
    gpu.combine(small.view_mut(), large.rows(&(0..1)), Binary::Add);
    let message = gpu.download(&small.buffer).unwrap_err().to_string();
    assert!(
        message.contains(connection.name()) && message.contains("the limit is"),
        "{message}"
    );
    assert!(gpu.upload(&[1.0]).is_err());
    assert_eq!(other.download(&other.zeros(1, 1).buffer).unwrap(), [0.0]);
}

/// One test, since the Vulkan loader may crash if threads create instances at once.
#[test]
fn a_lost_device_and_a_fault_in_wgpu_fail_the_next_read() {
    let Some((gpu, device)) = private_device() else {
        return;
    };
    let values = gpu.upload(&[1.0, 2.0]).unwrap();
    assert_eq!(gpu.download(&values).unwrap(), [1.0, 2.0]);
    device.destroy();
    _ = device.poll(wgpu::PollType::wait_indefinitely());
    assert!(!gpu.connection.has_failed());
    let message = gpu.download(&values).unwrap_err().to_string();
    assert!(
        message.contains("lost") && message.lines().count() == 1,
        "{message}"
    );
    assert!(gpu.connection.has_failed());

    let (gpu, device) = private_device().unwrap();
    _ = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: wgpu::BufferUsages::empty(),
        mapped_at_creation: false,
    });
    let message = gpu
        .download(&gpu.zeros(1, 1).buffer)
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("create_buffer") && message.lines().count() == 1,
        "{message}"
    );
}

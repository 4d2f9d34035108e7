use clap::Args;
use repairkit_seq2seq::{Adapter, Device, DeviceChoice};
use serde::Serialize;
use serde_json::json;

use crate::cli::Result;
use crate::cli::output::{Format, row, table};

/// List the processor and the GPUs that --device can name
#[derive(Args)]
#[command(
    after_help = "Example:\n  repairkit devices\n  repairkit train data --out model --device gpu:1"
)]
pub struct Devices;

#[derive(Serialize)]
struct Listed {
    device: String,
    kind: String,
    name: String,
    driver: Option<String>,
    pci_address: Option<String>,
}

impl Devices {
    pub fn run(self, format: Format) -> Result {
        let adapters = Device::adapters();
        let preferred = adapters.iter().find(|adapter| adapter.is_preferred());
        let auto = preferred.map_or(DeviceChoice::Cpu, |it| it.choice);
        let mut devices = vec![processor()];
        devices.extend(adapters.into_iter().map(adapter));
        let json = json!({ "auto": auto.to_string(), "devices": devices });
        format.print(&json, |out| {
            let mut rows = vec![row!["device", "kind", "name", "driver", "PCI address"]];
            rows.extend(devices.iter().map(|listed| {
                let [driver, address] = [&listed.driver, &listed.pci_address]
                    .map(|text| text.as_deref().unwrap_or_default());
                row![listed.device, listed.kind, listed.name, driver, address]
            }));
            table(out, 5, &rows)?;
            writeln!(out, "--device auto takes {auto}")
        })
    }
}

fn processor() -> Listed {
    let instructions = Device::cpu().vector_instructions().unwrap_or_default();
    Listed {
        device: DeviceChoice::Cpu.to_string(),
        kind: "processor".into(),
        name: format!("{instructions}, {} threads", rayon::current_num_threads()),
        driver: None,
        pci_address: None,
    }
}

fn adapter(adapter: Adapter) -> Listed {
    Listed {
        device: adapter.choice.to_string(),
        kind: adapter.kind.to_string(),
        name: adapter.name,
        driver: Some(adapter.driver),
        pci_address: adapter.pci_address,
    }
}

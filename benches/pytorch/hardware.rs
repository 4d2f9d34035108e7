//! What both sides run on.

use std::process::Command;

use repairkit_seq2seq::{Device, probe};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hardware {
    /// With the widest vectors that it has.
    Cpu,
    /// The processor, as if it had nothing wider.
    Avx2,
    Gpu,
}

impl Hardware {
    pub fn device(self) -> Outcome<Device> {
        Ok(match self {
            Self::Cpu => Device::cpu(),
            Self::Avx2 => probe::cpu_with("AVX2").ok_or("this processor lacks AVX2")?,
            Self::Gpu => Device::gpu()?,
        })
    }

    /// Runs one of the peer's scripts.
    pub fn python(self, script: &str) -> Command {
        let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
        command.arg(format!(
            "{}/benches/pytorch/{script}",
            env!("CARGO_MANIFEST_DIR")
        ));
        if self == Self::Avx2 {
            command.envs([
                ("ATEN_CPU_CAPABILITY", "avx2"),
                ("ONEDNN_MAX_CPU_ISA", "AVX2"),
                ("CT2_FORCE_CPU_ISA", "AVX2"),
                ("MKL_ENABLE_INSTRUCTIONS", "AVX2"),
            ]);
        }
        command
    }
}

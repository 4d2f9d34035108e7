//! The `--device` option, and what `auto` does when a GPU fails.

use std::ffi::OsStr;
use std::fmt::Display;

use clap::Args;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use repairkit_seq2seq::{Device, DeviceChoice, Error};
use serde::Deserialize;

use super::{Monitor, values};

/// Slurm sets these in a job, and in a job's step, that it has given GPUs.
const SLURM_GPUS: [&str; 2] = ["SLURM_JOB_GPUS", "SLURM_STEP_GPUS"];

/// Parses a [`DeviceChoice`], and lists the choices for help and completion.
#[derive(Clone)]
pub struct DeviceParser;

impl TypedValueParser for DeviceParser {
    type Value = DeviceChoice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> std::result::Result<DeviceChoice, clap::Error> {
        let parser = StringValueParser::new().try_map(|name| name.parse::<DeviceChoice>());
        parser.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let names = ["auto", "cpu", "gpu", "gpu:0", "gpu:1", "software"];
        Some(Box::new(names.into_iter().map(PossibleValue::new)))
    }
}

/// The device of a workflow that is seldom enough work to repay starting a GPU.
#[derive(Args, Clone, Copy, Debug, Default, Deserialize)]
#[group(skip)]
#[serde(default)]
#[non_exhaustive]
pub struct DeviceOption {
    /// Where the model runs [default: cpu]
    #[arg(long, value_parser = DeviceParser)]
    #[serde(deserialize_with = "values::read::some_parsed")]
    pub device: Option<DeviceChoice>,
}

impl DeviceOption {
    /// As [`on_device`]. Any choice but the CPU says what it took.
    pub(crate) fn run<T, E: From<super::Error> + Display>(
        self,
        monitor: &Monitor,
        mut work: impl FnMut(&Device) -> Result<T, E>,
    ) -> Result<T, E> {
        let choice = self.device.unwrap_or(DeviceChoice::Cpu);
        on_device(Some(choice), monitor, |device| {
            if choice != DeviceChoice::Cpu {
                monitor.note(format!("device: {device}"));
            }
            work(device)
        })
    }
}

/// Runs `work` on the chosen device, by default `auto`. Under `auto`, the processor takes over from a GPU that fails.
pub fn on_device<T, E: From<super::Error> + Display>(
    choice: Option<DeviceChoice>,
    monitor: &Monitor,
    mut work: impl FnMut(&Device) -> Result<T, E>,
) -> Result<T, E> {
    let is_gpu_job =
        (SLURM_GPUS.iter()).any(|name| std::env::var_os(name).is_some_and(|gpus| !gpus.is_empty()));
    let advise = |start: &str, error| {
        super::Error::usage(format!(
            "{start}{error}; see `repairkit devices`, or use --device cpu"
        ))
    };
    match choice.unwrap_or(DeviceChoice::Auto) {
        DeviceChoice::Auto if is_gpu_job => {
            work(&Device::gpu().map_err(|error| advise("Slurm gave this job a GPU, and ", error))?)
        }
        DeviceChoice::Auto => falling_back(Device::preferred_gpu(), monitor, work),
        named => work(&named.open().map_err(|error| advise("", error))?),
    }
}

/// Training and studies go on from their checkpoints, and other workflows start again.
fn falling_back<T, E: Display>(
    gpu: Result<Device, Error>,
    monitor: &Monitor,
    mut work: impl FnMut(&Device) -> Result<T, E>,
) -> Result<T, E> {
    let give_up = |cause: &dyn Display| monitor.note(format!("{cause}\nusing the CPU instead"));
    match gpu {
        Ok(gpu) => match work(&gpu) {
            Err(error) if gpu.has_failed() => give_up(&error),
            outcome => return outcome,
        },
        Err(Error::NoGpu) => {}
        Err(error) => give_up(&error),
    }
    work(&Device::cpu())
}

#[cfg(all(test, feature = "wgpu"))]
mod tests {

    use repairkit_seq2seq::{Model, Pairs, Settings, Trainer};

    use super::*;

    type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

    /// The devices that `work` was run on, and whether it succeeded in the end.
    fn tried(
        gpu: std::result::Result<Device, Error>,
        work: impl Fn(&Device) -> Result<()>,
    ) -> (Vec<String>, bool) {
        let mut devices = Vec::new();
        let outcome = falling_back(gpu, &Monitor::default(), |device| {
            devices.push(device.to_string()[..3].to_owned());
            work(device)
        });
        (devices, outcome.is_ok())
    }

    /// Its logits take 144 MiB, past the 128 MiB of a buffer of Mesa's software adapter.
    fn train_a_large_batch(device: &Device) -> Result<()> {
        let pair = |pair: usize| (["a"], (0..50).map(move |n| (50 * pair + n).to_string()));
        let (pairs, none): (Pairs, _) = ((0..122).map(pair).collect(), Pairs::new());
        let mut settings = Settings::small();
        (settings.model.vocabulary_size, settings.model.min_count) = (10_000, 1);
        (settings.model.embedding_size, settings.model.decoder_size) = (2, 2);
        (settings.training.steps, settings.training.batch_size) = (1, 122);
        let model = Model::new(&settings, &pairs, device)?;
        let mut trainer = Trainer::new(model, &settings.training, &pairs, &none)?;
        trainer.run(|_| std::ops::ControlFlow::Continue(()))?;
        Ok(())
    }

    #[test]
    fn the_processor_takes_over_only_from_a_gpu_that_fails() {
        let unopened = Err(Error::NoSoftwareAdapter);
        assert_eq!(tried(unopened, |_| Ok(())), (vec!["cpu".into()], true));
        let software = || DeviceChoice::Software.open();
        if let Err(error) = software() {
            return assert!(std::env::var_os("REPAIRKIT_NO_SKIP").is_none(), "{error}");
        }
        let bad_input = |_: &Device| Err("bad input".into());
        assert_eq!(tried(software(), bad_input), (vec!["gpu".into()], false));
        let both = vec!["gpu".into(), "cpu".into()];
        assert_eq!(tried(software(), train_a_large_batch), (both, true));
    }
}

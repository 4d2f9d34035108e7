//! The `--device` option, and what `auto` does when a GPU fails.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use repairkit_seq2seq::{Device, DeviceChoice, Error};

use super::Result;
use super::output::note;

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

/// Runs `work` on the chosen device. Under `auto`, the processor takes over from a GPU that fails.
pub fn on_device(choice: DeviceChoice, work: impl Fn(&Device) -> Result) -> Result {
    let is_gpu_job = SLURM_GPUS
        .iter()
        .any(|name| std::env::var_os(name).is_some_and(|it| !it.is_empty()));
    let advice = |error| format!("{error}; see `repairkit devices`, or use --device cpu");
    match choice {
        DeviceChoice::Auto if is_gpu_job => {
            let explain = |error| format!("Slurm gave this job a GPU, and {}", advice(error));
            work(&Device::gpu().map_err(explain)?)
        }
        DeviceChoice::Auto => falling_back(Device::preferred_gpu(), work),
        named => work(&named.open().map_err(advice)?),
    }
}

/// For commands whose default is the CPU: any other choice says what it took.
pub fn tell_unless_cpu(choice: DeviceChoice, device: &Device) {
    if choice != DeviceChoice::Cpu {
        note(format!("device: {device}"));
    }
}

/// Training and studies go on from their checkpoints, and other commands start again.
fn falling_back(
    gpu: std::result::Result<Device, Error>,
    work: impl Fn(&Device) -> Result,
) -> Result {
    match gpu {
        Ok(gpu) => match work(&gpu) {
            Err(error) if gpu.has_failed() => note(format!("{error}\nusing the CPU instead")),
            outcome => return outcome,
        },
        Err(Error::NoGpu) => {}
        Err(error) => note(format!("{error}\nusing the CPU instead")),
    }
    work(&Device::cpu())
}

#[cfg(all(test, feature = "wgpu"))]
mod tests {
    use std::cell::RefCell;

    use repairkit_seq2seq::{Model, Pairs, Settings, Trainer};

    use super::*;
    use crate::cli::Status;

    /// The devices that `work` was run on, and whether it succeeded in the end.
    fn tried(
        gpu: std::result::Result<Device, Error>,
        work: impl Fn(&Device) -> Result<()>,
    ) -> (Vec<String>, bool) {
        let devices = RefCell::new(Vec::new());
        let outcome = falling_back(gpu, |device| {
            devices
                .borrow_mut()
                .push(device.to_string()[..3].to_owned());
            work(device).map(|()| Status::Success)
        });
        (devices.into_inner(), outcome.is_ok())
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

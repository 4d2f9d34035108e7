//! One piece of work, run by either side in a process of its own so that its memory can be read.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use repairkit::repair::builtin_architectures;
use repairkit_seq2seq::{Model, Pairs, Search, Trainer, probe};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::hardware::Hardware;
use crate::products::SQUARE;

pub type Pair = (Vec<String>, Vec<String>);

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub hardware: Hardware,
    /// Whether the processor has it, so that either side may train in it.
    pub has_bf16: bool,
    pub pairs: Vec<Pair>,
    /// 0 for a training job.
    pub beam: usize,
    /// The indices of the pairs of each training step.
    pub batches: Vec<Vec<usize>>,
    /// Steps before the clock starts.
    pub warmup: usize,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub name: String,
    pub seconds: f64,
    /// What both sides must agree on: the first batch's loss, or each source's best score.
    pub values: Vec<f32>,
    pub peak_kib: u64,
    pub matmul_rate: f64,
    pub way: String,
}

pub fn ours(folder: &Path, bf16: bool) -> Outcome<Timing> {
    let program = std::env::current_exe()?;
    let flag = if bf16 { "--job-in-bf16" } else { "--job" };
    answer(Command::new(program).arg(flag).arg(folder))
}

pub fn peer(hardware: Hardware, script: &str, folder: &Path) -> Outcome<Timing> {
    answer(hardware.python(script).arg(folder))
}

/// Our side of a job. Unlike the peer's, its time includes turning tokens into batches.
pub fn run(folder: &Path, bf16: bool) -> Outcome<Timing> {
    let job: Job = serde_json::from_slice(&std::fs::read(folder.join("job.json"))?)?;
    let device = job.hardware.device()?;
    let model = builtin_architectures().load(folder.join("model"), &device)?;
    let (seconds, values) = if job.beam > 0 {
        search(&job, &model)?
    } else {
        train(&job, model, bf16)?
    };
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(Timing {
        name: device.to_string(),
        seconds,
        values,
        peak_kib: peak.ok_or("no peak memory in /proc")?.parse()?,
        matmul_rate: probe::product_rate(&device, SQUARE, 1)?,
        way: device.vector_instructions().unwrap_or_default().into(),
    })
}

fn train(job: &Job, model: Model, bf16: bool) -> Outcome<(f64, Vec<f32>)> {
    let first: Pairs = job.batches[0]
        .iter()
        .map(|&pair| job.pairs[pair].clone())
        .collect();
    let loss = model.try_loss(&first)?.into_iter().collect();
    let (pairs, none): (Pairs, Pairs) = (job.pairs.iter().cloned().collect(), Pairs::new());
    let mut settings = model.settings().training.clone();
    // The loss is read at a validation, so a GPU has finished its warm-up when the clock starts.
    settings.validate_every = job.warmup;
    settings.bf16 = bf16;
    let mut started = Instant::now();
    Trainer::new(model, &settings, &pairs, &none)?.run(|progress| {
        if progress.step == job.warmup {
            started = Instant::now();
        }
        ControlFlow::Continue(())
    })?;
    Ok((started.elapsed().as_secs_f64(), loss))
}

fn search(job: &Job, model: &Model) -> Outcome<(f64, Vec<f32>)> {
    let sources: Vec<_> = job.pairs.iter().map(|pair| &pair.0).collect();
    // A GPU compiles a kernel for each size of product, so it first runs the whole search once.
    let warmup = match job.hardware {
        Hardware::Gpu => &sources,
        Hardware::Cpu | Hardware::Avx2 => &sources[..1],
    };
    model.try_predict(warmup, Search::new(job.beam))?;
    let started = Instant::now();
    let found = model.try_predict(&sources, Search::new(job.beam))?;
    let seconds = started.elapsed().as_secs_f64();
    let best = found.iter().filter_map(|found| found.first());
    Ok((seconds, best.map(|best| best.score).collect()))
}

/// The JSON that a command prints.
pub fn answer<T: DeserializeOwned>(command: &mut Command) -> Outcome<T> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

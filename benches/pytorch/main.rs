//! Trains and searches in turn with repairkit and with the same model in PyTorch or CTranslate2,
//! on the same weights and batches. It checks that they agree, and prints the ratios.
//!
//! `REPAIRKIT_DATA=data PYTHON=python3 cargo bench --bench pytorch -- [--gpu | --avx2] [PART_OF_A_NAME]`

mod data;
mod hardware;
mod job;
mod products;

use std::collections::HashSet;
use std::iter::zip;
use std::ops::ControlFlow;
use std::path::Path;

use repairkit::repair::builtin_architectures;
use repairkit_seq2seq::{
    Decay, Model, Optimizer, Pairs, Precision, Settings, Side, Trainer, probe,
};

use self::hardware::Hardware;
use self::job::{Job, Pair, Timing};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Each side's better round counts.
const ROUNDS: usize = 2;

/// Made-up contexts with lengths in this range, or real JavaScript.
type Source = Option<(usize, usize)>;

enum Work {
    Train {
        steps: usize,
    },
    /// The model is first trained for `steps`, so that hypotheses end where real ones do.
    Search {
        beam: usize,
        sources: usize,
        steps: usize,
    },
}

const fn search(beam: usize, sources: usize, steps: usize) -> Work {
    Work::Search {
        beam,
        sources,
        steps,
    }
}

/// The Transformer without copying, which CTranslate2 can run too.
const NO_COPY: &str = "transformer, no copy";

const CASES: [(&str, Source, Work); 16] = [
    ("sequencer", Some((50, 50)), Work::Train { steps: 16 }),
    ("sequencer", Some((200, 200)), Work::Train { steps: 8 }),
    ("sequencer", Some((1000, 1000)), Work::Train { steps: 3 }),
    ("sequencer", Some((50, 1000)), Work::Train { steps: 7 }),
    ("small", None, Work::Train { steps: 200 }),
    ("reptory", None, Work::Train { steps: 16 }),
    ("small", None, search(25, 1024, 400)),
    ("small", None, search(50, 512, 400)),
    ("reptory", None, search(25, 64, 60)),
    ("sequencer", Some((20, 200)), search(50, 64, 120)),
    ("transformer", None, Work::Train { steps: 64 }),
    ("transformer", Some((200, 200)), Work::Train { steps: 8 }),
    ("transformer", None, search(25, 256, 200)),
    ("transformer", Some((20, 200)), search(50, 64, 120)),
    (NO_COPY, None, search(25, 256, 200)),
    (NO_COPY, Some((20, 200)), search(50, 64, 120)),
];

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, folder] = &arguments[..]
        && flag.starts_with("--job")
    {
        let timing = job::run(Path::new(folder), flag == "--job-in-bf16")?;
        return Ok(serde_json::to_writer(std::io::stdout(), &timing)?);
    }
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let hardware = match (has("--gpu"), has("--avx2")) {
        (true, _) => Hardware::Gpu,
        (_, true) => Hardware::Avx2,
        _ => Hardware::Cpu,
    };
    let wanted = arguments
        .iter()
        .find(|argument| !argument.starts_with("--"));
    if wanted.is_none_or(|wanted| "product".contains(wanted)) {
        products::compare(hardware)?;
    }
    let mut javascript = Vec::new();
    for (preset, source, work) in &CASES {
        let name = name(preset, *source, work);
        if wanted.is_some_and(|wanted| !name.contains(wanted)) {
            continue;
        }
        let contexts = source.map(|(shortest, longest)| data::contexts(1280, shortest..=longest));
        if contexts.is_none() && javascript.is_empty() {
            javascript = data::javascript()?;
        }
        let pairs = contexts.as_ref().unwrap_or(&javascript);
        let mut settings = builtin_architectures().preset(preset.trim_end_matches(", no copy"))?;
        let mut peers = vec!["peer.py"];
        if *preset == NO_COPY {
            settings.model.copy = false;
            peers.extend((hardware != Hardware::Gpu).then_some("translator.py"));
        }
        compare(&name, settings, pairs, work, hardware, &peers)?;
    }
    Ok(())
}

fn name(preset: &str, source: Source, work: &Work) -> String {
    let source = match source {
        None => "JavaScript".to_owned(),
        Some((shortest, longest)) if shortest == longest => format!("length {longest}"),
        Some((shortest, longest)) => format!("lengths {shortest} to {longest}"),
    };
    match work {
        Work::Train { .. } => format!("train {preset}, {source}"),
        Work::Search { beam, .. } => format!("beam {beam} {preset}, {source}"),
    }
}

fn compare(
    name: &str,
    settings: Settings,
    pairs: &[Pair],
    work: &Work,
    hardware: Hardware,
    scripts: &[&str],
) -> Outcome<()> {
    let (model, job) = prepare(settings, pairs, work, hardware)?;
    let folder = tempfile::tempdir()?;
    model.save(folder.path().join("model"), Precision::Full)?;
    std::fs::write(folder.path().join("job.json"), serde_json::to_vec(&job)?)?;
    let trains_lstm = job.beam == 0 && model.settings().architecture == Default::default();
    let (mut ours, mut rounded) = (Vec::new(), Vec::new());
    let mut peers = Vec::from_iter(scripts.iter().map(|_| Vec::new()));
    for _ in 0..ROUNDS {
        ours.push(job::ours(folder.path(), false)?);
        if job.beam == 0 && job.has_bf16 {
            rounded.push(job::ours(folder.path(), true)?.seconds);
        }
        for (script, rounds) in zip(scripts, &mut peers) {
            rounds.push(job::peer(hardware, script, folder.path())?);
        }
    }
    let all = ours.iter().chain(peers.iter().flatten());
    let rate = all.map(|timing| timing.matmul_rate).fold(0.0, f64::max);
    let ours = by_speed(ours).swap_remove(0);
    let best_round = |rounds| by_speed(rounds).swap_remove(0);
    let peers = by_speed(peers.into_iter().map(best_round).collect());
    let mut difference = 0.0;
    for peer in &peers {
        let differences = zip(&ours.values, &peer.values).map(|(ours, peer)| (ours - peer).abs());
        difference = differences.fold(difference, f32::max);
        // A loss is a mean over tokens, and a hypothesis's score is a sum over them.
        let tolerance = if job.beam > 0 { 1e-3 } else { 1e-4 };
        if difference >= tolerance || ours.values.len() != peer.values.len() {
            return Err(format!("{name}: {} differs by {difference}", peer.name).into());
        }
    }
    let peer = &peers[0];

    let batches = job.batches[job.warmup..].iter();
    let timed = match work {
        Work::Train { .. } => batches.clone().map(Vec::len).sum(),
        Work::Search { .. } => job.pairs.len(),
    };
    println!(
        "{name}: {:.2} times the fastest peer, agreeing within {difference:.0e}",
        peer.seconds / ours.seconds
    );
    for side in [&ours].into_iter().chain(&peers) {
        let (speed, megabytes) = (timed as f64 / side.seconds, side.peak_kib / 1024);
        println!(
            "  {speed:9.1} samples/s {megabytes:6} MB at the peak  {} {}",
            side.name, side.way
        );
    }
    if let Some(seconds) = rounded.into_iter().reduce(f64::min) {
        let (speed, ratio) = (timed as f64 / seconds, peer.seconds / seconds);
        println!("  {speed:9.1} samples/s with `bf16`: {ratio:.2} times PyTorch");
    }
    if trains_lstm {
        let done = batches.map(|batch| operations(&model, &job.pairs, batch));
        let done = done.sum::<f64>() / ours.seconds;
        println!(
            "  {:9.1} GFLOP/s: {:.0}% of the best product rate, {:.1}",
            done / 1e9,
            100.0 * done / rate,
            rate / 1e9
        );
    }
    Ok(())
}

fn by_speed(mut timings: Vec<Timing>) -> Vec<Timing> {
    timings.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    timings
}

fn prepare(
    mut settings: Settings,
    pairs: &[Pair],
    work: &Work,
    hardware: Hardware,
) -> Outcome<(Model, Job)> {
    let all: Pairs = pairs.iter().cloned().collect();
    let mut job = Job {
        hardware,
        has_bf16: hardware == Hardware::Cpu && probe::has_bf16(),
        pairs: Vec::new(),
        beam: 0,
        batches: Vec::new(),
        warmup: 0,
    };
    let device = hardware.device()?;
    match *work {
        Work::Train { steps } => {
            // So few steps would take a GPU less time than its clocks need to rise.
            let steps = steps.max(if hardware == Hardware::Gpu { 32 } else { 0 });
            job.warmup = steps.div_ceil(8);
            settings.training.steps = job.warmup + steps;
            job.pairs = pairs[..settings.training.steps * settings.training.batch_size].to_vec();
            job.batches = probe::batches(&settings, &job.pairs.iter().cloned().collect());
            let model = builtin_architectures().create(&settings, &all, &device)?;
            Ok((model, job))
        }
        Work::Search {
            beam,
            sources,
            steps,
        } => {
            (job.beam, job.pairs) = (beam, pairs[pairs.len() - sources..].to_vec());
            let (training, none) = (&mut settings.training, Pairs::new());
            (training.steps, training.optimizer, training.learning_rate) =
                (steps, Optimizer::Adam, 0.003);
            (training.warmup_steps, training.decay) = (steps / 8, Decay::None);
            let model = builtin_architectures().create(&settings, &all, &device)?;
            let mut trainer = Trainer::new(model, &settings.training, &all, &none)?;
            trainer.run(|_| ControlFlow::Continue(()))?;
            Ok((trainer.try_into_model()?, job))
        }
    }
}

/// The operations of the products that our LSTM really does to train on a batch. That is fewer than the
/// peer does, since the first layers project each distinct word once and not at each place.
fn operations(model: &Model, pairs: &[Pair], batch: &[usize]) -> f64 {
    let settings = &model.settings().model;
    let memory = settings.encoder_size * if settings.bidirectional { 2 } else { 1 };
    let (size, layers) = (settings.decoder_size, settings.encoder_layers);
    let per_source_token = 4 * memory * (layers * settings.encoder_size + (layers - 1) * memory);
    let per_target_token = size
        * (8 * size * settings.decoder_layers
            + 2 * memory
            + size
            + model.vocabulary(Side::Target).len());
    let (mut products, mut source_words, mut target_words) = (0, HashSet::new(), HashSet::new());
    for (source, target) in batch.iter().map(|&pair| &pairs[pair]) {
        let (read, written) = (source.len() + 1, target.len() + 1);
        products += read * per_source_token + written * (per_target_token + 2 * memory * read);
        source_words.extend(source);
        target_words.extend(target);
    }
    for (side, words, gates) in [
        (Side::Source, source_words, 4 * memory),
        (Side::Target, target_words, 4 * size),
    ] {
        let known = model
            .vocabulary(side)
            .iter()
            .filter(|token| words.contains(token));
        products += known.count() * settings.embedding_size * gates;
    }
    // A multiplication and an addition, once forward and twice backward.
    6.0 * products as f64
}

//! How long rows will take: a count of their multiplications, at a speed measured on the spot.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use repairkit_codec::{Input, Registry};
use repairkit_core::{Operand, Operator, Sample, Site, SiteKind};
use repairkit_seq2seq::{Architectures, Device, Pairs, Settings, Trainer};

use super::{Bug, Planner};
use crate::{Error, Row};

/// Source and target tokens of the pairs that are timed.
const TIMED_LENGTHS: [usize; 2] = [10, 10];
const TIMED_STEPS: usize = 10;
/// What is assumed of a split that is taken whole.
const UNKNOWN_SAMPLES: usize = 10_000;
/// A backward pass costs twice a forward one.
const PASSES_IN_A_STEP: f64 = 3.0;

/// The seconds that each row should take. Token counts are those of the typical samples, and every
/// vocabulary is taken to be full. A row that trains none of our architectures counts as nothing.
pub(crate) fn seconds(
    rows: &[Row],
    typical: &[Sample],
    planner: &Planner,
    device: &Device,
) -> Result<Vec<f64>, Error> {
    // The count is an LSTM's, and timing each architecture makes up for the difference.
    let mut speeds = BTreeMap::new();
    let is_ours = |row: &Row| row.model.is_none() && row.trainable.is_none();
    for Row { settings, .. } in rows.iter().filter(|row| is_ours(row)) {
        if !speeds.contains_key(settings.architecture.name()) {
            let speed = multiplications_per_second(settings, planner.architectures, device)?;
            speeds.insert(settings.architecture.name(), speed);
        }
    }
    let size = |limit| if limit == 0 { UNKNOWN_SAMPLES } else { limit };
    let searched = size(planner.study.samples.validation) + size(planner.study.samples.test);
    let estimate = |row: &Row| {
        let speed = speeds.get(row.settings.architecture.name());
        let Some(speed) = speed.filter(|_| is_ours(row)) else {
            return 0.0;
        };
        let lengths = lengths(row, typical, planner.representations).unwrap_or(TIMED_LENGTHS);
        let [reading, writing] = cost(&row.settings, lengths);
        let (training, search) = (&row.settings.training, row.settings.search);
        let trained = training.steps as f64 * training.batch_size as f64;
        let training = trained * PASSES_IN_A_STEP * (reading + writing);
        (training + searched as f64 * (reading + search.beam as f64 * writing)) / speed
    };
    Ok(rows.iter().map(estimate).collect())
}

fn multiplications_per_second(
    settings: &Settings,
    architectures: &Architectures,
    device: &Device,
) -> Result<f64, Error> {
    let mut settings = settings.clone();
    settings.model.min_count = 1;
    settings.model.vocabulary_size = settings.model.vocabulary_size.min(2000);
    // Each step is validated, on nothing, which makes a GPU finish it.
    (settings.training.steps, settings.training.validate_every) = (TIMED_STEPS, 1);
    let side =
        |pair: usize, length: usize| (0..length).map(move |n| (pair * length + n).to_string());
    let count = (settings.model.vocabulary_size).max(settings.training.batch_size);
    let pairs: Pairs = (0..count)
        .map(|pair| TIMED_LENGTHS.map(|length| side(pair, length).collect::<Vec<_>>()))
        .map(|[source, target]| (source, target))
        .collect();
    settings.model.max_target_tokens = TIMED_LENGTHS[1];
    let model = architectures.create(&settings, &pairs, device)?;
    let no_validation = Pairs::new();
    let mut trainer = Trainer::new(model, &settings.training, &pairs, &no_validation)?;
    let mut elapsed = vec![0.0];
    trainer.run(|progress| {
        elapsed.push(progress.seconds);
        ControlFlow::Continue(())
    })?;
    // The median passes over the first step, which sets up buffers and kernels.
    let mut steps: Vec<f64> = elapsed.windows(2).map(|ends| ends[1] - ends[0]).collect();
    steps.sort_by(f64::total_cmp);
    let (seconds, pairs) = (steps[steps.len() / 2], settings.training.batch_size);
    let each: f64 = cost(&settings, TIMED_LENGTHS).iter().sum();
    Ok(pairs as f64 * PASSES_IN_A_STEP * each / seconds)
}

/// The multiplications of reading a source and of writing a target.
fn cost(settings: &Settings, [source, target]: [usize; 2]) -> [f64; 2] {
    let model = &settings.model;
    let lstm = |input: usize, size: usize| 4 * size * (input + size);
    let directions = 1 + usize::from(model.bidirectional);
    let (encoder, decoder) = (model.encoder_size, model.decoder_size);
    let memory = directions * encoder;
    let reading =
        lstm(model.embedding_size, encoder) + (model.encoder_layers - 1) * lstm(memory, encoder);
    let writing = lstm(model.embedding_size + decoder, decoder)
        + (model.decoder_layers - 1) * lstm(decoder, decoder)
        + decoder * (2 * memory + decoder + model.vocabulary_size)
        + 2 * source * memory;
    [
        (directions * reading) as f64 * (source + 1) as f64,
        writing as f64 * (target + 1) as f64,
    ]
}

/// Stands for a bug's sites where there is no data set yet.
pub(crate) fn typical(bug: &Bug) -> Sample {
    let [base, callee, left, right] =
        ["timer", "startPoll", "rowCount", "limit"].map(Operand::identifier);
    let site = match bug.kinds.first() {
        Some(SiteKind::Call) => Site::call(Some(base), callee, vec![left, right]),
        _ => Site::binary(left, Operator::Less, right),
    };
    Sample::correct("", &*bug.name, site)
}

/// The mean tokens of a source and a target. There are none where a row's representations are not
/// chosen yet, or cannot encode these samples.
fn lengths(row: &Row, samples: &[Sample], representations: &Registry) -> Option<[usize; 2]> {
    let pair = representations.pair(&row.source, &row.target).ok()?;
    let codecs = pair.fitter(row.protocol).finish();
    let measure = |sample: &Sample| {
        let input = Input::new(&sample.buggy);
        let source = codecs.encode_source(input).ok()?.len();
        let target = codecs.encode_target(input, &sample.fixed).ok()?.len();
        Some([source.min(row.settings.model.max_source_tokens), target])
    };
    let of_bug = samples.iter().filter(|sample| *sample.bug == row.bug);
    let lengths: Vec<_> = of_bug.filter_map(measure).collect();
    let total = |side: usize| lengths.iter().map(|lengths| lengths[side]).sum::<usize>();
    (!lengths.is_empty()).then(|| [0, 1].map(|side| total(side) / lengths.len()))
}

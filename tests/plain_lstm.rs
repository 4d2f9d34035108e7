//! The LSTM in plain Burn, held to the one with hand-written kernels.

#[path = "support/messages.rs"]
mod messages;
#[path = "../examples/custom_architecture/sequencer.rs"]
mod sequencer;

use std::collections::BTreeMap;
use std::iter::zip;
use std::ops::ControlFlow;

use repairkit::codec::Registry;
use repairkit::core::{FrontEnd, SourceFile};
use repairkit::java::Java;
use repairkit::model_java;
use repairkit::propose::{Proposer, Request};
use repairkit::repair::{Repairer, builtin_architectures};
use repairkit::seq2seq::autodiff::Autodiff;
use repairkit::seq2seq::{
    ArchitectureSettings, Architectures, Device, DeviceChoice, Model, Pairs, Precision, Search,
    Settings, Trainer,
};
use serde_json::Value;

use self::messages::assert_refused;
use self::sequencer::SequenceR;

/// Between them they turn each setting on and off.
const VARIANTS: [&str; 4] = [
    "",
    "label_smoothing=0.2",
    "bidirectional=false bridge=false copy=false decoder_size=5 attention=scaled \
     shared_vocabulary=false min_count=2 label_smoothing=0.2",
    "encoder_layers=1 decoder_layers=3 input_feeding=false unknown_slots=2 part_buckets=5",
];

fn architectures() -> Architectures {
    let all = Architectures::default().with(Autodiff::<SequenceR>::new());
    all.unwrap()
}

/// No two sizes are equal. The one step of training subtracts the gradient on all the pairs. There
/// is no dropout, since the two networks draw other masks.
fn settings(preset: &str, changes: &str) -> Settings {
    let mut settings = architectures().preset(preset).unwrap();
    let tiny = "embedding_size=3 encoder_size=5 decoder_size=7 min_count=4 max_target_tokens=4 \
                initial_range=0.8 initial_embedding_range=1 initial_forget_bias=0.5 \
                steps=1 optimizer=sgd learning_rate=1 max_gradient_norm=1000 dropout=0";
    let words = tiny.split(' ').chain(changes.split(' '));
    for (name, value) in words.filter_map(|word| word.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    settings
}

/// Uneven lengths, an empty side, and tokens that are known, copied (twice) and out of reach.
fn pairs() -> Pairs {
    let texts = [
        ("a b rowCount c rowCount", "rowCount b"),
        ("c", "a c lost a"),
        ("b colCount a", "colCount a b"),
        ("", "c"),
        ("a b c b", ""),
    ];
    let tokens = str::split_whitespace;
    Pairs::from_iter(texts.map(|(source, target)| (tokens(source), tokens(target))))
}

fn create(settings: &Settings, device: &Device) -> Model {
    architectures().create(settings, &pairs(), device).unwrap()
}

/// The model, and the last loss that training reported.
fn train(model: Model) -> (Model, f32) {
    let (settings, pairs, none) = (model.settings().training.clone(), pairs(), Pairs::new());
    let mut trainer = Trainer::new(model, &settings, &pairs, &none).unwrap();
    trainer.run(|_| ControlFlow::Continue(())).unwrap();
    let loss = trainer.progress().loss;
    (trainer.try_into_model().unwrap(), loss)
}

fn plain() -> ArchitectureSettings {
    settings("plain-sequencer", "").architecture
}

/// The saved weights, under the fast LSTM's names.
fn weights(model: &Model) -> BTreeMap<String, Vec<f32>> {
    let folder = tempfile::tempdir().unwrap();
    let fast = architectures().convert(model, ArchitectureSettings::default());
    fast.unwrap().save(folder.path(), Precision::Full).unwrap();
    let bytes = std::fs::read(folder.path().join("weights.safetensors")).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let read = |(name, tensor): (String, Value)| {
        let [start, end] = [0, 1].map(|at| tensor["data_offsets"][at].as_u64().unwrap() as usize);
        let values = data[start..end].as_chunks().0.iter().copied();
        (name, values.map(f32::from_le_bytes).collect())
    };
    let header: BTreeMap<String, Value> = serde_json::from_slice(header).unwrap();
    header.into_iter().map(read).collect()
}

fn distance(ours: &[f32], theirs: &[f32]) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    let squares = zip(ours, theirs).map(|(ours, theirs)| (ours - theirs).powi(2));
    squares.sum::<f32>().sqrt()
}

/// The fast LSTM is trained and saved on the processor, and both networks open it on `device`.
fn assert_agreement(device: &Device, changes: &str) {
    let (folder, pairs) = (tempfile::tempdir().unwrap(), pairs());
    let (saved, _) = train(create(&settings("sequencer", changes), &Device::cpu()));
    saved.save(folder.path(), Precision::Full).unwrap();
    let fast = architectures().load(folder.path(), device).unwrap();
    let plain = architectures().convert(&fast, plain()).unwrap();
    assert_eq!(plain.settings().architecture.name(), "plain-lstm");
    assert_eq!(plain.parameters(), fast.parameters());
    let assert_close = |ours: f32, theirs: f32, what: &str| {
        let is_close = (ours - theirs).abs() < 1e-4;
        assert!(is_close, "{changes}: {what} is {ours} for {theirs}");
    };

    let [ours, theirs] = [&plain, &fast].map(|model| model.try_loss(&pairs).unwrap().unwrap());
    assert_close(ours, theirs, "the loss");

    let sources = [0, 1, 2, 3].map(|pair| pairs.source(pair));
    let search = |model: &Model| model.try_predict(&sources, Search::new(20)).unwrap();
    let [ours, theirs] = [&plain, &fast].map(|model| search(model).concat());
    assert_eq!(ours.len(), theirs.len(), "{changes}");
    assert!(ours.iter().any(|found| found.tokens.len() > 2), "{ours:?}");
    for (ours, theirs) in zip(ours, theirs) {
        assert_eq!(ours.tokens, theirs.tokens, "{changes}");
        assert_close(ours.score, theirs.score, "a score");
    }

    let [(ours, our_loss), (theirs, their_loss)] = [plain, fast].map(train);
    assert_close(our_loss, their_loss, "the training loss");
    let [before, ours, theirs] = [&saved, &ours, &theirs].map(weights);
    for (name, before) in &before {
        let gradient = distance(before, &theirs[name]);
        let error = distance(&ours[name], &theirs[name]);
        assert!(
            error < 1e-3 * gradient,
            "{changes}: the gradient of {name} is off by {error} of {gradient}"
        );
    }
}

#[test]
fn loss_gradients_and_search_agree_on_the_processor() {
    for changes in VARIANTS {
        assert_agreement(&Device::cpu(), changes);
    }
}

#[test]
fn loss_gradients_and_search_agree_on_wgpu() {
    let gpu = match DeviceChoice::Software.open() {
        Ok(gpu) => gpu,
        Err(error) => return assert!(std::env::var_os("REPAIRKIT_NO_SKIP").is_none(), "{error}"),
    };
    for changes in VARIANTS {
        assert_agreement(&gpu, changes);
    }
}

#[test]
fn a_bundled_model_proposes_the_same_lines_in_plain_burn() {
    let (description, weights) = (model_java::DESCRIPTION, model_java::WEIGHTS);
    let fast = architectures().load_bytes(description, weights, &Device::cpu());
    let fast = fast.unwrap();
    let plain = architectures().convert(&fast, plain()).unwrap();
    let text = include_str!("../examples/java/history/History.java");
    let file = Java.parse(SourceFile::new("History.java", text).unwrap());
    let mut request = Request::line(&file.unwrap(), 13, &Java).unwrap();
    request.top = 10;
    let [ours, theirs] = [plain, fast].map(|model| {
        let repairer = Repairer::from_model(model, &Registry::builtin()).unwrap();
        let found = repairer.propose(&request).unwrap().into_iter();
        Vec::from_iter(found.map(|candidate| candidate.text))
    });
    assert!(ours.len() > 5, "{ours:?}");
    assert_eq!(ours, theirs);
}

#[test]
fn a_seed_starts_both_from_the_same_weights() {
    for changes in VARIANTS {
        let start = |preset| weights(&create(&settings(preset, changes), &Device::cpu()));
        assert_eq!(start("plain-sequencer"), start("sequencer"));
    }
}

/// Coverage is worked out here from the attention that the model shows. A small step on it alone
/// must lower it by the squared length of the step, over the learning rate and the weight.
#[test]
fn a_further_loss_adds_its_gradient_and_is_not_reported() {
    let pairs = pairs();
    let coverage = |model: &Model| {
        let mut total = 0.0;
        for pair in 0..pairs.len() {
            let (source, target) = (pairs.source(pair), pairs.target(pair));
            let mut covered = vec![0.0; source.len() + 1];
            for step in model.try_attention(&source, &target).unwrap() {
                for (covered, weight) in zip(&mut covered, step) {
                    total += weight.min(*covered);
                    *covered += weight;
                }
            }
        }
        total / pairs.len() as f32
    };
    let [(without, loss), (with, reported)] = [0, 100].map(|weight| {
        let changes = format!("learning_rate=0.01 coverage_weight={weight}");
        train(create(
            &settings("plain-sequencer", &changes),
            &Device::cpu(),
        ))
    });
    assert_eq!(reported, loss);
    let flat = |model| Vec::from_iter(weights(model).into_values().flatten());
    let expected = distance(&flat(&with), &flat(&without)).powi(2) / (0.01 * 100.0);
    let fall = coverage(&without) - coverage(&with);
    assert!((fall / expected - 1.0).abs() < 0.1, "{fall} for {expected}");
}

#[test]
fn what_does_not_fit_is_refused_by_name() {
    let check = |changes| architectures().check(&settings("plain-sequencer", changes));
    assert_refused(check("bridge=false"), &["without `bridge`"]);
    assert_refused(
        check("coverage_weight=1 copy=false"),
        &["`coverage_weight`"],
    );
    assert_refused(check("bf16=true"), &["`bf16` needs fused layers"]);
    let unread = settings("plain-sequencer", "").set("embedding_dropout", "0.1");
    assert_refused(unread, &["unknown setting `embedding_dropout`"]);

    let all = builtin_architectures();
    let lstm = create(&settings("sequencer", "embedding_size=4"), &Device::cpu());
    let converted = all.convert(&lstm, all.preset("transformer").unwrap().architecture);
    assert_refused(converted, &["no weight `encoder.0.forward.input`"]);
}

#[test]
fn a_converted_model_does_not_claim_bf16() {
    let fast = create(&settings("sequencer", "bf16=true"), &Device::cpu());
    let plain = architectures().convert(&fast, plain()).unwrap();
    assert!(fast.settings().training.bf16 && !plain.settings().training.bf16);
}

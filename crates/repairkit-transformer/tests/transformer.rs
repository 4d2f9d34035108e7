//! The Transformer as a model: its cache, its padding, its checkpoints and its devices.

#[path = "../../../tests/support/messages.rs"]
mod messages;
#[path = "../../../tests/support/processor.rs"]
mod processor;

use std::ops::ControlFlow;
use std::path::Path;

use burn::module::Module;
use burn::tensor::{self, Int, Tensor};
use repairkit_seq2seq::architecture::Description;
use repairkit_seq2seq::autodiff::{Autodiff, Dropout, EncoderDecoder, Output, SourceBatch};
use repairkit_seq2seq::{
    Architectures, Device, Error, Model, Pairs, Precision, Search, Settings, Side, Trainer,
};
use repairkit_transformer::Transformer;

use self::messages::assert_refused;
use self::processor::has_bf16;

fn architectures() -> Architectures {
    Architectures::default()
        .with(Autodiff::<Transformer>::new())
        .unwrap()
}

/// No two sizes are equal.
fn settings(changes: &str) -> Settings {
    let mut settings = architectures().preset("Transformer").unwrap();
    let tiny = "embedding_size=12 heads=3 feed_forward_size=7 encoder_layers=1 batch_size=5 \
                steps=12 warmup_steps=2 learning_rate=0.02 max_target_tokens=6 min_count=4";
    let words = tiny.split(' ').chain(changes.split(' '));
    for (name, value) in words.filter_map(|word| word.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    settings
}

/// Uneven lengths, and tokens that are known, copied, and made of factors.
fn pairs() -> Pairs {
    let pair = |n: usize| {
        let source = format!("{} rowName{n} b￨c", "a ".repeat(n % 4));
        let target = format!("rowName{n} {}", "b ".repeat(n % 3));
        let tokens = |text: String| Vec::from_iter(text.split_whitespace().map(String::from));
        (tokens(source), tokens(target))
    };
    (0..17).map(pair).collect()
}

/// Stops after `stop` steps.
fn train(settings: &Settings, device: &Device, checkpoint: Option<&Path>, stop: usize) -> Model {
    let (pairs, none) = (pairs(), Pairs::new());
    let model = architectures().create(settings, &pairs, device).unwrap();
    let mut trainer = Trainer::new(model, &settings.training, &pairs, &none).unwrap();
    if let Some(path) = checkpoint {
        trainer = trainer.with_checkpoint(path).unwrap();
    }
    let report = |progress: &repairkit_seq2seq::Progress| match progress.step == stop {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    trainer.run(report).unwrap();
    trainer.try_into_model().unwrap()
}

fn trained(changes: &str) -> Model {
    train(&settings(changes), &Device::cpu(), None, 0)
}

fn weights(model: &Model) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    model.save(folder.path(), Precision::Full).unwrap();
    std::fs::read(folder.path().join("weights.safetensors")).unwrap()
}

/// The search runs on the cache, in a batch. Scoring runs each whole target, with its source alone.
#[test]
fn a_search_gives_the_scores_of_whole_targets() {
    for changes in ["", "copy=false", "unknown_slots=2 part_buckets=5"] {
        let (model, pairs) = (trained(&format!("steps=80 {changes}")), pairs());
        let sources: Vec<_> = (0..6).map(|index| pairs.source(index)).collect();
        let mut search = Search::new(7);
        search.allow_unknown = false;
        let all = model.try_predict(&sources, search).unwrap();
        for (source, found) in sources.iter().zip(all) {
            assert!(
                found.iter().any(|hypothesis| hypothesis.tokens.len() > 1),
                "{found:?}"
            );
            let source: Vec<String> = source.iter().map(|&token| token.into()).collect();
            for hypothesis in found {
                let question = (&source, vec![&hypothesis.tokens]);
                let score = model.try_score(&[question]).unwrap()[0][0];
                assert!(
                    (score - hypothesis.score).abs() < 1e-4,
                    "{changes}: {score} {hypothesis:?}"
                );
            }
        }
    }
}

/// Always copies, with one gate for all steps, and rules out the whole vocabulary.
#[derive(Module, Debug)]
struct OnlyCopies {
    inner: Transformer,
}

impl EncoderDecoder for OnlyCopies {
    const NAME: &'static str = Transformer::NAME;
    type Memory = <Transformer as EncoderDecoder>::Memory;
    type Cache = <Transformer as EncoderDecoder>::Cache;

    fn presets() -> Vec<(&'static str, Settings)> {
        Transformer::presets()
    }

    fn new(description: &Description, device: &tensor::Device) -> Result<Self, Error> {
        Transformer::new(description, device).map(|inner| Self { inner })
    }

    fn encode(&self, sources: &SourceBatch, dropout: &mut Dropout) -> Self::Memory {
        self.inner.encode(sources, dropout)
    }

    fn decode(
        &self,
        memory: &Self::Memory,
        inputs: Tensor<2, Int>,
        cache: &mut Self::Cache,
        dropout: &mut Dropout,
    ) -> Output {
        let mut output = self.inner.decode(memory, inputs, cache, dropout);
        output.copying.as_mut().unwrap().gate = Tensor::full([1; 3], -1e9, &output.logits.device());
        output
    }
}

#[test]
fn a_search_never_offers_a_token_that_a_module_rules_out() {
    let architectures = Architectures::default()
        .with(Autodiff::<OnlyCopies>::new())
        .unwrap();
    let model = architectures
        .create(&settings(""), &pairs(), &Device::cpu())
        .unwrap();
    let found = model
        .try_predict(&[["x"]], Search::new(25))
        .unwrap()
        .concat();
    assert_eq!(found.len(), 7, "{found:?}");
    assert!(
        found
            .iter()
            .flat_map(|found| &found.tokens)
            .all(|token| token == "x")
    );
}

#[test]
fn training_learns_to_copy_and_shows_where_from() {
    let (model, pairs) = (trained("steps=150 dropout=0"), pairs());
    assert!(model.try_token_accuracy(&pairs).unwrap().unwrap() > 0.7);
    let (source, target) = (["a", "unseenName", "b￨c"], ["unseenName"]);
    let found = model.try_predict(&[source], Search::new(3)).unwrap();
    assert_eq!(found[0][0].tokens[0], target[0]);
    assert!(model.try_attention(&source, &target).unwrap()[0][1] > 0.9);
    assert!(model.try_copy_weights(&source, &target).unwrap()[0] > 0.9);
}

#[test]
fn bf16_learns_nearly_the_same() {
    if has_bf16() {
        let loss = |changes| trained(changes).try_loss(&pairs()).unwrap().unwrap();
        let [rounded, exact] = ["bf16=true", ""].map(loss);
        assert!(rounded != exact && (rounded / exact - 1.0).abs() < 0.02);
    }
}

#[test]
fn a_resumed_run_gives_the_same_weights_at_any_number_of_threads() {
    let exact = ["", "optimizer=sgd", "freeze_embeddings=true"];
    for changes in exact.into_iter().chain(has_bf16().then_some("bf16=true")) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("checkpoint");
        let run = |threads, stop| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            weights(&pool.install(|| train(&settings(changes), &Device::cpu(), Some(&path), stop)))
        };
        let (stopped, resumed) = (run(1, 5), run(3, 0));
        assert!(
            stopped != resumed && resumed == weights(&trained(changes)),
            "{changes}"
        );
    }
}

#[test]
fn a_folder_names_its_architecture_and_opens_only_where_that_is_registered() {
    let (mut model, folder) = (trained(""), tempfile::tempdir().unwrap());
    let before = model.try_loss(&pairs()).unwrap();
    let filled = model.set_embeddings(Side::Source, |token| (token == "a").then_some([1.0; 12]));
    assert_eq!(filled.unwrap(), 1);
    let after = model.try_loss(&pairs()).unwrap();
    assert_ne!(after, before);
    model.save(folder.path(), Precision::Full).unwrap();
    let json = std::fs::read_to_string(folder.path().join("model.json")).unwrap();
    assert!(json.contains(r#""architecture":"transformer""#));
    let loaded = architectures().load(folder.path(), &Device::cpu()).unwrap();
    assert_eq!(loaded.try_loss(&pairs()).unwrap(), after);
    let error = Model::load(folder.path(), &Device::cpu()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown architecture `transformer`; the valid ones are lstm"
    );
}

#[test]
fn a_setting_that_does_not_fit_is_refused_by_name() {
    for (change, expected) in [
        ("heads=5", "multiple of `heads` (5)"),
        ("heads=0", "multiple of `heads` (0)"),
        ("heads=many", "`heads`: invalid type"),
        ("feed_forward_size=0", "`feed_forward_size` is 0"),
    ] {
        assert_refused(architectures().check(&settings(change)), &[expected]);
    }
    let of_lstm = settings("").set("bridge", "false");
    assert_refused(of_lstm, &["unknown setting `bridge`", "heads"]);
    let huge = settings("embedding_size=8190 encoder_layers=16");
    let created = architectures().create(&huge, &pairs(), &Device::cpu());
    assert_refused(created, &["the limit is 1000000000"]);
}

#[cfg(feature = "wgpu")]
#[test]
fn wgpu_trains_and_searches_as_the_processor_does() {
    let gpu = match repairkit_seq2seq::DeviceChoice::Software.open() {
        Ok(gpu) => gpu,
        Err(error) => return assert!(std::env::var_os("REPAIRKIT_NO_SKIP").is_none(), "{error}"),
    };
    // The devices cut a batch into other shards, whose masks differ.
    let settings =
        settings("steps=3 dropout=0 optimizer=sgd learning_rate=0.1 max_target_tokens=3");
    let sources = [["a", "x"], ["y", "b￨c"]];
    let [ours, theirs] = [Device::cpu(), gpu].map(|device| {
        let found = train(&settings, &device, None, 0).try_predict(&sources, Search::new(12));
        found.unwrap().concat()
    });
    assert!(ours.len() > 4 && ours.len() == theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(ours.tokens, theirs.tokens);
        assert!(
            (ours.score - theirs.score).abs() < 1e-3,
            "{ours:?} {theirs:?}"
        );
    }
}

use std::ops::ControlFlow;

use repairkit_seq2seq::{Device, Ending, Error, Model, Optimizer, Pairs, Settings, Side, Trainer};

use crate::messages::assert_refused;
use crate::{loss, swaps, tiny, trained, trainer, weight_bytes};

#[test]
fn the_sequencer_preset_has_the_size_of_the_authors_model() {
    let tokens: Vec<String> = (0..1200).map(|number| number.to_string()).collect();
    let pairs = [(&tokens, &tokens)].into_iter().collect();
    let model = Model::new(&Settings::sequencer(), &pairs, &Device::cpu()).unwrap();
    // Theirs has a second bias in each LSTM, and two more special tokens on each side.
    let (biases, specials) = (4 * 512 + 2 * 1024, 2 * (256 + 256 + 257));
    assert_eq!(model.parameters() + biases + specials, 3_205_869);
}

#[test]
fn the_weights_do_not_depend_on_the_thread_count() {
    let mut settings = Settings::small();
    settings.training.steps = 5;
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let train = || weight_bytes(&trained(&settings, &swaps(0..200)));
        pool.unwrap().install(train)
    });
    assert!(one == three);
}

#[test]
fn long_pairs_are_counted() {
    let settings = tiny(1, "max_source_tokens=2 max_target_tokens=3");
    let pair = |(source, target)| (vec!["a"; source], vec!["b"; target]);
    let pairs = Pairs::from_iter([(2, 3), (3, 3), (4, 1), (9, 4)].map(pair));
    let progress = trainer(&settings, &pairs, &pairs).progress().clone();
    assert_eq!((progress.cut_sources, progress.too_long), (2, 1));
}

#[test]
fn sgd_learns() {
    let (settings, pairs) = (tiny(300, "optimizer=sgd learning_rate=0.5"), swaps(0..50));
    let untrained = Model::new(&settings, &pairs, &Device::cpu()).unwrap();
    assert!(loss(&trained(&settings, &pairs), &pairs) < loss(&untrained, &pairs) / 4.0);
}

#[test]
fn training_stops_early_and_keeps_the_best_weights() {
    let settings = tiny(1000, "validate_every=5 patience=3");
    let training = swaps(0..50);
    let contrary = [(["f"], ["f", ")", ")"])].into_iter().collect();
    let mut trainer = trainer(&settings, &training, &contrary);
    let ending = trainer.run(|_| ControlFlow::Continue(())).unwrap();
    assert_eq!(ending, Ending::StoppedEarly);
    let (step, best) = (trainer.progress().step, *trainer.progress().best().unwrap());
    assert_eq!(step, best.step + 15);
    let model = trainer.try_into_model().unwrap();
    assert_eq!(loss(&model, &contrary), best.loss);
}

#[test]
fn the_learning_curve_has_the_token_accuracy() {
    let (settings, training) = (tiny(100, "validate_every=5"), swaps(0..50));
    let validation = swaps(50..60);
    let mut trainer = trainer(&settings, &training, &validation);
    trainer.run(|_| ControlFlow::Continue(())).unwrap();
    let progress = trainer.progress().clone();
    let best = progress.best().unwrap().token_accuracy;
    assert!(progress.validations[0].token_accuracy.unwrap() < best.unwrap());
    let model = trainer.try_into_model().unwrap();
    assert_eq!(model.try_token_accuracy(&validation).unwrap(), best);
}

/// The loss is least where the model gives the smoothed label's chances.
#[test]
fn label_smoothing_leaves_its_share_to_the_other_tokens() {
    let pairs = Pairs::from_iter([(["a"], ["b"]); 8]);
    for copy in [false, true] {
        let changes = format!("copy={copy} dropout=0 label_smoothing=0.4");
        let model = trained(&tiny(200, &changes), &pairs);
        // The vocabulary is `a`, `b`, the unknown token and the end marker.
        let (chance, expected) = ((-loss(&model, &pairs)).exp(), 0.6 + 0.4 / 4.0);
        assert!((chance - expected).abs() < 0.02, "{copy}: {chance}");
    }
    let too_much = tiny(1, "label_smoothing=1").check();
    assert_refused(too_much, &["`label_smoothing` is 1"]);
}

/// Stored hashes cover the JSON.
#[test]
fn label_smoothing_is_stored_only_where_it_is_on() {
    let json = |changes| serde_json::to_string(&tiny(1, changes)).unwrap();
    assert!(!json("label_smoothing=0").contains("smoothing"));
    assert!(json("label_smoothing=0.1").contains(r#""label_smoothing":0.1,"#));

    let (folder, pairs) = (tempfile::tempdir().unwrap(), swaps(0..9));
    let path = folder.path().join("checkpoint");
    let resumed = |changes| trainer(&tiny(1, changes), &pairs, &pairs).with_checkpoint(&path);
    let mut smoothed = resumed("label_smoothing=0.5").unwrap();
    smoothed.run(|_| ControlFlow::Continue(())).unwrap();
    assert_refused(resumed("").map(drop), &["`label_smoothing` was 0.5"]);
}

#[test]
fn frozen_embeddings_stay_as_given() {
    let given = [0.8125f32; 12];
    let holds_given = |frozen: bool| {
        let (mut settings, pairs, none) = (tiny(3, ""), swaps(0..20), Pairs::new());
        settings.training.freeze_embeddings = frozen;
        let mut model = Model::new(&settings, &pairs, &Device::cpu()).unwrap();
        let filled = model.set_embeddings(Side::Source, |token| (token == "f").then_some(given));
        assert_eq!(filled.unwrap(), 1);
        let too_narrow = model.set_embeddings(Side::Target, |_| Some([0.0; 3]));
        assert!(too_narrow.is_err());
        let mut trainer = Trainer::new(model, &settings.training, &pairs, &none).unwrap();
        trainer.run(|_| ControlFlow::Continue(())).unwrap();
        let row = given.map(f32::to_le_bytes).concat();
        weight_bytes(&trainer.try_into_model().unwrap())
            .windows(row.len())
            .any(|bytes| bytes == row)
    };
    assert!(holds_given(true) && !holds_given(false));
}

#[test]
fn a_diverged_run_is_an_error() {
    let (settings, pairs) = (tiny(50, "optimizer=sgd learning_rate=1e38"), swaps(0..20));
    let outcome = trainer(&settings, &pairs, &Pairs::new()).run(|_| ControlFlow::Continue(()));
    assert!(
        matches!(outcome, Err(Error::NotFinite { .. })),
        "{outcome:?}"
    );
}

#[test]
fn bad_settings_and_data_are_named() {
    let mut settings = Settings::preset("REPTORY").unwrap();
    settings.set("Batch-Size", "7").unwrap();
    settings.set("optimizer", "SGD").unwrap();
    assert_eq!(settings.training.batch_size, 7);
    assert_eq!(settings.training.optimizer, Optimizer::Sgd);
    assert_refused(settings.set("hidden", "3"), &["decoder_size"]);
    assert_refused(settings.set("attention", "dot"), &["`general` or `scaled`"]);
    assert_refused(Settings::preset("huge"), &["small, reptory, sequencer"]);
    settings.set("bidirectional", "True").unwrap();
    assert_refused(settings.check(), &["without `bridge`"]);
    let empty = Model::new(&tiny(1, ""), &Pairs::new(), &Device::cpu());
    assert_eq!(empty.unwrap_err().to_string(), "no training pairs");
}

#[test]
fn an_architectures_own_setting_keeps_its_text() {
    let mut settings = Settings::small();
    let options = [
        ("file", "".into()),
        ("tied", false.into()),
        ("layers", serde_json::json!([])),
    ];
    settings.architecture = repairkit_seq2seq::ArchitectureSettings::new("own", options);
    for text in ["Data/GloVe.txt", "True", "12"] {
        settings.set("File", text).unwrap();
        assert_eq!(settings.architecture.get::<String>("file").unwrap(), text);
    }
    settings.set("tied", "True").unwrap();
    assert!(settings.architecture.get::<bool>("tied").unwrap());
    settings.set("layers", r#"["ReLU"]"#).unwrap();
    assert_eq!(
        settings.architecture.get::<Vec<String>>("layers").unwrap(),
        ["ReLU"]
    );
}

#[test]
fn bf16_learns_nearly_the_same_or_is_refused() {
    let (pairs, settings) = (swaps(0..50), tiny(10, "bf16=true"));
    if !crate::has_bf16() {
        let run = trainer(&settings, &pairs, &pairs).run(|_| ControlFlow::Continue(()));
        return assert_refused(run, &["`bf16` needs a processor"]);
    }
    let [rounded, exact] = [settings, tiny(10, "")].map(|it| loss(&trained(&it, &pairs), &pairs));
    assert!(rounded != exact && (rounded / exact - 1.0).abs() < 0.02);
}

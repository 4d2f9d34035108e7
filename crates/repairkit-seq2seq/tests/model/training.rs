use std::ops::ControlFlow;

use repairkit_seq2seq::{Device, Ending, Error, Model, Optimizer, Pairs, Settings, Side};

use crate::{swaps, tiny, trained, trainer, weight_bytes};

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
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| weight_bytes(&trained(&settings, &swaps(0..200))))
    });
    assert!(one == three);
}

#[test]
fn long_pairs_are_counted() {
    let mut settings = tiny(1);
    (
        settings.model.max_source_tokens,
        settings.model.max_target_tokens,
    ) = (2, 3);
    let lengths = [(2, 3), (3, 3), (4, 1), (9, 4)];
    let pairs = lengths
        .map(|(source, target)| (vec!["a"; source], vec!["b"; target]))
        .into_iter()
        .collect();
    let progress = trainer(&settings, &pairs, &pairs).progress().clone();
    assert_eq!((progress.cut_sources, progress.too_long), (2, 1));
}

#[test]
fn sgd_learns() {
    let (mut settings, pairs) = (tiny(300), swaps(0..50));
    (settings.training.optimizer, settings.training.learning_rate) = (Optimizer::Sgd, 0.5);
    let before = Model::new(&settings, &pairs, &Device::cpu())
        .unwrap()
        .try_loss(&pairs)
        .unwrap()
        .unwrap();
    assert!(
        trained(&settings, &pairs)
            .try_loss(&pairs)
            .unwrap()
            .unwrap()
            < before / 4.0
    );
}

#[test]
fn training_stops_early_and_keeps_the_best_weights() {
    let mut settings = tiny(1000);
    (settings.training.validate_every, settings.training.patience) = (5, 3);
    let (training, contrary) = (
        swaps(0..50),
        [(["f"], ["f", ")", ")"])].into_iter().collect(),
    );
    let mut trainer = trainer(&settings, &training, &contrary);
    assert_eq!(
        trainer.run(|_| ControlFlow::Continue(())).unwrap(),
        Ending::StoppedEarly
    );
    let (step, best) = (trainer.progress().step, *trainer.progress().best().unwrap());
    assert_eq!(step, best.step + 15);
    assert_eq!(
        trainer
            .try_into_model()
            .unwrap()
            .try_loss(&contrary)
            .unwrap(),
        Some(best.loss)
    );
}

#[test]
fn frozen_embeddings_stay_as_given() {
    let given = [0.8125f32; 12];
    let holds_given = |frozen: bool| {
        let (mut settings, pairs, none) = (tiny(3), swaps(0..20), Pairs::new());
        settings.training.freeze_embeddings = frozen;
        let mut model = Model::new(&settings, &pairs, &Device::cpu()).unwrap();
        assert_eq!(
            model
                .set_embeddings(Side::Source, |token| (token == "f").then_some(given))
                .unwrap(),
            1
        );
        assert!(
            model
                .set_embeddings(Side::Target, |_| Some([0.0; 3]))
                .is_err()
        );
        let mut trainer =
            repairkit_seq2seq::Trainer::new(model, &settings.training, &pairs, &none).unwrap();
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
    let (mut settings, pairs) = (tiny(50), swaps(0..20));
    (settings.training.optimizer, settings.training.learning_rate) = (Optimizer::Sgd, 1e38);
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
    assert_eq!(
        (settings.training.batch_size, settings.training.optimizer),
        (7, Optimizer::Sgd)
    );
    let message = |result: Result<(), Error>| result.unwrap_err().to_string();
    assert!(message(settings.set("hidden", "3")).contains("decoder_size"));
    assert!(message(settings.set("attention", "dot")).contains("`general` or `scaled`"));
    assert!(message(Settings::preset("huge").map(drop)).contains("small, reptory, sequencer"));
    settings.set("bidirectional", "True").unwrap();
    assert!(message(settings.check()).contains("without `bridge`"));
    assert_eq!(
        message(Model::new(&tiny(1), &Pairs::new(), &Device::cpu()).map(drop)),
        "no training pairs"
    );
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

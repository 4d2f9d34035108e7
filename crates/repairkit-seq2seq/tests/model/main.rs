//! The crate as a consumer uses it.

mod resuming;
mod searching;
mod storing;
mod training;

use std::ops::ControlFlow;

use repairkit_seq2seq::{Device, Model, Pairs, Settings, Trainer};

/// `f ( a , b )` to `f ( b , a )`, with arguments that occur nowhere else.
fn swaps(numbers: std::ops::Range<usize>) -> Pairs {
    let pair = |number: usize| {
        let (a, b) = (format!("a{number}"), format!("b{number}"));
        let call = |a: &str, b: &str| ["f", "(", a, ",", b, ")"].map(String::from);
        (call(&a, &b), call(&b, &a))
    };
    numbers.map(pair).collect()
}

fn tiny(steps: usize) -> Settings {
    let mut settings = Settings::small();
    let (model, training) = (&mut settings.model, &mut settings.training);
    (model.embedding_size, model.encoder_size, model.decoder_size) = (12, 10, 24);
    (model.min_count, model.max_target_tokens) = (3, 10);
    (training.steps, training.batch_size, training.warmup_steps) = (steps, 8, 5);
    training.learning_rate = 0.02;
    settings
}

fn trainer<'a>(settings: &Settings, training: &'a Pairs, validation: &'a Pairs) -> Trainer<'a> {
    let model = Model::new(settings, training, &Device::cpu()).unwrap();
    Trainer::new(model, &settings.training, training, validation).unwrap()
}

fn trained(settings: &Settings, pairs: &Pairs) -> Model {
    let none = Pairs::new();
    let mut trainer = trainer(settings, pairs, &none);
    trainer.run(|_| ControlFlow::Continue(())).unwrap();
    trainer.try_into_model().unwrap()
}

fn weight_bytes(model: &Model) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    model
        .save(folder.path(), repairkit_seq2seq::Precision::Full)
        .unwrap();
    std::fs::read(folder.path().join("weights.safetensors")).unwrap()
}

//! The crate as a consumer uses it.

#[path = "../../../../tests/support/messages.rs"]
mod messages;
#[path = "../../../../tests/support/processor.rs"]
mod processor;
mod resuming;
mod searching;
mod storing;
mod training;

use std::ops::ControlFlow;

use repairkit_seq2seq::{Device, Hypothesis, Model, Pairs, Precision, Search, Settings, Trainer};

use self::processor::has_bf16;

/// `f ( a , b )` to `f ( b , a )`, with arguments that occur nowhere else.
fn swaps(numbers: std::ops::Range<usize>) -> Pairs {
    let pair = |number: usize| {
        let (a, b) = (format!("a{number}"), format!("b{number}"));
        let call = |a: &str, b: &str| ["f", "(", a, ",", b, ")"].map(String::from);
        (call(&a, &b), call(&b, &a))
    };
    numbers.map(pair).collect()
}

/// `changes` holds words such as `copy=false`.
fn tiny(steps: usize, changes: &str) -> Settings {
    let tiny = format!(
        "steps={steps} embedding_size=12 encoder_size=10 decoder_size=24 min_count=3 \
         max_target_tokens=10 batch_size=8 warmup_steps=5 learning_rate=0.02 {changes}"
    );
    let mut settings = Settings::small();
    for (name, value) in tiny.split(' ').filter_map(|word| word.split_once('=')) {
        settings.set(name, value).unwrap();
    }
    settings
}

fn loss(model: &Model, pairs: &Pairs) -> f32 {
    model.try_loss(pairs).unwrap().unwrap()
}

fn predict(model: &Model, source: &[&str], search: Search) -> Vec<Hypothesis> {
    model.try_predict(&[source], search).unwrap().remove(0)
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
    model.save(folder.path(), Precision::Full).unwrap();
    std::fs::read(folder.path().join("weights.safetensors")).unwrap()
}

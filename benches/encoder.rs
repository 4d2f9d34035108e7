//! The encoder's forward and backward pass by source length, beside Burn's own `BiLstm`:
//! two layers, input 256, 128 a direction, batch 32.
//!
//! `cargo bench --bench encoder`

use burn::nn::BiLstmConfig;
use burn::tensor::{Distribution, Tensor};
use divan::Bencher;
use repairkit_seq2seq::{Device, Model, Settings, probe};

const BATCH: usize = 32;

fn main() {
    divan::main();
}

#[divan::bench(args = [100, 400], sample_count = 7)]
fn repairkit(bencher: Bencher, length: usize) {
    // Every token is distinct, so that projecting each distinct token once saves nothing.
    let tokens: Vec<String> = (0..BATCH * length)
        .map(|number| number.to_string())
        .collect();
    let mut settings = Settings::sequencer();
    settings.model.vocabulary_size = tokens.len();
    let pairs = [(&tokens, &tokens)].into_iter().collect();
    let model = Model::new(&settings, &pairs, &Device::cpu()).unwrap();
    // The encoder adds an end marker to each source.
    let sources: Vec<Vec<&str>> = tokens
        .chunks(length)
        .map(|source| source[1..].iter().map(String::as_str).collect())
        .collect();
    let pass = probe::encoder_pass(&model, &sources).unwrap();
    bencher.bench_local(|| pass().unwrap());
}

#[divan::bench(args = [100, 400], sample_count = 1, sample_size = 1)]
fn burn_bilstm(bencher: Bencher, length: usize) {
    let device = burn::tensor::Device::flex().autodiff();
    let layers = [(); 2].map(|()| BiLstmConfig::new(256, 128, true).init(&device));
    bencher.bench_local(|| {
        let input = Tensor::<3>::random([BATCH, length, 256], Distribution::Default, &device);
        let output = layers.iter().fold(input.require_grad(), |input, layer| {
            layer.forward(input, None).0
        });
        output.sum().backward()
    });
}

//! A new architecture, as a row of a study beside the LSTM and the Transformer.
//!
//! ```text
//! cargo run --release --example custom_architecture -- corpus runs/architectures
//! ```

use std::path::Path;

use burn::module::Module;
use burn::nn::{Embedding, EmbeddingConfig, Linear, LinearConfig};
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Int, Tensor};
use repairkit::js::JavaScript;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::architecture::Description;
use repairkit::seq2seq::autodiff::{
    Autodiff, Copying, Dropout, EncoderDecoder, Output, SourceBatch,
};
use repairkit::seq2seq::{self, ArchitectureSettings, Error, Settings, Side};
use repairkit::study::report::{Report, Section};
use repairkit::study::{RowSpec, Runner, Study};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Elman's recurrent network, which attends to each source token with its two neighbours.
#[derive(Module, Debug)]
struct Elman {
    source_embedding: Embedding,
    target_embedding: Embedding,
    window: Linear,
    recurrence: Linear,
    generator: Linear,
    gate: Option<Linear>,
}

impl EncoderDecoder for Elman {
    const NAME: &'static str = "elman";
    /// The states of the source's tokens, and the mask of its padding.
    type Memory = (Tensor<3>, Tensor<3>);
    /// The last step's state and what it attended to.
    type Cache = Option<Tensor<3>>;

    fn presets() -> Vec<(&'static str, Settings)> {
        let mut settings = Settings::small();
        settings.architecture = ArchitectureSettings::new(Self::NAME, []);
        vec![(Self::NAME, settings)]
    }

    fn new(description: &Description, device: &Device) -> Result<Self, Error> {
        let model = &description.settings().model;
        let size = model.embedding_size;
        let table = |side| EmbeddingConfig::new(description.table_rows(side), size).init(device);
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        Ok(Self {
            source_embedding: table(Side::Source),
            target_embedding: table(Side::Target),
            window: linear(3 * size, size),
            recurrence: linear(3 * size, size),
            generator: linear(2 * size, description.vocabulary(Side::Target).len()),
            gate: model.copy.then(|| linear(2 * size, 1)),
        })
    }

    fn encode(&self, sources: &SourceBatch, dropout: &mut Dropout) -> Self::Memory {
        // Padding is zeroed, so that a source reads the same in any batch.
        let is_token = sources.mask.clone().exp().transpose();
        let tokens = dropout.apply(sources.embed(&self.source_embedding)) * is_token;
        let length = tokens.dims()[1];
        let edge = tokens.clone().narrow(1, 0, 1).zeros_like();
        let padded = Tensor::cat(vec![edge.clone(), tokens, edge], 1);
        let shifted = [0, 1, 2].map(|start| padded.clone().narrow(1, start, length));
        let states = self.window.forward(Tensor::cat(shifted.into(), 2)).tanh();
        (states, sources.mask.clone())
    }

    fn decode(
        &self,
        (states, mask): &Self::Memory,
        inputs: Tensor<2, Int>,
        cache: &mut Self::Cache,
        _: &mut Dropout,
    ) -> Output {
        let ([hypotheses, steps], [sources, length, size]) = (inputs.dims(), states.dims());
        let zeros = || Tensor::zeros([hypotheses, 1, 2 * size], &states.device());
        let mut last = cache.take().unwrap_or_else(zeros);
        let (mut outputs, mut attentions) = (Vec::new(), Vec::new());
        for input in self.target_embedding.forward(inputs).chunk(steps, 1) {
            let read = Tensor::cat(vec![input, last], 2);
            let state = self.recurrence.forward(read).tanh();
            let queries = state.clone().reshape([sources, hypotheses / sources, size]);
            let attention = softmax(queries.matmul(states.clone().transpose()) + mask.clone(), 2);
            let context = attention.clone().matmul(states.clone());
            last = Tensor::cat(vec![state, context.reshape([hypotheses, 1, size])], 2);
            outputs.push(last.clone());
            attentions.push(attention.reshape([hypotheses, 1, length]));
        }
        *cache = Some(last);
        let outputs = Tensor::cat(outputs, 1);
        Output {
            logits: self.generator.forward(outputs.clone()),
            copying: self.gate.as_ref().map(|gate| Copying {
                attention: Tensor::cat(attentions, 1),
                gate: gate.forward(outputs),
            }),
        }
    }
}

/// The scores of the three architectures, and the paired tests among them.
pub fn run(mut runner: Runner, corpus: &Path, out: &Path, steps: u32) -> Outcome<String> {
    runner.architectures.register(Autodiff::<Elman>::new())?;
    let mut study = Study::new("architectures");
    study.corpus = Some(corpus.into());
    study.bugs = vec!["swapped-arguments".into()];
    study.set("steps", steps).set("warmup_steps", steps / 10);
    let presets = ["small", "transformer", "elman"];
    study.rows = presets
        .map(|preset| RowSpec::new(preset).with("preset", preset))
        .into();
    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores, Section::Paired]))
}

fn main() -> Outcome<()> {
    let [_, corpus, out] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: custom_architecture CORPUS OUT".into());
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), seq2seq::Device::auto());
    print!("{}", run(runner, corpus.as_ref(), out.as_ref(), 600)?);
    Ok(())
}

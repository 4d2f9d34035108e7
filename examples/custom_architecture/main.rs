//! An architecture of one's own, as rows of a study beside the built-in LSTM and the Transformer.
//!
//! ```text
//! cargo run --release --example custom_architecture -- corpus runs/architectures
//! ```

mod sequencer;

use std::path::Path;

use repairkit::js::JavaScript;
use repairkit::repair::FrontEnds;
use repairkit::seq2seq::{self, autodiff::Autodiff};
use repairkit::study::report::{Report, Section};
use repairkit::study::{RowSpec, Runner, Study};

use self::sequencer::SequenceR;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The scores of the rows, and the paired tests among them.
pub fn run(mut runner: Runner, corpus: &Path, out: &Path, steps: u32) -> Outcome<String> {
    let plain_lstm = Autodiff::<SequenceR>::new();
    runner.architectures.register(plain_lstm)?;
    let mut study = Study::new("architectures");
    study.corpus = Some(corpus.into());
    study.bugs = vec!["swapped-arguments".into()];
    study.set("steps", steps).set("warmup_steps", steps / 10);
    let row = |name, preset| RowSpec::new(name).with("preset", preset);
    study.rows = vec![
        row("lstm", "small"),
        row("transformer", "transformer"),
        row("plain", "plain-small"),
        row("changed", "plain-small")
            .with("coverage_weight", 0.5)
            .with("label_smoothing", 0.1),
    ];
    let run = runner.run(&study, out, |_| {})?;
    Ok(Report::of(&run)?.text(&[Section::Scores, Section::Paired]))
}

fn main() -> Outcome<()> {
    let (corpus, out, steps) = match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, corpus, out] => (corpus.clone(), out.clone(), 600),
        [_, corpus, out, steps] => (
            corpus.clone(),
            out.clone(),
            steps.to_string_lossy().parse()?,
        ),
        _ => return Err("usage: custom_architecture CORPUS OUT [STEPS]".into()),
    };
    let runner = Runner::new(FrontEnds::new().with(JavaScript), seq2seq::Device::auto());
    print!("{}", run(runner, corpus.as_ref(), out.as_ref(), steps)?);
    Ok(())
}
